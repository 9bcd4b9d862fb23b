import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { crawl } from 'cyte'
import { cyte } from './support/cli.mjs'
import { saved } from './support/crawl.mjs'
import { scratch } from './support/files.mjs'
import { page, serve, typed } from './support/site.mjs'

const urlset = (...paths) =>
  `<urlset>${paths.map((path) => `<url><loc>${path}</loc></url>`).join('')}</urlset>`
const index = (...paths) =>
  `<sitemapindex>${paths.map((path) => `<sitemap><loc>${path}</loc></sitemap>`).join('')}</sitemapindex>`

/** A site whose pages are `/` and any path with `page` in it. */
async function siteWith(t, routes) {
  const site = await serve(t, {
    '/': page('Home'),
    '*': ({ url }) => (url.includes('page') ? page(url) : { status: 404 }),
  })
  Object.assign(site.routes, typeof routes === 'function' ? routes(site.url) : routes)
  return site
}

async function discovered(t, routes, start = '') {
  const result = await crawl((await siteWith(t, routes)).url + start, { delay: 0 })
  return { paths: saved(result).slice(1), notes: result.notes.join('\n') }
}

test('nested indexes are followed, and one that names itself ends', async (t) => {
  const { paths } = await discovered(t, {
    '/sitemap.xml': index('/inner.xml', '/sitemap.xml'),
    '/inner.xml': index('/a.xml', '/sitemap.xml'),
    '/a.xml': urlset('/page1'),
  })
  assert.deepEqual(paths, ['/page1'])
})

test('an endless run of indexes ends at a cap', async (t) => {
  const { notes } = await discovered(t, {
    '*': ({ url }) => (url.endsWith('.txt') ? { status: 404 } : index(`/s${url.length}-${Math.random()}`)),
  })
  assert.match(notes, /first 500 sitemaps/)
})

test('gzip is told from the bytes, whatever the name or headers', async (t) => {
  const { paths } = await discovered(t, {
    '/sitemap.xml': index('/a.xml.gz', '/b.xml', '/c.xml.gz', '/d.xml.gz'),
    '/a.xml.gz': typed('application/gzip', gzipSync(urlset('/page1'))),
    '/b.xml': typed('text/xml', gzipSync(urlset('/page2'))),
    '/c.xml.gz': { headers: { 'content-encoding': 'gzip' }, body: gzipSync(gzipSync(urlset('/page3'))) },
    '/d.xml.gz': typed('application/gzip', urlset('/page4')),
  })
  assert.deepEqual(paths, ['/page1', '/page2', '/page3', '/page4'])
})

test('a relative Sitemap line with a query is read, as XML or as text', async (t) => {
  const { paths } = await discovered(t, (url) => ({
    '/robots.txt': 'Sitemap: /map?part=1\nsitemap: map?part=2',
    '/map?part=1': urlset('/page1'),
    '/map?part=2': `${url}/page2\r\n\r\n${url}/page3`,
  }))
  assert.deepEqual(paths, ['/page1', '/page2', '/page3'])
})

test('untidy XML loses no address, and a bad sitemap is a warning', async (t) => {
  const { paths, notes } = await discovered(t, {
    '/robots.txt': 'Sitemap: /missing.xml\nSitemap: /cut.xml',
    '/cut.xml': '<urlset><url><loc>/page1</loc></url><url><lo',
    '/sitemap.xml': `\n\n<?xml version="1.0"?>${urlset('<![CDATA[/page2]]>', '\n  /page3?a=1&amp;b=2\n ')}`,
  })
  assert.deepEqual(paths, ['/page1', '/page2', '/page3?a=1&b=2'])
  assert.match(notes, /missing\.xml answered HTTP 404.*\n.*cut\.xml/)
})

test('a sitemap that unpacks past its limit is cut there', async (t) => {
  const bomb = gzipSync(
    `<urlset><url><loc>/page1</loc></url>${' '.repeat(51 << 20)}<url><loc>/page2</loc></url></urlset>`,
  )
  const { paths, notes } = await discovered(t, { '/sitemap.xml': { body: bomb } })
  assert.deepEqual(paths, ['/page1'])
  assert.match(notes, /limit of 50 MiB/)
})

test('a sitemap adds to the links, and sitemap: false leaves it unread', async (t) => {
  const site = await siteWith(t, { '/': page('Home', ['/page1']), '/sitemap.xml': urlset('/page2') })
  assert.deepEqual(saved(await crawl(site.url, { delay: 0, sitemap: false })), ['/', '/page1'])
  assert.equal(site.hits('/sitemap.xml'), 0)
  assert.deepEqual(saved(await crawl(site.url, { delay: 0 })), ['/', '/page1', '/page2'])
})

test('a start in a sub-path finds the root’s sitemap and its own, within scope', async (t) => {
  const routes = {
    '/docs/': page('Docs', ['page1']),
    '/sitemap.xml': urlset('/docs/page3', '/blog/page'),
    '/docs/sitemap.xml': urlset('/docs/page2'),
  }
  assert.deepEqual((await discovered(t, routes, '/docs/')).paths, [
    '/docs/page1',
    '/docs/page2',
    '/docs/page3',
  ])
})

test('a folder with no links of its own is still the scope of its sitemap', async (t) => {
  const routes = { '/docs/': page('Docs'), '/sitemap.xml': urlset('/docs/page1') }
  assert.deepEqual((await discovered(t, routes, '/docs/')).paths, ['/docs/page1'])
})

test('feeds and llms.txt add pages', async (t) => {
  const feeds =
    '<link rel="alternate" type="application/rss+xml" href="/rss"><link rel="alternate" type="application/atom+xml" href="/atom">'
  const { paths, notes } = await discovered(t, {
    '/': page('Home').replace('<head>', `<head>${feeds}`),
    '/llms.txt': typed('text/plain', '# Site\n\n- [One](/page1): first\n- [All](/llms-full.txt)'),
    '/rss': '<rss><channel><item><link>/page2</link></item></channel></rss>',
    '/atom': '<feed><entry><link href="/page3"/></entry></feed>',
  })
  assert.deepEqual([paths, notes], [['/page1', '/page2', '/page3'], ''])
})

test('a site that answers every address with a page gives no sitemap warning', async (t) => {
  const { paths, notes } = await discovered(t, { '/': page('Home', ['/a']), '*': page('Anything', []) })
  assert.deepEqual([paths, notes], [['/a'], ''])
})

test('--dry-run lists addresses, fetches only the start and writes nothing', async (t) => {
  const site = await siteWith(t, {
    '/robots.txt': 'User-agent: *\nDisallow: /page3',
    '/': page('Home', ['/page1']),
    '/sitemap.xml': urlset('/page2', '/page3'),
  })
  const cwd = scratch(t)
  const { code, stdout } = await cyte(['crawl', site.url, '--dry-run'], { cwd })
  assert.deepEqual([code, stdout], [0, `${site.url}/\n${site.url}/page1\n${site.url}/page2\n`])
  assert.deepEqual([site.requests.filter(({ path }) => path.includes('page')), fs.readdirSync(cwd)], [[], []])
  const { found } = await crawl(site.url, { dryRun: true, delay: 0 })
  assert.deepEqual(
    found,
    [1, 2].map((n) => ({ url: `${site.url}/page${n}`, depth: 1 })),
  )
})

test('a sitemap that lists only another site is mentioned', async (t) => {
  const { notes } = await discovered(t, { '/sitemap.xml': urlset('https://live.invalid/page') })
  assert.match(notes, /lists only other sites, such as live\.invalid/)
})
