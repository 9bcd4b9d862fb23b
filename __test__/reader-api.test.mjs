// Jina Reader's route, the search route and the webhook of runs.
import assert from 'node:assert/strict'
import { createHmac } from 'node:crypto'
import { describe, test } from 'node:test'
import { chromium } from 'playwright-core'
import { receiver, server, smallSite } from './support/api.mjs'
import { chromium as executablePath, skip } from './support/apps.mjs'
import { cyte, until } from './support/cli.mjs'
import { page, serve } from './support/site.mjs'
import { manifest, source, tracker } from './support/sync.mjs'

describe('the routes for reading and searching', { concurrency: 3 }, () => {
  test('GET /<url> answers in each form, and honours its headers', async (t) => {
    const content =
      '<p>A cup of <a href="/tea">*tea*</a>.<img src="/cup.png" alt="cup"></p><p class="ad">Buy.</p>'
    const html = page('Tea', ['/a'], content)
    const [site, { ask }] = [await serve(t, { '/t?a=1&b=%2F': html }), await server(t)]
    const url = `${site.url}/t?a=1&b=%2F`
    const read = async (headers) => (await ask(`/${url}`, undefined, headers)).body

    const plain = await read()
    assert.ok(plain.startsWith(`Title: Tea\n\nURL Source: ${url}\n\nMarkdown Content:\n# Tea\n`))
    for (const path of [encodeURIComponent(url), url.replace('//', '/')])
      assert.equal((await ask(`/${path}`)).body, plain)
    assert.equal((await ask('/', { url })).body, plain)
    const { code, data } = await read({
      accept: 'application/json',
      'x-with-links-summary': 'true',
      'x-with-images-summary': 'true',
    })
    assert.deepEqual(
      [code, data.title, data.url, data.links['*tea*'], data.images],
      [200, 'Tea', url, `${site.url}/tea`, { 'Image 1': `${site.url}/cup.png` }],
    )
    assert.ok((await read({ 'x-with-links-summary': 'true' })).endsWith(`- [\\*tea\\*](${site.url}/tea)\n`))
    assert.equal(await read({ 'x-respond-with': 'html' }), html)
    assert.equal(await read({ 'x-return-format': 'text' }), '/a\nTea\nA cup of *tea*.\nBuy.')
    assert.match(await read({ accept: 'text/event-stream' }), /^event: data\ndata: \{"title":"Tea".*\n\n$/)
    assert.doesNotMatch(
      await read({ 'x-target-selector': 'p', 'x-remove-selector': '.ad', 'x-retain-images': 'none' }),
      /Buy|cup\.png/,
    )
    await read({ 'x-set-cookie': 'a=1; Domain=x.test; Path=/, b=2', 'x-no-cache': 'true' })
    assert.equal(site.requests.at(-1).headers.cookie, 'a=1; b=2')
    assert.equal((await read({ 'x-token-budget': '1' })).code, 409)
    assert.match((await read({ 'x-proxy-url': site.url })).message, /x-proxy-url/)
    assert.equal((await ask(`/${site.url}/gone`)).body.name, 'HTTP_STATUS')
    for (const path of ['/favicon.ico', `/${import.meta.url}`, `/${import.meta.filename}`, '/api/none'])
      assert.equal((await ask(path)).status, 404, path)
  })

  test('a web page cannot make the server fetch, though its user can', { skip }, async (t) => {
    const [target, api] = [await smallSite(t), await server(t)]
    const through = `${api.url}/${target.url}/p1`
    const site = await serve(t, {
      '/': `<meta name="referrer" content="no-referrer"><img src="${through}"><iframe src="${through}"></iframe>
        <script src="${through}"></script><a href="${through}">Go</a>`,
    })
    const browser = await chromium.launch({
      executablePath,
      args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    })
    t.after(() => browser.close())
    const tab = await browser.newPage()
    await tab.goto(site.url)
    const post = (url) => fetch(url, { method: 'POST', mode: 'no-cors', body: '{}' })
    await tab.evaluate(([through]) => fetch(through, { mode: 'no-cors' }).then(() => {}), [through])
    await tab.evaluate(post, `${api.url}/v2/scrape`)
    await Promise.all([tab.waitForURL(through), tab.click('a')])
    assert.deepEqual(target.requests, [])
    assert.match(await (await tab.goto(`${api.url}/${target.url}/p2`)).text(), /^Title: Page 2/)
  })

  test('a run is posted to the webhook, and can then be searched, in the store alone', async (t) => {
    const [site, hook] = [await smallSite(t), await receiver(t)]
    const { ask } = await server(t, ['--allow-private', '--webhook', hook.url])
    const run = (await ask('/api/crawls', manifest(source(site, ['/'], { follow: true })))).body
    await until(() => hook.calls.length > 0)
    assert.deepEqual(hook.calls[0].event, run)
    const hits = (await ask('/api/search', { query: 'page 3', limit: 1 })).body
    assert.deepEqual(
      hits.map(({ title }) => title),
      ['Page 3'],
    )
    assert.equal((await ask('/api/search', { query: 'page', site: `${site.url}/p3` })).body.length, 1)
    for (const body of [{ query: 'a', folder: '/' }, { query: 'a', limit: 1e6 }, {}])
      assert.equal((await ask('/api/search', body)).status, 422)
  })

  test('sync signs its webhook, tries it again, and reports a refusal without the path', async (t) => {
    const [site, hook] = [await smallSite(t), await receiver(t, (number) => [500, 200, 404][number - 1])]
    const { cwd } = tracker(t)
    const args = [
      'sync',
      `${site.url}/p1`,
      '--json',
      '--webhook',
      hook.url,
      '--webhook-secret',
      'shh',
      '--header',
      'x-key: 1',
    ]
    const { stdout } = await cyte(args, { cwd })
    const [first, { headers, body, event }] = hook.calls
    assert.deepEqual([first.body, event, headers['x-key']], [body, JSON.parse(stdout), undefined])
    assert.equal(
      headers['x-cyte-signature'],
      `sha256=${createHmac('sha256', 'shh').update(body).digest('hex')}`,
    )
    const { stderr } = await cyte(args, { cwd })
    assert.deepEqual(
      [hook.calls.length, /webhook.*404/.test(stderr), stderr.includes('secret-path')],
      [3, true, false],
    )
    assert.match(
      (await cyte(['serve', '--port', '0', '--webhook', hook.url], { cwd })).stderr,
      /webhook .* private address/,
    )
  })
})
