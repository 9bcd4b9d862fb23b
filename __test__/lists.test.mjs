// Lists, manifests and dotfiles as people save them, and names that are not addresses.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { cyte, jsonLines } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le')

test('a list gives one address a row, whatever else is on it', { concurrency: 4 }, async (t) => {
  const site = await serve(t, { '*': page('Any') })
  const lists = {
    'a second column and a comment': ['@/a\t2026-01-01\n@/b#top # the second, 5" wide\n', '/a /b'],
    'quotes and bullets': ['"@/a b",\n\'@/b\'\n- <@/c>\n1. [D](@/d) - more\n', '/a%20b /b /c /d'],
    'a comma in every remark': ['@/a new, long\n@/b old, short\n', '/a /b'],
    'a last row that is no address': ['url,views\n@/a,1\nTotal,1\n', '/a Total'],
    'commas of their own': ['@/a,b\n@/c;d\n@/e\n', '/a,b /c;d /e'],
    'a comma in every query': ['@/a?ids=1,2\n@/b?ids=3,4\n', '/a?ids=1,2 /b?ids=3,4'],
    'a header': ['URL\n@/a,b\n@/c,d\n', '/a,b /c,d'],
    'a CSV': ['title,url\n"Node.js, fast",@/a\n"Two\nlines","@/b,c"\n,\n', '/a /b,c'],
    'a CSV with no header': ['@/a,First page\n@/b,Second\n', '/a /b'],
    'a titled export in UTF-16': [
      'sep=;\r\nPages, 2026\r\nReferrer;Address;Share\r\n@/x;@/a;0,5\r\n@/y;@/b;0,5\r\n',
      '/a /b',
      utf16,
    ],
    'a sitemap': [
      `<?xml version="1.0"?><urlset><url><loc> @/a?x=1&amp;y=2 </loc>
      <image:image><image:loc>@/i.png</image:loc></image:image></url><url><loc><![CDATA[@/b]]></loc></url></urlset>`,
      '/a?x=1&y=2 /b',
    ],
  }
  const check = ([name, [text, expected, encode = String]]) =>
    t.test(name, async () => {
      const { stdout, stderr } = await cyte(['--urls', '-'], {
        input: encode(text.replaceAll('@', site.url)),
      })
      const asked = jsonLines(stdout).map(({ url }) => url.replace(site.url, ''))
      assert.equal(asked.join(' '), expected, stderr)
    })
  await Promise.all(Object.entries(lists).map(check))
})

test('what is no list is refused with the reason', async () => {
  for (const [input, message] of [
    ['<sitemapindex><sitemap><loc>http://a.invalid/s.xml</loc></sitemap></sitemapindex>', /sitemaps/],
    ['PK\x03\x04\0\0', /expected text/],
    ['name,count\nann,1\n', /lists no address/],
  ]) {
    const { code, stderr } = await cyte(['--urls', '-'], { input })
    assert.deepEqual([code, message.test(stderr)], [2, true], stderr)
  }
})

test('a missing file or a folder is never tried as a host', async (t) => {
  const [proxy, cwd] = [await serve(t, { '*': page('Proxied') }), scratch(t)]
  fs.mkdirSync(path.join(cwd, 'site.invalid'))
  const env = { HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url }
  const names = [
    'notes.md',
    'report.PDF',
    'saved/page.html',
    'saved\\page',
    '~/page',
    'README',
    'site.invalid',
  ]

  const { stdout } = await cyte(names, { cwd, env })

  assert.deepEqual(
    jsonLines(stdout).map(({ code }) => code),
    names.map(() => 'IO'),
  )
  for (const [args, message] of [
    [['crawl', 'site.invalid'], /is both a path and a web address/],
    [['okf', 'urls.txt'], /Cannot read \S+urls\.txt: No such file/],
  ]) {
    assert.match((await cyte(args, { cwd, env })).stderr, message)
  }
})

test('a job may start at a host that its own output is named after', async (t) => {
  const [site, cwd] = [await serve(t, { '/': page('Home') }), scratch(t)]
  const host = `127.0.0.1:${site.port}`
  if (process.platform === 'win32') return t.skip('a folder there has no colon')
  fs.mkdirSync(path.join(cwd, host))
  assert.equal((await cyte(['okf', host, '-o', host], { cwd })).code, 0)
})

test('a .gitignore that git cannot read is left alone, and the crawl is ignored even so', async (t) => {
  const [site, cwd] = [await serve(t, { '/': page('Home') }), scratch(t)]
  const git = (...args) => String(execFileSync('git', args, { cwd, stdio: 'pipe' }))
  fs.writeFileSync(path.join(cwd, '.gitignore'), utf16('node_modules\r\n'))
  git('init')

  for (const _ of [1, 2]) assert.equal((await cyte(['crawl', site.url], { cwd })).code, 0)

  assert.deepEqual(fs.readFileSync(path.join(cwd, '.gitignore')), utf16('node_modules\r\n'))
  assert.equal(git('status', '--porcelain'), '?? .gitignore\n')
})

test('a manifest may be YAML, and a source needs only its seed', async (t) => {
  const [site, cwd] = [await serve(t, { '*': ({ url }) => page(url) }), scratch(t)]
  const yaml = `# Ours\nmanifest_id: docs\nrevision: 1\nsources:\n  - seed_url: ${site.url}/a\n    allowed_prefixes:\n  - seed_url: ${site.url}/b\n    source_id: "b \\ud83d\\ude00"\n`
  fs.writeFileSync(path.join(cwd, 'manifest.yaml'), utf16(yaml.replaceAll('\n', '\r\n')))

  assert.equal((await cyte(['sync', 'manifest.yaml'], { cwd })).stderr, '')

  const { records } = JSON.parse((await cyte(['export', '--json'], { cwd })).stdout)
  assert.deepEqual(records.map(({ source_id }) => source_id).sort(), ['b 😀', `${site.url}/a`])
})

test('a bad manifest names all its faults at once', async (t) => {
  const seed_url = 'https://a.invalid/'
  const sources = [
    { extractor: 'pdf', allowed_prefixes: ['/a', seed_url, 7] },
    { seed_url },
    { seed_url },
    'x',
  ]
  const input = JSON.stringify({ revision: 0, sources })

  const { code, stderr } = await cyte(['sync', '-'], { cwd: scratch(t), input })

  assert.equal(code, 1)
  assert.deepEqual(stderr.match(/(?<=[;:] )(at the top level|revision|sources\S*)(?=: )/g), [
    'at the top level',
    'revision',
    'sources[0]',
    'sources[0].extractor',
    'sources[0].allowed_prefixes[0]',
    'sources[0].allowed_prefixes[2]',
    'sources[2].source_id',
    'sources[3]',
  ])
})
