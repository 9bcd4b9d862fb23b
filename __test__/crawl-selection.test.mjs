// Which pages a crawl leaves out for what they say of themselves, and what it learns from them.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { crawl, extract, search, sync } from 'cyte'
import { cyte } from './support/cli.mjs'
import { readTree, scratch } from './support/files.mjs'
import { marked, prose, threeJobs } from './support/jobs.mjs'
import { page, redirect, serve, tagged, typed } from './support/site.mjs'
import { counts, manifest, tracker } from './support/sync.mjs'

const article = (n, links = [], head = '', more = '') =>
  page(`Page ${n}`, links, marked(`mark${n}`, prose(n, 10)) + more).replace('<head>', `<head>${head}`)
const canonical = (href) => `<link rel="canonical" href="${href}">`
const robots = (rules) => `<meta name="robots" content="${rules}">`

async function crawled(site, options, start = '/docs/') {
  const result = await crawl(site.url + start, { delay: 0, retries: 0, ...options })
  const paths = result.pages.filter((it) => it.success).map(({ url }) => url.replace(site.url, ''))
  return { ...result, paths: paths.sort() }
}

test('among copies, each job keeps the canonical address, whichever came first', async (t) => {
  const site = await serve(t, { '/docs/': article(0, ['copy']), '/docs/copy': tagged(article(1)) })
  const jobs = threeJobs(t, site)
  await jobs.run()
  Object.assign(site.routes, {
    '/docs/': article(0, ['copy', 'other', 'a/index.html']),
    '/docs/copy': tagged(article(1, [], canonical('/docs/real'))),
    '/docs/real': tagged(article(1, [], canonical('/docs/real'))),
    '/docs/other': {
      headers: { link: '</x.css>; rel=preload, </docs/second>; rel="canonical"' },
      body: article(2),
    },
    '/docs/second': article(2),
    '/docs/a/index.html': article(3, [], canonical('/docs/a/')),
    '/docs/a/': article(3),
  })
  for (const _ of [1, 2]) {
    await jobs.run()
    await jobs.assertHolds({
      '/docs/': 'mark0',
      '/docs/real': 'mark1',
      '/docs/second': 'mark2',
      '/docs/a/': 'mark3',
    })
  }
})

test('a wrong canonical link loses no page', async (t) => {
  const site = await serve(t, {
    '/docs/': article(0, ['home', 'gone', 'back/', '?id=4', '?topic=5', 'slash/']),
    '/docs/home': article(1, [], canonical('/docs/')),
    '/docs/gone': article(2, ['behind'], canonical('/docs/nowhere')),
    '/docs/behind': article(6),
    '/docs/back/': article(3, [], canonical('/docs/loop')),
    '/docs/loop': redirect('/docs/back/'),
    '/docs/?id=4': article(4, [], canonical('/docs/')).replaceAll('Page 4', 'Page 0'),
    '/docs/?topic=5': article(5, [], canonical('/docs/')),
    '/docs/slash/': article(7, [], canonical('/docs/slash')),
  })
  const { paths } = await crawled(site)
  assert.deepEqual(
    paths,
    Object.keys(site.routes)
      .filter((route) => route !== '/docs/loop')
      .sort(),
  )
  assert.equal(site.hits('/docs/slash'), 0)
})

test('the views of a list are not pages and are not explored, and its second page is', async (t) => {
  const list = ({ url }) => {
    const views = ['order=asc', 'tint=red'].map((view) => `${url}${url.includes('?') ? '&' : '?'}${view}`)
    return article(
      1,
      [...views, url.includes('page') ? 'item' : 'list?page=2'],
      canonical('/docs/list'),
      `<p>${url}</p>`,
    )
  }
  const site = await serve(t, {
    '/docs/': article(0, ['list?tint=blue']),
    '/docs/item': article(2),
    '*': (request) => (request.url.includes('list') ? list(request) : { status: 404 }),
  })
  const { paths, skipped } = await crawled(site)
  assert.deepEqual(paths, ['/docs/', '/docs/item', '/docs/list', '/docs/list?page=2'])
  assert.deepEqual(skipped, { duplicate: 5 })
})

test('later pages and plain pages are kept, whatever their parameters are called', async (t) => {
  const queries = ['pageNumber=2', 'page=3&sort=new', 'seite=2&limit=10', 'sku=7', 't=8']
  const listed = ({ url }) =>
    article(
      1,
      queries.map((query) => `list?${query}`),
      canonical('/docs/list'),
      `<p>${url}</p>`,
    )
  const routes = ['', ...queries.map((query) => `?${query}`)].map((query) => [`/docs/list${query}`, listed])
  const site = await serve(t, { '/docs/': article(0, ['list']), ...Object.fromEntries(routes) })
  assert.deepEqual((await crawled(site)).paths, Object.keys(site.routes).sort())
})

test('noindex and nofollow hold, by meta or header, unless the start has them', async (t) => {
  const site = await serve(t, {
    '/docs/': article(0, ['tags', 'old', 'sealed', 'google']),
    '/docs/tags': article(1, ['behind'], robots('NOINDEX, follow')),
    '/docs/behind': article(2),
    '/docs/old': { headers: { 'x-robots-tag': 'none' }, body: article(3, ['older']) },
    '/docs/sealed': article(4, ['older'], robots('max-snippet:20, nofollow')),
    '/docs/older': article(5),
    '/docs/google': { headers: { 'x-robots-tag': 'googlebot: nofollow, noindex' }, body: article(6) },
  })
  const { paths, skipped, notes } = await crawled(site)
  assert.deepEqual(paths, ['/docs/', '/docs/behind', '/docs/google', '/docs/sealed'])
  assert.deepEqual(skipped, { noindex: 2 })
  assert.match(notes.join(), /--no-respect-noindex/)
  assert.equal((await crawled(site, { respectNoindex: false })).paths.length, 7)
  site.routes['/docs/'] = site.routes['/docs/'].replace('<head>', `<head>${robots('noindex')}`)
  assert.equal((await crawled(site)).paths.length, 7)
})

test('a noindex page that waited for its canonical address still has its links followed', async (t) => {
  const site = await serve(t, {
    '/docs/': article(0, ['hub']),
    '/docs/hub': article(1, ['leaf'], robots('noindex') + canonical('/docs/other')),
    '/docs/other': article(2),
    '/docs/leaf': article(3),
  })
  assert.deepEqual((await crawled(site)).paths, ['/docs/', '/docs/leaf', '/docs/other'])
})

test('a stored page that turns noindex stays in each job until a fresh run', async (t) => {
  const site = await serve(t, { '/docs/': article(0, ['a']), '/docs/a': article(1) })
  const jobs = threeJobs(t, site)
  await jobs.run()
  site.routes['/docs/a'] = article(1, [], robots('noindex'))
  await jobs.run()
  await jobs.assertHolds({ '/docs/': 'mark0', '/docs/a': 'mark1' })
  await jobs.run({ fresh: true })
  await jobs.assertHolds({ '/docs/': 'mark0' })
})

test('a Content-Signal that objects to AI use is reported', async (t) => {
  const site = await serve(t, {
    '/docs/': { headers: { 'content-signal': 'ai-input=no' }, body: article(0) },
  })
  site.routes['/robots.txt'] = typed(
    'text/plain',
    'User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /',
  )
  assert.match((await crawled(site)).notes.join(), /Content-Signal.*ai-input=no, ai-train=no/)
})

test('generated copies are left out, and pages about printing and searching are not', async (t) => {
  const copies = [
    '_sources/a.rst.txt',
    '_modules/a.html',
    'a?printable=yes',
    'print.html',
    'find.html',
    'search?q=x',
    'ui/search/',
  ]
  const real = ['a', 'api/print', 'api/search.html']
  const site = await serve(t, {
    '/docs/': article(0, [...copies, ...real], '<link rel="search" href="find.html">'),
    ...Object.fromEntries([...copies, ...real].map((name, n) => [`/docs/${name}`, article(n + 1)])),
    '/docs/print.html': article(8, [], '', `<p>${prose(9)}</p>`),
    '/docs/ui/search/': page('Search', [], '<form><input name="q"></form>'),
  })
  const { paths, skipped } = await crawled(site)
  assert.deepEqual(paths, ['/docs/', ...real.map((name) => `/docs/${name}`)])
  assert.deepEqual(skipped, { duplicate: copies.length })
})

test('a session id is sent, and is no part of an address', async (t) => {
  let visits = 0
  const links = () => ['a', 'b'].map((name) => `${name}?sid=${`${++visits}`.padStart(32, 'c0ffee')}`)
  const story = (n) => `story?sid=${n}`
  const site = await serve(t, {
    '/docs/': () => article(0, [...links(), story(1), story(2)]),
    '*': ({ url }) => (url.includes('?sid=') ? page(url.replace(/\w{32}/, ''), links()) : { status: 404 }),
  })
  assert.deepEqual((await crawled(site)).paths, [
    '/docs/',
    '/docs/a',
    '/docs/b',
    `/docs/${story(1)}`,
    `/docs/${story(2)}`,
  ])
})

test('an endless calendar ends by itself, and a dated archive does not end early', async (t) => {
  const months =
    (text) =>
    ({ url }) => {
      const [, year, month] = /(\d+)-(\d+)/.exec(url) ?? [0, 2026, 6]
      const at = (step) => new Date(Date.UTC(year, month - 1 + step))
      const links = [-1, 1].map((step) => `/docs/?m=${at(step).toISOString().slice(0, 7)}`)
      const name = at(0).toLocaleString('en', { month: 'long', year: 'numeric', timeZone: 'UTC' })
      const content = text(at(0))
      return content && !url.includes('.') ? page(name, links, `<p>${content}</p>`) : { status: 404 }
    }
  const empty = await crawled(await serve(t, { '*': months(() => 'There are no events this month.') }))
  assert.ok(empty.paths.length < 80, `${empty.paths.length} pages`)
  const isPast = (date) => date.getUTCFullYear() > 2016 && date.getUTCFullYear() < 2027
  const archive = await serve(t, { '*': months((date) => isPast(date) && prose(date / 864e5, 2)) })
  assert.equal((await crawled(archive)).paths.length, 120)
})

test('a page may name its sitemap and its llms.txt', async (t) => {
  const head = '<link rel="sitemap" href="/map.txt">'
  const site = await serve(t, { '/docs/a': article(1), '/docs/b': article(2) })
  Object.assign(site.routes, {
    '/docs/': { headers: { link: '</meta/llms.txt>; rel="describedby"' }, body: article(0, [], head) },
    '/map.txt': typed('text/plain', `${site.url}/docs/a`),
    '/meta/llms.txt': typed('text/plain', '# Docs\n\n- [B](/docs/b)'),
  })
  assert.deepEqual((await crawled(site, { scope: 'host' })).paths, ['/docs/', '/docs/a', '/docs/b'])
})

test('a re-crawl asks first for the pages that a credible sitemap says have changed', async (t) => {
  const names = ['a', 'b', 'c', 'd']
  const site = await serve(t, {
    '/docs/': article(0, names),
    ...Object.fromEntries(names.map((name, n) => [`/docs/${name}`, article(n + 1)])),
  })
  const output = scratch(t)
  async function second(changed) {
    const entry = (name) =>
      `<url><lastmod>${changed.includes(name) ? 2999 : 2001}-01-01</lastmod><loc>/docs/${name}</loc></url>`
    site.routes['/sitemap.xml'] = `<urlset>${names.map(entry).join('')}</urlset>`
    return (await crawled(site, { output, maxPages: 2 })).paths[1]
  }
  await crawled(site, { output })
  assert.deepEqual([await second(['c']), await second(names.slice(1))], ['/docs/c', '/docs/a'])
})

test('localLinks points links at files and headings, and changes nothing on a second run', async (t) => {
  const more =
    '<p>See <a href="guide/b#opt">options</a>, <a href="old">the old page</a> and <a href="/prices">prices</a>.</p>'
  const site = await serve(t, {
    '/docs/': tagged(article(0, [], '', more)),
    '/docs/old': redirect('/docs/guide/b'),
    '/docs/guide/b': article(
      1,
      [],
      '',
      '<h2 id="opt">All options</h2><p>Back to <a href="../">the start</a>.</p>',
    ),
  })
  const output = scratch(t)
  const file = (name) => path.join(output, site.folder, name)
  const options = { output, localLinks: true, llmsTxt: true }
  await crawled(site, options)
  const { ino } = fs.statSync(file('docs/index.md'))
  const files = readTree(path.join(output, site.folder))

  assert.ok(
    files['docs/index.md'].includes(
      `[options](guide/b/index.md#all-options), [the old page](guide/b/index.md) and [prices](${site.url}/prices)`,
    ),
  )
  assert.match(files['docs/guide/b/index.md'], /\[the start\]\(\.\.\/\.\.\/index\.md\)/)
  assert.doesNotMatch(
    files['llms-full.txt'] + JSON.stringify(await search('start', { folder: output })),
    /index\.md/,
  )
  await crawled(site, options)
  assert.equal(fs.statSync(file('docs/index.md')).ino, ino)
  await crawled(site, { output })
  assert.doesNotMatch(fs.readFileSync(file('docs/index.md'), 'utf8'), /index\.md/)
})

test('a crawled page has the fields of an extracted one, downloaded or not', async (t) => {
  const site = await serve(t, {
    '/docs/': tagged(article(0, [], '<meta name="description" content="In short">')),
  })
  const fields = ({ lang, description, tokens, contentHash }) => ({ lang, description, tokens, contentHash })
  const [expected, output] = [fields(await extract(`${site.url}/docs/`)), scratch(t)]
  for (const reused of [0, 1]) {
    const { pages, pagesReused } = await crawled(site, { output })
    assert.deepEqual([fields(pages[0]), pagesReused], [expected, reused])
  }
})

test('sync takes an address, and a source may have its own globs and depth', async (t) => {
  const site = await serve(t, {
    '/docs/': article(0, ['a', 'b', '/blog']),
    '/docs/a': article(1, ['c']),
    '/docs/b': article(2),
    '/docs/c': article(3),
  })
  const { cwd, store } = tracker(t)
  const { stdout } = await cyte(['sync', `${site.url}/docs/`, '--json', '--delay', '0'], { cwd })
  assert.deepEqual(counts(JSON.parse(stdout)), { new: 4 })
  assert.deepEqual(counts(await sync(`${site.url}/docs`, { store, delay: 0 })).new, undefined)

  const bounded = (bounds) =>
    tracker(t).sync(manifest({ seed_url: `${site.url}/docs/`, follow: true, ...bounds }))
  assert.deepEqual(counts(await bounded({ depth: 1, exclude: 'b' })), { new: 2 })
  assert.deepEqual(counts(await bounded({ include: ['a', 'c'] })), { new: 3 })
  await assert.rejects(bounded({ include: '[' }), {
    code: 'INVALID_MANIFEST',
    message: /sources\[0\].*include/,
  })
})
