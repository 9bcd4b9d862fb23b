import assert from 'node:assert/strict'
import { test } from 'node:test'
import { cyte } from './support/cli.mjs'
import { failures, quickCrawl, saved, span } from './support/crawl.mjs'
import { scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'

async function allowed(t, robots, links, options) {
  const site = await serve(t, { '/robots.txt': robots, '*': ({ url }) => page(url, links) })
  return saved(await quickCrawl(site.url, options)).slice(1)
}

test('wildcards match the path with its query', async (t) => {
  const robots = 'User-agent: *\nDisallow: /*?\nDisallow: /*.php$'
  assert.deepEqual(await allowed(t, robots, ['/a', '/a?b', '/c.php', '/c.php5']), ['/a', '/c.php5'])
})

test('the longest rule wins, and Allow wins a tie', async (t) => {
  const robots = 'User-agent: *\nDisallow: /a\nAllow: /a/open\nDisallow: /tie\nAllow: /tie'
  assert.deepEqual(await allowed(t, robots, ['/a/shut', '/a/open', '/tie']), ['/a/open', '/tie'])
})

test('a byte-order mark does not hide the first group', async (t) => {
  assert.deepEqual(await allowed(t, '\ufeffUser-agent: *\r\nDisallow: /a', ['/a', '/b']), ['/b'])
})

test('the group is chosen by the user agent’s name', async (t) => {
  const robots = 'User-agent: *\nDisallow: /\nUser-agent: Cyte\nDisallow: /a\nUser-agent: mybot\nDisallow: /b'
  assert.deepEqual(await allowed(t, robots, ['/a', '/b']), ['/b'])
  assert.deepEqual(await allowed(t, robots, ['/a', '/b'], { userAgent: 'MyBot/2.0' }), ['/a'])
})

test('only the first 500 KiB count', async (t) => {
  const robots = `User-agent: *\nDisallow: /a\n${'# filler\n'.repeat(60_000)}Disallow: /b\n`
  assert.deepEqual(await allowed(t, robots, ['/a', '/b']), ['/b'])
})

test('a 4xx allows everything, and so does respectRobots: false', async (t) => {
  assert.deepEqual(await allowed(t, { status: 403 }, ['/a']), ['/a'])
  assert.deepEqual(await allowed(t, 'User-agent: *\nDisallow: /', ['/a'], { respectRobots: false }), ['/a'])
})

test('a 5xx forbids everything, after retries, and says so', async (t) => {
  const site = await serve(t, { '/robots.txt': { status: 500 }, '/': page('Home') })
  const result = await quickCrawl(site.url, { retries: 1 })
  assert.deepEqual(
    [failures(result), site.hits('/robots.txt'), site.hits('/')],
    [{ '/': 'ROBOTS_DISALLOWED' }, 2, 0],
  )
  assert.match(result.pages[0].error, /robots\.txt answered HTTP 500.*--no-respect-robots/)
})

test('a forbidden start is one clear line and exit 1', async (t) => {
  const site = await serve(t, { '/robots.txt': 'User-agent: *\nDisallow: /', '/': page('Home') })
  const { code, stderr } = await cyte(['crawl', site.url], { cwd: scratch(t) })
  assert.equal(code, 1)
  assert.match(stderr, /^cyte: .*robots\.txt forbids.*--no-respect-robots\.\n$/)
})

test('Crawl-delay holds across all workers, and the summary says so', async (t) => {
  const links = ['/1', '/2', '/3', '/4', '/5']
  const site = await serve(t, {
    '/robots.txt': 'User-agent: *\nCrawl-delay: 0.2',
    '*': ({ url }) => page(url, links),
  })
  const result = await quickCrawl(site.url, { delay: 10 })
  assert.ok(span(site.requests) > 5 * 200)
  assert.match(result.notes.join(), /Crawl-delay.* 0\.2 s/)
})

test('rules match whatever their percent-encoding', async (t) => {
  const rules = [
    '/Special:',
    '/a%2cb',
    '/{id}',
    "/q?n='",
    '/go?to=https://',
    '/*next=%2F',
    '/star%2A',
    '/$5',
    '/x/y',
  ]
  const robots = `User-agent: *\n${rules.map((rule) => `Disallow: ${rule}\n`).join('')}`
  const shut = [
    '/Special%3AA',
    '/a,b',
    '/%7Bid%7D',
    '/q?n=%27',
    '/go?to=https%3A%2F%2Fa',
    '/in?next=/',
    '/star*',
    '/%245',
  ]
  const open = ['/starry', '/x%2Fy']
  assert.deepEqual(await allowed(t, robots, [...shut, ...open]), open)
})
