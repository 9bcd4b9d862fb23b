// A job ends no session of the user's, and stores and prints no token of theirs.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { extract, okf } from 'cyte'
import { app, skip } from './support/apps.mjs'
import { cyte } from './support/cli.mjs'
import { readTree, scratch } from './support/files.mjs'
import { threeJobs } from './support/jobs.mjs'
import { page, redirect, serve, tagged, typed } from './support/site.mjs'
import { manifest } from './support/sync.mjs'

/** The name and the bytes of every file. */
function storedIn(folder) {
  const files = fs.readdirSync(folder, { recursive: true }).map((file) => path.join(folder, file))
  return files
    .filter((file) => fs.statSync(file).isFile())
    .map((file) => file + fs.readFileSync(file, 'latin1'))
}

test('with credentials, no job follows a logout link, by its address or its text', async (t) => {
  const exits = '<a href="bye">Abmelden</a><a href="leave"><img alt="Sign out" src="x.png"></a>'
  const site = await serve(t, {
    '/docs/': tagged(
      page('Home', ['w?do=logout', 'users/sign_out', 'hop', 'catalog-outline']).replace(
        '</nav>',
        `${exits}</nav>`,
      ),
    ),
    '/docs/hop': redirect('/docs/Account/LogOff'),
    '/docs/catalog-outline': page('Outline'),
  })
  site.routes['/sitemap.xml'] = typed('text/plain', `${site.url}/docs/bye`)
  const jobs = threeJobs(t, site)
  const asked = () =>
    [...new Set(site.requests.splice(0).map((it) => it.path))].filter((it) => !it.includes('.'))

  for (const _ of [1, 2]) await jobs.run({ cookie: 'session=1' })
  assert.deepEqual(asked().sort(), ['/docs/', '/docs/catalog-outline', '/docs/hop'])
  await jobs.run()
  assert.equal(asked().length, 8)
})

for (const query of [
  'access_token=hunter2',
  'shareToken=correct-horse-battery',
  'X-Amz-Expires=9&X-Amz-Signature=hunter2',
]) {
  test(`${query.split('=').at(-2)} in an address is sent, and never stored or printed`, async (t) => {
    const guarded = (answer) => (request) =>
      request.url.endsWith(query) ? tagged(answer)(request) : { status: 403 }
    const echo = `<p>You asked with ?${query}. Read <a href="a?${query}">the next page</a>.</p>`
    const site = await serve(t, {
      [`/docs/?${query}`]: guarded(page('Home', [`broken?${query}`, `hop?${query}`], echo)),
      [`/docs/a?${query}`]: guarded(page('A')),
      [`/docs/hop?${query}`]: redirect(`/docs/b?${query}`),
      [`/docs/b?${query}`]: guarded(page('B')),
      [`/docs/broken?${query}`]: { status: 500 },
    })
    const [cwd, start] = [scratch(t), `${site.url}/docs/?${query}`]
    const input = JSON.stringify(manifest({ seed_url: start, follow: true }))
    const quick = ['--delay', '0', '--retries', '0', '--json']
    const commands = [
      ['crawl', start, '--verbose', ...quick],
      ['okf', start, '--verbose', ...quick],
      ['sync', '-', ...quick],
    ]
    const printed = []
    for (const args of [
      ...commands,
      ...commands,
      [start, '--json'],
      [`${site.url}/docs/broken?${query}`],
      [`http://bad host/?${query}`],
      ['export'],
    ]) {
      printed.push(await cyte(args, { cwd, input }))
    }

    const saved = printed.slice(0, 6).map(({ stdout }) => JSON.parse(stdout))
    assert.deepEqual(
      saved.map((it) => it.pagesSucceeded ?? it.counters.fetched),
      Array(6).fill(3),
    )
    assert.deepEqual(
      [...printed.map(JSON.stringify), ...storedIn(cwd)].filter((text) => /hunter2|correct-horse/.test(text)),
      [],
    )
  })
}

test('a token in the site’s own links is sent in every run, and is not stored', async (t) => {
  const link = 'a?token=hunter2hunter2'
  const site = await serve(t, {
    '/docs/': tagged(page('Home', [], `<p>Now read <a href="${link}">the next page</a>.</p>`)),
    [`/docs/${link}`]: page('A'),
  })
  const jobs = threeJobs(t, site)
  for (const _ of [1, 2]) assert.deepEqual(await jobs.run(), { crawl: {}, okf: {}, sync: {} })
  assert.deepEqual(
    [site.hits(`/docs/${link}`), storedIn(jobs.cwd).filter((it) => /hunter2/.test(it))],
    [6, []],
  )
})

test('nor is one in the addresses that a page declares', async (t) => {
  const head = ['canonical', 'search', 'alternate" hreflang="fr', 'alternate" type="application/rss+xml']
  const links = head.map((rel) => `<link rel="${rel}" href="/docs/?access_token=hunter2">`).join('')
  const site = await serve(t, { '/docs/': page('Home').replace('</head>', `${links}</head>`) })
  const jobs = threeJobs(t, site)
  await jobs.run()
  const stored = storedIn(jobs.cwd).join()
  assert.deepEqual([stored.includes('all about Home'), stored.includes('hunter2')], [true, false])
})

test('a token goes to no other origin, and one that is swapped for a cookie is not sent again', async (t) => {
  const other = await serve(t, { '*': page('Other') })
  const site = await serve(t, {
    '/?token=hunter2-hunter2': { status: 302, headers: { location: '/', 'set-cookie': 'session=1' } },
    '/': page('Home', [], `<p>A picture <img alt="of it" src="${other.url}/a.png?t=REDACTED0"></p>`),
  })
  const { code } = await cyte(['crawl', `${site.url}/?token=hunter2-hunter2`, '--download-media'], {
    cwd: scratch(t),
  })
  assert.deepEqual([code, other.hits('/a.png?t=REDACTED0')], [0, 1])
})

test('an app reads the token from its address', { skip }, async (t) => {
  const site = await serve(t, {
    '/?token=hunter2': app(`show(await (await fetch('/api' + location.search)).text())`),
    '/api?token=hunter2': '<h1>Inside</h1>',
  })
  const { url, markdown } = await extract(`${site.url}/?token=hunter2`)
  assert.deepEqual([url, markdown.trim()], [`${site.url}/`, '# Inside'])
})

test('no concept takes a name that coding agents load as instructions', async (t) => {
  const names = ['AGENTS', 'sub/claude.md', 'Gemini.html']
  const [site, output] = [
    await serve(t, { '*': ({ url }) => page(url, url === '/' ? names : []) }),
    scratch(t),
  ]
  await okf(site.url, { output, delay: 0, viz: false, sitemap: false })
  const files = Object.keys(readTree(output)).filter((file) => /agents|claude|gemini/i.test(file))
  assert.deepEqual(files, ['AGENTS-page.md', 'Gemini-page.md', 'sub/claude-page.md'])
})
