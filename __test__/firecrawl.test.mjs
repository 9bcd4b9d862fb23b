// Firecrawl's routes, by plain requests: their options, errors, guards, limits and webhooks.
import assert from 'node:assert/strict'
import { createHmac } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { describe, test } from 'node:test'
import { gated, receiver, server, smallSite } from './support/api.mjs'
import { skip } from './support/apps.mjs'
import { completion, serveModel } from './support/chat-server.mjs'
import { until } from './support/cli.mjs'
import { page, redirect, serve, typed } from './support/site.mjs'

const pathsOf = (urls) => urls.map((url) => new URL(url.metadata?.sourceURL ?? url.url ?? url).pathname)
const startJob = async ({ ask }, route, body) => `${route}/${(await ask(route, body)).body.id}`

describe("Firecrawl's routes", { concurrency: 3 }, () => {
  test('scrape gives each format, and maps its options', async (t) => {
    const content = `<p onclick="x()">A cup of tea, with <img src="/cup.png" alt="a cup"> in it.</p><script>x()</script>
      <p class="ad">Buy more.</p><table><tr><th>k<th>v<tr><td>a<td>1</table>`
    const html = page('Tea', ['/a'], content).replace(
      '</head>',
      '<meta property="og:title" content="T"><meta name="statusCode" content="x"></head>',
    )
    const site = await serve(t, { '/': html })
    const model = await serveModel(t, () => completion({ drink: 'tea' }))
    const { ask } = await server(t, ['--allow-private', '--model', 'mock', '--base-url', model.baseUrl])
    const scrape = async (options, version = 'v2') =>
      (await ask(`/${version}/scrape`, { url: site.url, ...options })).body.data
    const schema = { type: 'object', required: ['drink'] }

    const all = await scrape({
      formats: ['html', 'rawHtml', { type: 'links' }, 'images', { type: 'json', schema }],
      headers: { 'x-key': 'k' },
    })
    assert.deepEqual(
      [all.markdown, all.rawHtml, all.links, all.images, all.json, site.requests[0].headers['x-key']],
      [undefined, html, [`${site.url}/a`], [`${site.url}/cup.png`], { drink: 'tea' }, 'k'],
    )
    assert.ok(
      all.html.includes(`<p>A cup of tea, with <img src="${site.url}/cup.png" alt="a cup">`) &&
        !/script|<nav/.test(all.html),
    )
    const { title, statusCode, sourceURL, language, ogTitle } = all.metadata
    assert.deepEqual(
      [title, statusCode, sourceURL, language, ogTitle],
      ['Tea', 200, `${site.url}/`, 'en', 'T'],
    )
    assert.match((await scrape({ onlyMainContent: false, formats: ['html'] })).html, /<nav>/)
    assert.doesNotMatch((await scrape({ includeTags: ['p'], excludeTags: ['.ad'] })).markdown, /Buy|\| k/)
    assert.deepEqual((await scrape({ formats: ['extract'], extract: { schema } }, 'v1')).extract, {
      drink: 'tea',
    })
    const own = await scrape({ fields: { ad: '.ad' }, tables: true })
    assert.deepEqual([own.data, own.tables[0].rows], [{ ad: 'Buy more.' }, [['a', '1']]])
  })

  test('what cannot be honoured or read is refused by name, before any request', async (t) => {
    const [site, { ask }] = [await smallSite(t), await server(t)]
    for (const [route, options, name] of [
      ['scrape', { mobile: true }, 'mobile'],
      ['scrape', { proxy: 'stealth' }, 'proxy'],
      ['scrape', { location: { country: 'DE' } }, 'location.country'],
      ['scrape', { formats: ['branding'] }, 'branding'],
      ['scrape', { formats: [{ type: 'json', prompt: 'All.' }] }, '--model'],
      ['scrape', { actions: [{ type: 'executeJavascript', script: 'x()' }] }, 'executeJavascript'],
      ['scrape', { timeout: 'soon' }, 'timeout'],
      ['scrape', { headers: { ...Array(101).fill('1') } }, '100 headers'],
      ['scrape', { headers: { a: 'b\r\nc: d' } }, 'header'],
      ['scrape', { storageState: import.meta.filename }, 'storageState'],
      ['scrape', { url: import.meta.url }, 'not a web address'],
      ['crawl', { url: import.meta.dirname }, 'not a web address'],
      ['map', { url: `file://${import.meta.dirname}/` }, 'not a web address'],
      ['crawl', { allowExternalLinks: true }, 'allowExternalLinks'],
      ['crawl', { includePaths: ['('] }, 'includePaths'],
      ['crawl', { scrapeOptions: { includeTags: ['p['] } }, 'p\\['],
      ['crawl', { webhook: 'ftp://x' }, 'webhook'],
      ['batch/scrape', { url: null, urls: [site.url], appendToId: 'x' }, 'appendToId'],
      ['batch/scrape', { url: null, urls: [site.url, 'no url'], ignoreInvalidURLs: false }, 'no url'],
    ]) {
      const { status, body } = await ask(`/v2/${route}`, { url: site.url, ...options })
      assert.deepEqual([name, status, body.success], [name, 400, false])
      assert.match(body.error, new RegExp(name))
    }
    assert.deepEqual(site.requests, [])
    assert.equal(
      (await ask('/v2/scrape', { url: site.url, mobile: false, maxAge: 5, origin: 'x' })).status,
      200,
    )
  })

  test("a page's failure is never a fault of the server's", async (t) => {
    const site = await serve(t, { '/slow': () => {}, '/cut': (_, response) => void response.destroy() })
    const { ask } = await server(t, ['--allow-private', '--retries', '0'])
    const [gone, slow, cut] = await Promise.all(
      ['/gone', '/slow', '/cut'].map((to) =>
        ask('/v2/scrape', { url: site.url + to, timeout: to === '/slow' ? 50 : null }),
      ),
    )
    assert.deepEqual(
      [gone.status, gone.body.data.metadata.statusCode, gone.body.data.markdown],
      [200, 404, ''],
    )
    assert.deepEqual(
      [slow.status, slow.body.code, cut.status, cut.body.code],
      [408, 'TIMEOUT', 422, 'NETWORK'],
    )
  })

  test('the token and the guards hold for every route, and for webhooks', async (t) => {
    const [site, api] = [await smallSite(t), await server(t, ['--token', 'key'])]
    const { paths } = (await api.ask('/openapi.json')).body
    for (const [route, methods] of Object.entries(paths).filter(([route]) => route !== '/healthz')) {
      for (const method of Object.keys(methods)) {
        const { status } = await api.ask(
          route.replace('{url}', site.url).replace(/\{\w+\}/, 'x'),
          method === 'post' ? {} : undefined,
          {},
          method,
        )
        assert.equal(status, 401, `${method} ${route}`)
      }
    }
    const ask = (route, body, more, method) =>
      api.ask(route, body, { authorization: 'Bearer key', ...more }, method)
    for (const route of ['/v1/scrape', '/v2/map', '/v2/crawl', '/'])
      assert.equal((await ask(route, { url: site.url })).status, 403, route)
    assert.equal((await ask(`/${site.url}`)).status, 403)
    const batch = await ask('/v2/batch/scrape', { urls: [site.url], webhook: `${site.url}/secret-path` })
    assert.deepEqual(
      [batch.status, batch.body.code, batch.body.error.includes('secret-path')],
      [403, 'PRIVATE_ADDRESS', false],
    )
    const job = await startJob({ ask }, '/v2/batch/scrape', { urls: [site.url] })
    await until(async () => (await ask(`${job}/errors`)).body.errors[0]?.code === 'PRIVATE_ADDRESS')
    assert.deepEqual(site.requests, [])
  })

  test("the operator's credentials go only where they are meant to, and one client's to no other", async (t) => {
    const other = await serve(t, { '/': page('Other') })
    const site = await serve(t, {
      '/': { headers: { 'set-cookie': 'a=1' }, body: page('Own') },
      '/away': redirect(other.url),
    })
    const { ask } = await server(t, [
      '--allow-private',
      '--header',
      'x-key: own',
      '--credentials-for',
      site.url,
    ])
    for (const url of [site.url, `${site.url}/away`, other.url])
      await ask('/v2/scrape', { url, headers: { 'x-client': url } })
    const seen = ({ requests }) =>
      requests.map(({ headers }) => [headers['x-key'], headers['x-client'], headers.cookie].join())
    assert.deepEqual(seen(site), [`own,${site.url},`, `own,${site.url}/away,`])
    assert.deepEqual(seen(other), [',,', `,${other.url},`])
  })

  test('map and crawl keep to what is asked for', async (t) => {
    const site = await smallSite(t, 4, {
      '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /p3'),
      '/p4': { status: 404 },
      '/listed': page('Listed'),
    })
    site.routes['/sitemap.xml'] = typed(
      'application/xml',
      `<urlset><url><loc>${site.url}/listed</loc></url></urlset>`,
    )
    const api = await server(t)
    const map = async (options, version = 'v2') =>
      pathsOf((await api.ask(`/${version}/map`, { url: site.url, ...options })).body.links)
    assert.deepEqual(await map({}), ['/', '/p1', '/p2', '/p4', '/listed'])
    assert.deepEqual(await map({ search: 'LIST' }, 'v1'), ['/listed'])
    assert.deepEqual(await map({ sitemap: 'skip', limit: 2 }), ['/', '/p1'])
    for (const [options, paths] of [
      [{ includePaths: ['^/p\\d$'], excludePaths: ['2'] }, ['/', '/p1']],
      [{ sitemap: 'only' }, ['/', '/listed']],
      [{ maxDiscoveryDepth: 0 }, ['/']],
      [{ limit: 2 }, ['/', '/p1']],
      [{ ignoreSitemap: true, ignoreRobotsTxt: true }, ['/', '/p1', '/p2', '/p3']],
    ])
      assert.deepEqual(
        pathsOf((await api.jobEnded(await startJob(api, '/v2/crawl', { url: site.url, ...options }))).data),
        paths,
      )

    const job = await startJob(api, '/v1/crawl', { url: site.url, scrapeOptions: { formats: ['links'] } })
    assert.deepEqual((await api.jobEnded(job)).data[1].links, [`${site.url}/`])
    const { errors, robotsBlocked } = (await api.ask(`${job}/errors`)).body
    assert.deepEqual([pathsOf(errors), pathsOf(robotsBlocked)], [['/p4'], ['/p3']])
    const failed = await api.jobEnded(await startJob(api, '/v2/crawl', { url: `${site.url}/p4` }))
    assert.deepEqual([failed.status, /404/.test(failed.error)], ['failed', true])
  })

  test('results are paged, survive a kill, and hold no secret', async (t) => {
    const site = await smallSite(t, 4, {
      '/slow': gated().route,
      '/p1?token=t0ken-of-the-client': page('One'),
    })
    const first = await server(t)
    const urls = ['/p1?token=t0ken-of-the-client', '/p2', '/p3'].map((to) => site.url + to)
    const done = await startJob(first, '/v2/batch/scrape', { urls, headers: { 'x-key': 't0ken-2' } })
    const open = await startJob(first, '/v2/batch/scrape', { urls: [`${site.url}/p4`, `${site.url}/slow`] })
    await first.jobEnded(done)
    await until(async () => (await first.ask(open)).body.completed === 1)
    first.child.kill('SIGKILL')
    await first.ended

    const { ask, url, store } = await server(t, [], first.store)
    const { body } = await ask(`${done}?limit=2`)
    const rest = (await ask(body.next.replace(url, ''))).body
    assert.deepEqual(
      [body.status, body.total, pathsOf([...body.data, ...rest.data]), rest.next],
      ['completed', 3, ['/p1', '/p2', '/p3'], undefined],
    )
    const cut = (await ask(open)).body
    assert.deepEqual([cut.status, pathsOf(cut.data)], ['failed', ['/p4']])
    const files = fs.readdirSync(store.store).filter((name) => name.includes('sqlite'))
    assert.ok(!files.some((name) => fs.readFileSync(path.join(store.store, name)).includes('t0ken')))
  })

  test('open jobs are bounded, and a cancel frees a place', async (t) => {
    const [site, api] = [await serve(t, { '*': gated().route }), await server(t)]
    const jobs = []
    while (jobs.length < 64) jobs.push(await startJob(api, '/v2/crawl', { url: site.url }))
    const refused = await api.ask('/v2/crawl', { url: site.url })
    assert.deepEqual([refused.status, refused.headers['retry-after']], [429, '5'])
    assert.equal((await api.ask('/v2/crawl/active')).body.crawls.length, 64)
    for (const job of [jobs[0], jobs[63], jobs[0]])
      assert.equal((await api.ask(job, undefined, {}, 'DELETE')).body.status, 'cancelled')
    await until(async () => (await api.ask('/v2/crawl', { url: site.url })).status === 200)
    assert.equal((await api.ask(jobs[0])).body.status, 'cancelled')
    api.child.kill('SIGTERM')
    assert.equal((await api.ended).code, 0)
  })

  test('stored results are bounded, until they expire', async (t) => {
    const site = await serve(t, { '/': page('Long', [], `<p>${'A long page. '.repeat(20_000)}</p>`) })
    const api = await server(t, ['--allow-private', '--max-result-bytes', '200000', '--keep-results', '2'])
    const batch = { urls: [site.url] }
    const job = await startJob(api, '/v2/batch/scrape', batch)
    await until(async () => (await api.ask('/v2/batch/scrape', batch)).status === 429)
    await until(async () => (await api.ask(`${job}/errors`)).status === 404)
    await until(async () => (await api.ask('/v2/batch/scrape', batch)).status === 200)
  })

  test("a job's webhook is signed, in order, and tried again", async (t) => {
    const [site, hook] = [await smallSite(t, 1), await receiver(t, (number) => (number === 2 ? 503 : 200))]
    const api = await server(t, ['--allow-private', '--webhook-secret', 'shh'])
    const webhook = { url: hook.url, headers: { 'x-own': '1' }, metadata: { order: 'a' } }
    const { id } = (await api.ask('/v2/crawl', { url: site.url, webhook })).body
    await until(() => hook.calls.length === 5)
    const events = hook.calls.map(({ event }) => event)
    assert.deepEqual(
      events.map(({ type, data }) => `${type} ${pathsOf(data)}`),
      ['crawl.started ', 'crawl.page /', 'crawl.page /', 'crawl.page /p1', 'crawl.completed '],
    )
    assert.equal(new Set(events.map(({ webhookId }) => webhookId)).size, 4)
    for (const { headers, body, event } of hook.calls) {
      const signature = `sha256=${createHmac('sha256', 'shh').update(body).digest('hex')}`
      assert.deepEqual(
        [headers['x-firecrawl-signature'], headers['x-own'], event.id, event.metadata],
        [signature, '1', id, { order: 'a' }],
      )
    }
  })

  test('actions and screenshots use the browser, which keeps nothing for the next client', {
    skip,
  }, async (t) => {
    const content = `<input id="q"><p id="out"></p><script>out.textContent = 'Last: ' + localStorage.last
      q.onkeydown = () => { out.textContent += ', now: ' + (localStorage.last = q.value) }</script>`
    const [site, { ask }] = [await serve(t, { '/': page('Form', [], content) }), await server(t)]
    const actions = [
      { type: 'click', selector: '#q' },
      { type: 'write', text: 'tea' },
      { type: 'press', key: 'Enter' },
    ]
    const formats = ['markdown', { type: 'screenshot', viewport: { width: 400, height: 300 } }]
    const { data } = (await ask('/v2/scrape', { url: site.url, actions, formats, waitFor: 1 })).body
    const png = Buffer.from(data.screenshot.replace('data:image/png;base64,', ''), 'base64')
    assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [400, 300])
    assert.match(data.markdown, /Last: undefined, now: tea/)
    assert.match(
      (await ask('/v2/scrape', { url: site.url, waitFor: 1 })).body.data.markdown,
      /Last: undefined$/m,
    )
  })
})
