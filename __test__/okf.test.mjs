// The form of a bundle.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { extract, okf } from 'cyte'
import { checkBundle } from './support/bundle.mjs'
import { cyte } from './support/cli.mjs'
import { readTree, scratch } from './support/files.mjs'
import { skipWithout } from './support/programs.mjs'
import { deadAddress, page, redirect, serve, typed } from './support/site.mjs'

async function bundle(t, routes, options) {
  const [site, output] = [await serve(t, routes), scratch(t)]
  const result = await okf(site.url, { output, delay: 0, llm: false, ...options })
  return { site, output, result, ...checkBundle(output) }
}

/** A site whose root links to each of these pages. */
const siteOf = (pages) => ({ '/': page('Home', Object.keys(pages)), ...pages })

const withHead = (html, head) => html.replace('</head>', `${head}</head>`)

test('concepts mirror the addresses and keep clear of reserved names', async (t) => {
  const paths = [
    '/blog/',
    '/blog/my-post.html',
    '/blog/index.html',
    '/log',
    '/a/b/c d(1)',
    '/home',
    '/caf%C3%A9',
  ]
  const routes = siteOf(Object.fromEntries(paths.map((route) => [encodeURI(decodeURI(route)), page(route)])))
  const { site, files, concepts, manifest, result } = await bundle(t, routes)

  assert.deepEqual(
    Object.keys(files).map((file) => file.replace(/-[\da-f]{8}/, '-HASH')),
    ['a/b/c d(1).md', 'a/b/index.md', 'a/index.md', 'blog.md', 'blog/index-page.md', 'blog/index.md']
      .concat(['blog/my-post.md', 'café.md', 'home-HASH.md', 'home.md', 'index.md', 'log-page.md', 'log.md'])
      .concat(['manifest.json', 'viz.html']),
  )
  const { meta } = concepts['home.md']
  assert.deepEqual(meta.sources, [{ resource: `${site.url}/`, title: 'Home' }])
  assert.deepEqual(manifest.stats, { discovered: 8, fetched: 8, distilled: 0, written: 8 })
  assert.deepEqual([manifest.version, manifest.site, manifest.model], [1, `${site.url}/`, null])
  const home = manifest.concepts.find((entry) => entry.path === 'home.md')
  assert.equal(home.hash, (await extract(site.url)).contentHash)
  assert.equal(home.timestamp, meta.generated.at)
  assert.deepEqual([result.created, result.concepts, result.usage], [8, 8, null])
})

test('links to bundled pages lead to concepts, and fragments to headings', async (t) => {
  const hrefs = {
    '/guide/': 'guide.md',
    '/guide': 'guide.md',
    '/guide/index.html?utm_source=x': 'guide.md',
    '/old#setup-id': 'guide.md#set-up',
    '/copy': 'guide.md',
    '/guide/#again': 'guide.md#set-up-1',
    '/guide/#deep': 'guide.md#größe',
    '/guide/#nowhere': 'guide.md',
    '#here': 'home.md#at-home',
    '/missing#x': 'SITE/missing#x',
    'https://elsewhere.test/guide/': 'https://elsewhere.test/guide/',
  }
  const links = Object.keys(hrefs).map((href) => `<a href="${href}">a link</a>`)
  const guide = page(
    'Guide',
    [],
    `<h2 id="setup-id">Set up</h2><p>One.</p><section id="again"><h2>Set up</h2><p>Two.</p></section>
    <h2>Größe</h2><p>Three.</p><p id="deep">Four.</p><pre><code>[not a link](/guide/)</code></pre>`,
  )
  const { site, concepts } = await bundle(t, {
    '/': page(
      'Home',
      [],
      `<h2 id="here">At home</h2><p>Each of these is worth a visit: ${links.join(', or else ')}.</p>`,
    ),
    '/guide/': guide,
    '/copy': guide,
    '/guide': redirect('/guide/'),
    '/old': redirect('/guide/'),
  })

  const expected = Object.values(hrefs).map((href) => href.replace('SITE', site.url))
  assert.deepEqual(concepts['home.md'].links.map(decodeURI), expected)
  assert.ok(concepts['guide.md'].body.includes('[not a link](/guide/)'))
})

test('any title stays text in YAML, Markdown and HTML', async (t) => {
  const pieces = [
    ': ',
    '"',
    "'",
    '[',
    ']',
    '(x)',
    '</script>',
    '<!--',
    '# ',
    '- ',
    '*',
    '`',
    '\\',
    '&amp;',
    '{',
    '|',
    '%',
  ]
  const fixed = [
    'yes',
    'No',
    'null',
    '~',
    '1.10',
    '0x1F',
    '0o7',
    '1_000',
    '12:30',
    '2020-01-02',
    '1e3',
    '---',
    '<<',
    '=',
  ]
  let seed = 7
  const pick = () => {
    seed = (seed * 48271) % 2147483647
    return pieces[seed % pieces.length]
  }
  const mixed = Array.from({ length: 60 }, () => `${pick()}${pick()}w${pick()}${pick()}`.trim())
  const titles = [...fixed, ...mixed, `${'A long title, '.repeat(12)}that: goes on`]
  const html = (title) => title.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;')
  const pages = titles.map((title, n) => {
    const head = `<meta name="description" content="${html(title)} ${n}"><meta name="keywords" content="${html(title)}">`
    return [`/p${n}`, withHead(page(html(title), [], `<p>Text ${n}.</p>`), head)]
  })
  const { site, concepts, files } = await bundle(t, siteOf(Object.fromEntries(pages)))

  const { nodes } = JSON.parse(/<script id="data"[^>]*>(.*?)<\/script/s.exec(files['viz.html'])[1])
  for (const [n, typedTitle] of titles.entries()) {
    const { title } = await extract(`${site.url}/p${n}`)
    assert.equal(concepts[`p${n}.md`].meta.title, title)
    assert.equal(concepts[`p${n}.md`].meta.description, `${typedTitle} ${n}`)
    assert.equal(nodes.find((node) => node.path === `p${n}.md`).title, title)
  }
})

test('with no model, the labels come from the page and not from the whole site', async (t) => {
  const siteWide = '<meta name="description" content="The best docs."><meta name="keywords" content="acme">'
  const own =
    '<meta name="description" content="Its own words."><meta name="keywords" content="Cron, Timers">'
  const body =
    '<p>By A. Writer</p><p>A worker leases each job from the queue before it runs. Then it reports.</p>'
  const { site, concepts } = await bundle(
    t,
    siteOf({
      '/guide/queue': withHead(page('Using the queue', [], body), siteWide),
      '/b': withHead(page('B'), siteWide),
      '/c': withHead(page('C'), siteWide),
      '/own': {
        headers: { 'last-modified': 'Tue, 03 Mar 2020 10:00:00 GMT' },
        body: withHead(page('Own'), own),
      },
      '/native.md': typed('text/markdown', '---\ntitle: Native\n---\n# Native\n\nSee [b](b) ![i](/i.png).\n'),
    }),
  )

  const { description, tags } = concepts['guide/queue.md'].meta
  assert.deepEqual(
    [description, tags],
    ['A worker leases each job from the queue before it runs.', ['guide', 'queue']],
  )
  const { meta } = concepts['own.md']
  assert.deepEqual([meta.description, meta.tags.slice(0, 2)], ['Its own words.', ['cron', 'timers']])
  assert.equal(meta.sources[0].last_modified, '2020-03-03T10:00:00+00:00')
  assert.equal(concepts['native.md'].body, `\n# Native\n\nSee [b](b.md) ![i](${site.url}/i.png).\n`)
})

test('recurring chrome is left out and listed, but never code', async (t) => {
  const content = (n) =>
    `<p>You are reading about an old version.</p><p>Chapter ${n} has a story of its own to tell the reader.</p>
    <pre><code>npm install acme</code></pre><p>Text is under a free licence.</p>`
  const pages = [1, 2, 3, 4].map((n) => [`/${n}`, page(`Chapter ${n}`, [], content(n))])
  const { site, concepts, manifest } = await bundle(t, siteOf(Object.fromEntries(pages)))

  assert.deepEqual(manifest.chrome, [
    { text: 'Text is under a free licence.', pages: 4 },
    { text: 'You are reading about an old version.', pages: 4 },
  ])
  const story = 'Chapter 1 has a story of its own to tell the reader.'
  assert.equal(concepts['1.md'].body, `\n# Chapter 1\n\n${story}\n\n\`\`\`\nnpm install acme\n\`\`\`\n`)
  assert.equal(manifest.concepts[0].hash, (await extract(`${site.url}/1`)).contentHash)
})

test('the command writes ./bundle, and its extras can be turned off and on', async (t) => {
  const [site, cwd] = [await serve(t, siteOf({ '/a': page('A'), '/broken': { status: 403 } })), scratch(t)]
  const first = await cyte(['okf', site.url, '--llms-txt'], { cwd })
  assert.match(first.stderr, /Failed: .*broken.*\nSaved 2 concepts to \.\/bundle in .*: 2 created/)
  assert.deepEqual([first.code, first.stdout], [0, ''])
  assert.equal(fs.readFileSync(path.join(cwd, 'bundle/.cache/.gitignore'), 'utf8'), '*\n')
  assert.match(readTree(cwd)['bundle/llms.txt'], /\[A\]/)

  const second = await cyte(['okf', site.url, '--no-viz', '--json'], {
    cwd,
    env: { CYTE_CITATIONS: 'false' },
  })
  const { files, concepts } = checkBundle(path.join(cwd, 'bundle'))
  assert.deepEqual(Object.keys(files), ['a.md', 'home.md', 'index.md', 'log.md', 'manifest.json'])
  assert.equal(concepts['a.md'].meta.sources, undefined)
  assert.equal(JSON.parse(second.stdout).errors[0].code, 'HTTP_STATUS')
})

test('a site that does not answer is an error, and writes nothing', async (t) => {
  const output = scratch(t)
  await assert.rejects(okf(await deadAddress(t), { output, retries: 0, llm: false }), { code: 'NETWORK' })
  assert.deepEqual(readTree(output), {})
})

const pythonDocs = String(spawnSync('dpkg', ['-L', 'python3.11-doc']).stdout)
  .split('\n')
  .find((file) => file.endsWith('python3.11/html') && fs.existsSync(file))
const skip = skipWithout({ "Debian's python3.11-doc": pythonDocs })

test('the Python documentation conforms, with no dead link', { skip }, async (t) => {
  const file = async ({ url }) => {
    const name = path.join(pythonDocs, url.replace(/\/$/, '/index.html'))
    return name.endsWith('.html') && fs.existsSync(name)
      ? { body: await fs.promises.readFile(name) }
      : { status: 404 }
  }
  const { site, concepts, internalLinks } = await bundle(t, { '*': file }, { timeout: 300 })

  assert.ok(Object.keys(concepts).length > 500 && internalLinks > 50_000)
  const sources = new Set(Object.values(concepts).map(({ meta }) => meta.resource))
  const absolute = Object.values(concepts).flatMap(({ links }) =>
    links.filter((href) => href.startsWith(site.url)),
  )
  assert.deepEqual(
    absolute.filter((href) => sources.has(href.split('#')[0])),
    [],
  )
  assert.match(concepts['library/os.path.md'].meta.description, /^This module implements .* pathnames\.$/)
})
