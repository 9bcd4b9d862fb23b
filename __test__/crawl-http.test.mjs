import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import zlib from 'node:zlib'
import { crawl, extract } from 'cyte'
import { failures, quickCrawl, saved, span } from './support/crawl.mjs'
import { page, serve, typed } from './support/site.mjs'

const numbered = (length) => Array.from({ length }, (_, i) => `/${i}`)

/** Answers with each of `answers` in turn, and then with the last. */
const inTurn =
  (...answers) =>
  (request, response) => {
    const answer = answers.length > 1 ? answers.shift() : answers[0]
    return typeof answer === 'function' ? answer(request, response) : answer
  }

/** Crawls a home page that links to each of `routes`. */
async function crawlRoutes(t, routes, options) {
  const site = await serve(t, { '/': page('Home', Object.keys(routes)), ...routes })
  return { site, result: await quickCrawl(site.url, options) }
}

test('a delay holds between request starts, whatever the concurrency', async (t) => {
  const site = await serve(t, { '*': ({ url }) => page(url, numbered(10)) })
  await quickCrawl(site.url, { delay: 80, concurrency: 10 })
  assert.ok(span(site.requests) > 10 * 80)
})

test('concurrency is reached and never passed', async (t) => {
  let [open, most] = [0, 0]
  const slow = async ({ url }) => {
    most = Math.max(most, ++open)
    await sleep(most < 3 ? 1000 : 20)
    open--
    return page(url)
  }
  await crawlRoutes(t, Object.fromEntries(numbered(12).map((path) => [path, slow])), { concurrency: 3 })
  assert.equal(most, 3)
})

for (const [form, retryAfter] of Object.entries({
  seconds: () => '1',
  date: () => new Date(Date.now() + 2000).toUTCString(),
})) {
  test(`Retry-After as ${form} pauses the whole host`, async (t) => {
    const refuse = () => ({ status: 429, headers: { 'retry-after': retryAfter() } })
    const { site, result } = await crawlRoutes(
      t,
      { '/a': inTurn(refuse, page('A')), '/b': page('B') },
      { concurrency: 2, delay: 500 },
    )
    const refusal = site.requests.findIndex(({ path }) => path === '/a')
    assert.ok(span(site.requests.slice(refusal, refusal + 2)) > 950)
    assert.deepEqual(saved(result).sort(), ['/', '/a', '/b'])
  })
}

test('a host that asks for hours gets no more requests, and the crawl ends', async (t) => {
  const routes = { '/a': { status: 429, headers: { 'retry-after': '7200' } }, '/b': page('B') }
  const { site, result } = await crawlRoutes(t, routes, { concurrency: 1 })
  assert.deepEqual(
    [failures(result), site.hits('/a'), site.hits('/b')],
    [{ '/a': 'HTTP_STATUS', '/b': 'HTTP_STATUS' }, 1, 0],
  )
  assert.match(result.pages[2].error, /7200 s/)
})

test('passing failures are retried a bounded number of times, and lasting ones never', async (t) => {
  const drop = (request) => void request.socket.destroy()
  const cut = (_, response) =>
    void response.writeHead(200, { 'content-length': 999 }).write('<p>Half', () => response.destroy())
  const routes = {
    '/flaky': inTurn({ status: 502 }, drop, page('Flaky')),
    '/cut': inTurn(cut, page('Cut')),
    '/down': { status: 500 },
    '/missing': { status: 404 },
  }
  const { site, result } = await crawlRoutes(t, routes, { retries: 2 })
  assert.deepEqual(
    [saved(result), site.hits('/down'), site.hits('/missing')],
    [['/', '/flaky', '/cut'], 3, 1],
  )
})

test('auto loses no page to a host that limits its rate', async (t) => {
  const times = []
  const limited = ({ url }) => {
    if (performance.now() - (times.at(-10) ?? -1000) < 500) return { status: 429 }
    times.push(performance.now())
    return page(url, numbered(30))
  }
  const site = await serve(t, { '*': limited })
  const result = await crawl(site.url, { sitemap: false })
  assert.deepEqual([result.pagesSucceeded, result.pagesFailed], [31, 0])
})

test('the charset comes from the BOM, then the header, then the meta element', async (t) => {
  const shiftJis = Buffer.from([0x93, 0xfa, 0x96, 0x7b])
  const html = (charset, text) =>
    Buffer.concat([Buffer.from(`<meta charset="${charset}"><h1>`), text, Buffer.from('</h1><p>Text.</p>')])
  const site = await serve(t, {
    '/meta': typed('text/html', html('shift_jis', shiftJis)),
    '/header': typed('text/html; charset=Shift_JIS', html('gbk', shiftJis)),
    '/bom': typed(
      'text/html; charset=gbk',
      Buffer.concat([Buffer.from('\ufeff'), html('gbk', Buffer.from('日本'))]),
    ),
  })
  for (const path of Object.keys(site.routes))
    assert.equal((await extract(site.url + path)).title, '日本', path)
})

test('every compression that is asked for is decoded, and a corrupt one fails its page', async (t) => {
  // A zstd frame of one raw block, since Node 20 has no zstd.
  const zstd = (text) =>
    Buffer.concat([
      Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length, (text.length << 3) | 1, text.length >> 5, 0]),
      Buffer.from(text),
    ])
  const coders = { gzip: zlib.gzipSync, deflate: zlib.deflateSync, br: zlib.brotliCompressSync, zstd }
  const coded = (coding, body) => ({ headers: { 'content-encoding': coding }, body })
  const routes = Object.fromEntries(
    Object.entries(coders).map(([name, code]) => [`/${name}`, coded(name, code(page(name)))]),
  )
  const { site, result } = await crawlRoutes(t, {
    ...routes,
    '/corrupt': coded('gzip', 'not gzip at all'),
    '/odd': coded('compress', 'x'),
  })
  assert.deepEqual(
    site.requests[0].headers['accept-encoding'].split(/, ?/).sort(),
    Object.keys(coders).sort(),
  )
  assert.deepEqual(
    result.pages.slice(1, 5).map(({ title }) => title),
    Object.keys(coders),
  )
  assert.deepEqual(failures(result), { '/corrupt': 'BAD_RESPONSE', '/odd': 'BAD_RESPONSE' })
})

test('one deadline covers a silent server and a trickling one', async (t) => {
  const trickle = (_, response) => {
    const timer = setInterval(() => response.write('<p>x</p>'), 20)
    response.writeHead(200, { 'content-type': 'text/html' }).on('close', () => clearInterval(timer))
  }
  const { result } = await crawlRoutes(
    t,
    { '/silent': () => {}, '/trickle': trickle },
    { timeout: 1.5, retries: 0 },
  )
  assert.deepEqual(failures(result), { '/silent': 'TIMEOUT', '/trickle': 'TIMEOUT' })
})

test('a body past the limit is refused, whether announced, endless or compressed', async (t) => {
  const endless = (_, response) => {
    const pour = () => response.destroyed || response.write('x'.repeat(65_536), pour)
    pour()
  }
  const routes = {
    '/announced': (_, response) => void response.writeHead(200, { 'content-length': 2 ** 31 }).write('<p>'),
    '/endless': endless,
    '/bomb': { headers: { 'content-encoding': 'gzip' }, body: zlib.gzipSync(Buffer.alloc(40 << 20, 'x')) },
  }
  const { site, result } = await crawlRoutes(t, routes)
  assert.deepEqual(Object.values(failures(result)), ['TOO_LARGE', 'TOO_LARGE', 'TOO_LARGE'])
  await assert.rejects(extract(site.url, { maxBytes: 50 }), { code: 'TOO_LARGE', message: /--max-bytes/ })
})

test('binary files are skipped by name, by type or by their first bytes', async (t) => {
  const routes = {
    '/manual.pdf': page('Never asked for'),
    '/book': typed('application/epub+zip', 'PK\x03\x04'),
    '/mislabelled': typed('text/html', '%PDF-1.7\n\0\0\0'),
  }
  const { site, result } = await crawlRoutes(t, routes)
  assert.deepEqual([saved(result), result.skipped, site.hits('/manual.pdf')], [['/'], { type: 3 }, 0])
})

test('a bot check is reported as blocked, whatever its status', async (t) => {
  const body = `<title>Just a moment...</title><h1>Checking your browser before accessing the site.</h1>
    <p>Enable JavaScript and cookies to continue</p><script src="/cdn-cgi/challenge-platform/h/b/orchestrate"></script>`
  const { result } = await crawlRoutes(t, { '/ok': body, '/forbidden': { status: 403, body } })
  assert.deepEqual(failures(result), { '/ok': 'BLOCKED', '/forbidden': 'BLOCKED' })
})

test('deeply nested HTML keeps its text, and the crawl goes on', async (t) => {
  const { result } = await crawlRoutes(t, {
    '/deep': page('Deep', [], `${'<div>'.repeat(50_000)}At the bottom.`),
    '/a': page('A'),
  })
  assert.deepEqual(saved(result).sort(), ['/', '/a', '/deep'])
  assert.match(result.pages.find(({ title }) => title === 'Deep').markdown, /At the bottom\./)
})

test('a bare domain falls back to http when its port speaks no TLS, and https:// never does', async (t) => {
  const site = await serve(t, { '/': page('Home', ['/a']), '/a': page('A') })
  const bare = `127.0.0.1:${site.port}`
  assert.equal((await extract(bare)).url, `${site.url}/`)
  const result = await quickCrawl(bare)
  assert.deepEqual([result.startUrl, saved(result)], [`${site.url}/`, ['/', '/a']])
  await assert.rejects(extract(`https://${bare}`), { code: 'TLS' })
})

test('one page waits for Retry-After only as long as its timeout', async (t) => {
  const site = await serve(t, { '/': { status: 503, headers: { 'retry-after': '100' } } })
  await assert.rejects(extract(site.url), { code: 'HTTP_STATUS', status: 503 })
  assert.equal(site.hits('/'), 1)
})
