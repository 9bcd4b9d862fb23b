import assert from 'node:assert/strict'
import { test } from 'node:test'
import { failures, quickCrawl, saved } from './support/crawl.mjs'
import { page, redirect, serve, typed } from './support/site.mjs'

test('relative links resolve against the final address, and a trailing slash is fetched as linked', async (t) => {
  const site = await serve(t, {
    '/guide': redirect('/guide/'),
    '/guide/': page('Guide', ['intro/']),
    '/guide/intro/': page('Intro'),
  })
  assert.deepEqual(saved(await quickCrawl(`${site.url}/guide`)), ['/guide/', '/guide/intro/'])
})

test('the first base element decides where links lead', async (t) => {
  const home = page('Home', ['a']).replace('<head>', '<head><base href="v2/"><base href="/v3/">')
  const site = await serve(t, { '/': home, '/v2/a': page('A') })
  assert.deepEqual(saved(await quickCrawl(site.url)), ['/', '/v2/a'])
})

test('queries are kept, less tracking parameters, unless stripQuery says otherwise', async (t) => {
  const site = await serve(t, {
    '/': page('Home', ['/list?page=2&utm_source=x', '/list?page=2', '/list?gclid=1']),
    '/list': page('One'),
    '/list?page=2': page('Two'),
  })
  assert.deepEqual(saved(await quickCrawl(site.url)), ['/', '/list?page=2', '/list'])
  assert.equal(site.hits('/list?page=2'), 1)
  assert.deepEqual(saved(await quickCrawl(site.url, { stripQuery: true })), ['/', '/list'])
})

test('letter case in a path or query is kept', async (t) => {
  const links = ['/Api?Q=A', '/api?q=a']
  const site = await serve(t, {
    '/': page('Home', links),
    [links[0]]: page('Upper'),
    [links[1]]: page('Lower'),
  })
  assert.deepEqual(saved(await quickCrawl(site.url)), ['/', ...links])
})

test('one page under several addresses is stored once, under the first', async (t) => {
  const same = page('A')
  const site = await serve(t, {
    '/': page('Home', ['/a', '/a/', '/a/index.html', '/alias', '/restyled']),
    '/a': () => new Promise((resolve) => setTimeout(resolve, 150, same)),
    '/a/': same,
    '/a/index.html': same,
    '/alias': redirect('/a'),
    '/restyled': page('A', ['/']),
  })
  const result = await quickCrawl(site.url)
  assert.deepEqual([saved(result), result.skipped], [['/', '/a'], { duplicate: 4 }])
})

test('a page linked only by its fragments is fetched once', async (t) => {
  const site = await serve(t, { '/': page('Home', ['/a#one', '/a#two']), '/a': page('A') })
  assert.deepEqual(saved(await quickCrawl(site.url)), ['/', '/a'])
  assert.equal(site.hits('/a'), 1)
})

test('a malformed link spoils no other', async (t) => {
  const site = await serve(t, {
    '/': page('Home', ['http://[bad', 'http://a b/', 'https://:80', '/a']),
    '/a': page('A'),
  })
  assert.deepEqual(saved(await quickCrawl(site.url)), ['/', '/a'])
})

test('frames are pages of the site', async (t) => {
  const site = await serve(t, {
    '/': '<title>Manual</title><frameset><frame src="/a"></frameset>',
    '/a': page('A'),
  })
  assert.deepEqual(saved(await quickCrawl(site.url)), ['/', '/a'])
})

test('a page’s Markdown twin is skipped, and one with no twin is read', async (t) => {
  const site = await serve(t, {
    '/': page('Home', ['/a.md', '/only.md', '/a']),
    '/a': page('A'),
    '/only.md': typed('text/markdown', '# Only\n\nText.'),
  })
  const result = await quickCrawl(site.url)
  assert.deepEqual(
    [saved(result), result.skipped, failures(result)],
    [['/', '/a', '/only.md'], { duplicate: 1 }, {}],
  )
})

test('growing paths and queries end at a cap, which is reported', async (t) => {
  const site = await serve(t, {
    '/': page('Home', ['/more/', '/grow?x', '/long?']),
    '*': ({ url }) =>
      page(url, [
        url.startsWith('/more') ? 'more/' : url + (url.startsWith('/grow') ? '&x' : 'y'.repeat(700)),
      ]),
  })
  const result = await quickCrawl(site.url)
  assert.deepEqual([result.pagesSucceeded, result.skipped, result.truncated], [10, { limit: 3 }, true])
  assert.match(result.notes.join(), /endless/)
})

test('an endless calendar ends at the page limit, or sooner if its pages are all alike', async (t) => {
  const next = (url) => `/?month=${Number(url.split('=')[1] ?? 0) + 1}`
  const site = await serve(t, { '*': ({ url }) => page(url, [next(url)]) })
  const full = await quickCrawl(site.url, { maxPages: 25 })
  assert.deepEqual([full.pagesSucceeded, full.truncated], [25, true])
  assert.match(full.notes.join(), /limit of 25 pages.*--max-pages/)

  site.routes['*'] = ({ url }) => page('No events', [next(url)])
  const empty = await quickCrawl(site.url, { maxPages: 0 })
  assert.deepEqual([empty.pagesSucceeded, empty.skipped], [1, { duplicate: 8, limit: 1 }])
})

test('a soft 404 is stored once, and its copies breed no addresses', async (t) => {
  const site = await serve(t, {
    '/': page('Home', ['/x/', '/y/', '/z/']),
    '*': page('Not found', ['help/', 'faq/']),
  })
  const result = await quickCrawl(site.url, { respectRobots: false })
  assert.deepEqual(saved(result), ['/', '/x/'])
  assert.deepEqual(site.requests.map(({ path }) => path).sort(), [
    '/',
    '/x/',
    '/x/faq/',
    '/x/help/',
    '/y/',
    '/z/',
  ])
})

test('two versions that share an index page are both crawled', async (t) => {
  const index = page('Manual', ['intro', '/v1/index.html'])
  const site = await serve(t, {
    '/': page('Home', ['/v1/', '/v2/']),
    '/v1/': index,
    '/v1/index.html': index,
    '/v2/': index,
    '/v1/intro': page('Old intro'),
    '/v2/intro': page('New intro'),
  })
  assert.deepEqual(saved(await quickCrawl(site.url)), ['/', '/v1/', '/v1/intro', '/v2/intro'])
})

test('the page limit is exact at any concurrency, and a site that just fits is not truncated', async (t) => {
  const links = Array.from({ length: 60 }, (_, i) => `/${i}`)
  const site = await serve(t, { '*': ({ url }) => page(url, links) })
  const options = { concurrency: 32, respectRobots: false }
  const cut = await quickCrawl(site.url, { ...options, maxPages: 7 })
  assert.deepEqual(
    [saved(cut), site.requests.length, cut.skipped],
    [['/', ...links.slice(0, 6)], 7, { limit: 54 }],
  )
  assert.equal((await quickCrawl(site.url, { ...options, maxPages: 61 })).truncated, false)
})

test('a session id in every link does not keep the crawl going', async (t) => {
  let id = 0
  const site = await serve(t, {
    '*': () =>
      page(
        'Home',
        [1, 2, 3, 4].map(() => `/?sid=${id++}`),
      ),
  })
  const result = await quickCrawl(site.url, { maxPages: 0 })
  assert.equal(result.pagesSucceeded, 1)
  assert.ok(site.requests.length < 500, `${site.requests.length} requests`)
})

test('a list whose pages read alike is followed for as long as it leads to new ones', async (t) => {
  const list = (n) => page('Blog', [`/post/${n}`, ...(n < 15 ? [`/?page=${n + 1}`] : [])])
  const site = await serve(t, {
    '*': ({ url }) => (url.startsWith('/post') ? page(url) : list(Number(url.split('=')[1] ?? 1))),
  })
  const result = await quickCrawl(site.url)
  assert.deepEqual([result.pagesSucceeded, result.truncated], [16, false])
})

test('tracking parameters are dropped from the start and from where a redirect ends', async (t) => {
  const site = await serve(t, {
    '/?utm_source=x': page('Home', ['/old']),
    '/old': { headers: { refresh: '0; URL=/a?gclid=1' } },
    '/a?gclid=1': page('A'),
  })
  assert.deepEqual(saved(await quickCrawl(`${site.url}/?utm_source=x`)), ['/', '/a'])
})

test('a crawl with credentials does not sign out', async (t) => {
  const links = ['/logout', '/users/sign_out?next=1', '/LogOff.aspx', '/logout-explained']
  const site = await serve(t, { '*': ({ url }) => page(url, links) })
  assert.deepEqual(saved(await quickCrawl(site.url, { cookie: 'id=1' })), ['/', '/logout-explained'])
  assert.deepEqual(saved(await quickCrawl(site.url)), ['/', ...links])
})
