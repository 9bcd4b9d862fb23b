import assert from 'node:assert/strict'
import { test } from 'node:test'
import { failures, quickCrawl, saved } from './support/crawl.mjs'
import { page, redirect, serve } from './support/site.mjs'

test('the scope follows a start that redirects to another host', async (t) => {
  const site = await serve(t, { '/': page('Home', ['/a']), '/a': page('A') })
  const old = await serve(t, { '/': redirect(`${site.url}/`) })
  const result = await quickCrawl(old.url)
  assert.deepEqual(
    result.pages.map(({ url }) => url),
    [`${site.url}/`, `${site.url}/a`],
  )
  assert.equal(result.scope, `${site.url}/**`)
})

test('a link that redirects off the site or into forbidden paths is skipped, unfetched', async (t) => {
  const other = await serve(t, { '/': page('Other') })
  const site = await serve(t, {
    '/robots.txt': 'User-agent: *\nDisallow: /private',
    '/': page('Home', ['/out', '/in']),
    '/out': redirect(`${other.url}/`),
    '/in': redirect('/private'),
  })
  const result = await quickCrawl(site.url)
  assert.deepEqual(result.skipped, { robots: 1, scope: 1 })
  assert.equal(other.requests.length + site.hits('/private'), 0)
})

test('look-alike hosts and other ports are outside, and the site’s own port is inside', async (t) => {
  const proxy = await serve(t, {
    'http://example.invalid:8080/': page('Home', [
      'http://notexample.invalid:8080/',
      'http://example.invalid.evil.invalid:8080/',
      'http://example.invalid/',
      'http://docs.example.invalid:8080/',
      'http://www.EXAMPLE.invalid:8080/a',
    ]),
    'http://www.example.invalid:8080/a': page('A'),
    'http://docs.example.invalid:8080/': page('Docs'),
  })
  const titles = async (scope) =>
    (await quickCrawl('http://example.invalid:8080', { proxy: proxy.url, scope })).pages.map(
      ({ title }) => title,
    )
  assert.deepEqual(await titles('host'), ['Home', 'A'])
  assert.deepEqual(await titles('domain'), ['Home', 'Docs', 'A'])
})

test('a redirect loop fails that page alone', async (t) => {
  const site = await serve(t, {
    '/': page('Home', ['/loop', '/a']),
    '/loop': redirect('/back', 302),
    '/back': redirect('/loop', 302),
    '/a': page('A'),
  })
  const result = await quickCrawl(site.url)
  assert.deepEqual([saved(result), failures(result)], [['/', '/a'], { '/loop': 'TOO_MANY_REDIRECTS' }])
  assert.equal(site.hits('/loop') + site.hits('/back'), 11)
})

test('a cookie set by a redirect is sent on the next hop', async (t) => {
  const gate = { status: 302, headers: { location: '/', 'set-cookie': 'seen=1' } }
  const site = await serve(t, { '/': ({ headers }) => (headers.cookie === 'seen=1' ? page('Home') : gate) })
  assert.deepEqual(saved(await quickCrawl(site.url)), ['/'])
})

test('a meta refresh is a redirect, under the same cap and scope', async (t) => {
  const refresh = (to) => `<meta http-equiv="Refresh" content="0; URL=${to}"><p>Moved.</p>`
  const other = await serve(t)
  const site = await serve(t, {
    '/': refresh('/en/'),
    '/en/': page('Home', ['out', 'ping']),
    '/en/out': refresh(other.url),
    '/en/ping': refresh('pong'),
    '/en/pong': refresh('ping'),
  })
  const result = await quickCrawl(site.url)
  assert.deepEqual([saved(result), failures(result)], [['/en/'], { '/en/ping': 'TOO_MANY_REDIRECTS' }])
  assert.deepEqual([result.skipped, other.requests], [{ scope: 1 }, []])
})

test('the path scope is the start’s own, or its parent’s; the host scope is wider', async (t) => {
  const menu = ['/docs', '/docs/a', '/docs/b', '/docs-old/a', '/blog']
  const site = await serve(t, { '*': ({ url }) => (menu.includes(url) ? page(url, menu) : { status: 404 }) })
  assert.deepEqual(saved(await quickCrawl(`${site.url}/docs`)), ['/docs', '/docs/a', '/docs/b'])
  assert.deepEqual(saved(await quickCrawl(`${site.url}/docs/b`)), ['/docs/b', '/docs', '/docs/a'])
  assert.deepEqual(saved(await quickCrawl(`${site.url}/docs`, { scope: 'host' })), menu)
})

test('include and exclude narrow the crawl, and the start is always fetched', async (t) => {
  const menu = ['/api/a', '/api/v1/a', '/blog/a']
  const site = await serve(t, { '*': ({ url }) => page(url, menu) })
  const result = await quickCrawl(site.url, { include: '/api/**', exclude: ['v1'], respectRobots: false })
  assert.deepEqual(
    site.requests.map(({ path }) => path),
    ['/', '/api/a'],
  )
  assert.deepEqual(result.skipped, { scope: 2 })
})

test('depth is the fewest links from the start, whichever answer comes first', async (t) => {
  const site = await serve(t, {
    '/': page('Home', ['/slow', '/quick']),
    '/slow': () => new Promise((resolve) => setTimeout(resolve, 200, page('Slow', ['/target']))),
    '/quick': page('Quick', ['/middle']),
    '/middle': page('Middle', ['/target']),
    '/target': page('Target', ['/deep']),
  })
  const result = await quickCrawl(site.url, { depth: 2 })
  assert.deepEqual(
    result.pages.map(({ title, depth }) => `${title} ${depth}`),
    ['Home 0', 'Slow 1', 'Quick 1', 'Target 2', 'Middle 2'],
  )
  assert.deepEqual([result.skipped, result.truncated], [{ depth: 1 }, false])
  assert.match(result.notes.join(), /--depth/)
})

test('a crawl that ends at one page says why', async (t) => {
  const site = await serve(t, {
    '/robots.txt': 'User-agent: *\nDisallow: /secret',
    '/a/b/lonely': page('Lonely'),
    '/a/b/narrow': page('Narrow', ['/elsewhere']),
    '/guarded': page('Guarded', ['/secret']),
  })
  const notes = async (path) => (await quickCrawl(site.url + path)).notes.join()
  assert.match(await notes('/a/b/lonely'), /no links.*--render/)
  assert.match(await notes('/a/b/narrow'), /--scope host/)
  assert.match(await notes('/guarded'), /--no-respect-robots/)
})

test('a crawl that a redirect narrowed says how to widen it', async (t) => {
  const site = await serve(t, {
    '/manual': redirect('/docs/start/a', 302),
    '*': ({ url }) => page(url, ['/docs/start/b', '/docs/api']),
  })
  const result = await quickCrawl(`${site.url}/manual`)
  assert.deepEqual(saved(result), ['/docs/start/a', '/docs/start/b'])
  assert.match(result.notes.join(), /redirected.*--scope host/)
})
