// What a rendered page may request, and how.
import assert from 'node:assert/strict'
import dgram from 'node:dgram'
import { once } from 'node:events'
import net from 'node:net'
import { text } from 'node:stream/consumers'
import { describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { crawl, extract } from 'cyte'
import { app, script, skip } from './support/apps.mjs'
import { page, redirect, serve, typed } from './support/site.mjs'

describe("a rendered page's requests", { skip, concurrency: 3 }, () => {
  test('leave out images, fonts, media, frames and beacons', async (t) => {
    const head = `<link rel="icon" href="/icon.png"><link rel="stylesheet" href="/style.css">
      <link rel="prefetch" href="/next.js"><link rel="manifest" href="/manifest.json">`
    const source = `navigator.sendBeacon('/beacon', 'x'); new EventSource('/events')
      show('<p>With <img src="/photo.png" alt="a photo" onerror="this.remove()"> in it.</p><video src="/film.mp4" autoplay></video><iframe src="/frame"></iframe>')`
    const site = await serve(t, {
      '/': app(source, head),
      '/style.css': typed(
        'text/css',
        '@font-face { font-family: f; src: url(/f.woff2) } p { font-family: f }',
      ),
    })
    const { markdown } = await extract(site.url)
    assert.ok(markdown.includes(`![a photo](${site.url}/photo.png)`))
    assert.deepEqual(
      site.requests.map(({ path }) => path),
      ['/', '/style.css'],
    )
  })

  test('have no way out but through cyte', async (t) => {
    let contacts = 0
    const tcp = net.createServer((socket) => {
      contacts++
      socket.destroy()
    })
    const udp = dgram.createSocket('udp4', () => contacts++)
    await Promise.all([
      once(tcp.listen(0, '127.0.0.1'), 'listening'),
      once(udp.bind(0, '127.0.0.1'), 'listening'),
    ])
    t.after(() => [tcp.close(), udp.close()])
    const [host, stun] = [tcp, udp].map((server) => `127.0.0.1:${server.address().port}`)
    const source = `await Promise.allSettled([
        () => new Promise((resolve) => { new WebSocket('ws://${host}').onclose = resolve }),
        () => new Promise((resolve) => { new Worker('/socket.js').onmessage = resolve }),
        () => navigator.serviceWorker.register('/service.js'),
        () => new SharedWorker('/service.js'),
        () => new WebTransport('https://${stun}'),
        () => { const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:${stun}' }] }); peer.createDataChannel(''); return peer.setLocalDescription() },
        () => Object.assign(document.createElement('a'), { href: 'http://${host}/', target: '_blank' }).click(),
      ].map(async (attempt) => attempt()))
      await sleep(500); show('<p class="done">Tried them all.</p>')`
    const head = `<link rel="preconnect" href="http://${host}">
      <script type="speculationrules">{"prefetch": [{"urls": ["http://${host}/"]}]}</script>`
    const site = await serve(t, {
      '/': app(source, head),
      '/socket.js': script(`new WebSocket('ws://${host}').onclose = () => postMessage(1)`),
    })
    assert.match((await extract(site.url, { waitFor: '.done' })).markdown, /Tried them all/)
    assert.deepEqual([contacts, site.hits('/service.js')], [0, 0])
  })

  test("carry the user's credentials to the named origin only, and cyte's name everywhere", async (t) => {
    const cdn = await serve(t, { '*': script('') })
    const head = `<script src="${cdn.url}/direct.js"></script><script src="/moved.js"></script>`
    const site = await serve(t, {
      '/': {
        headers: { 'set-cookie': 'xsrf=7' },
        body: app(
          `show('<p>' + await (await fetch('/api', { method: 'POST', body: 'é ' + document.cookie })).text() + '</p>')`,
          head,
        ),
      },
      '/moved.js': redirect(`${cdn.url}/moved.js`),
      '/api': async (request) =>
        `Got ${await text(request)}, ${request.headers['x-key']}, ${request.headers.cookie}.`,
    })
    const { markdown } = await extract(site.url, {
      header: 'X-Key: k1',
      cookie: 'login=c1',
      userAgent: 'probe/1',
    })
    assert.match(markdown, /Got é xsrf=7, k1, xsrf=7; login=c1\./)
    assert.equal(cdn.requests.length, 2)
    assert.doesNotMatch(JSON.stringify(cdn.requests), /k1|c1/)
    for (const { headers } of [...site.requests, ...cdn.requests])
      assert.equal(headers['user-agent'], 'probe/1')
  })

  test("keep the browser's rules on reading another origin, through a redirect too", async (t) => {
    const allowing = { 'access-control-allow-origin': '*', 'access-control-allow-headers': 'x-ask' }
    const other = await serve(t, { '/open': { headers: allowing, body: 'shared' }, '/closed': 'secret' })
    const source = `const read = (url, headers) => fetch(url, { headers }).then((answer) => answer.text(), () => 'refused')
      show('<p>' + await Promise.all([read('${other.url}/open', { 'x-ask': 1 }), read('${other.url}/closed'), read('/hop')]) + '</p>')`
    const site = await serve(t, { '/': app(source), '/hop': redirect(`${other.url}/closed`) })
    assert.match((await extract(site.url)).markdown, /shared,refused,refused/)
  })

  test('let a module that was redirected import its neighbours', async (t) => {
    const site = await serve(t, {
      '/': app(`show('<p>' + (await import('/latest')).word + '</p>')`),
      '/latest': redirect('/v2/index.js', 302),
      '/v2/index.js': script(`export { word } from './word.js'`),
      '/v2/word.js': script(`export const word = 'Imported.'`),
    })
    assert.match((await extract(site.url)).markdown, /Imported\./)
  })

  test('keep the pace, whose waits do not count against the deadline', async (t) => {
    const source = `await Promise.all([...Array(12).keys()].map((n) => fetch('/data/' + n))); show('<p>All in.</p>')`
    const site = await serve(t, { '/': app(source), '*': 'ok' })
    const { pages } = await crawl(site.url, { delay: 500, timeout: 5, sitemap: false, respectRobots: false })
    assert.match(pages[0].markdown, /All in/)
    assert.ok(site.requests.at(-1).at - site.requests[0].at > 5500)
  })

  test('are at most six at a time', async (t) => {
    const open = { now: 0, most: 0 }
    const site = await serve(t, {
      '/': app(
        `await Promise.all([...Array(40).keys()].map((n) => fetch('/data/' + n))); show('<p>All in.</p>')`,
      ),
      '*': async () => {
        open.most = Math.max(open.most, ++open.now)
        await sleep(100)
        return String(open.now--)
      },
    })
    assert.match((await extract(site.url)).markdown, /All in/)
    assert.ok(open.most <= 6, `${open.most} were open`)
  })

  test('fetch a shared script once a job, unless it failed', async (t) => {
    const paths = ['/a', '/b', '/c', '/d', '/e']
    const shell = app(
      `show('<p>' + location.pathname + ' ' + window.word + '</p>')`,
      '<script src="/app.js"></script>',
    )
    const site = await serve(t, {
      '/': page('Home', paths),
      '/app.js': () => (site.hits('/app.js') === 1 ? { status: 500 } : script(`word = 'works'`)),
      ...Object.fromEntries(paths.map((path) => [path, shell])),
    })
    const { pages } = await crawl(site.url, { retries: 0 })
    assert.equal(pages.filter(({ markdown }) => markdown?.includes('works')).length, 4)
    assert.equal(pages.filter(({ code }) => code === 'HTTP_STATUS').length, 1)
    assert.equal(site.hits('/app.js'), 2)
  })
})
