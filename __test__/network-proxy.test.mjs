// Proxies, against real tinyproxy.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import http from 'node:http'
import net from 'node:net'
import { describe, test } from 'node:test'
import { crawl, extract } from 'cyte'
import { app, skip as noBrowser } from './support/apps.mjs'
import { cyte } from './support/cli.mjs'
import { skipWithout } from './support/programs.mjs'
import { authority, nginx, programs, tinyproxy } from './support/servers.mjs'
import { deadAddress, page, serve } from './support/site.mjs'

/** A proxy that alone can reach site.invalid, by way of a second that plays the site. */
async function outerSite(t, routes = { '*': page('Outside') }, settings = '') {
  const site = await serve(t, routes)
  const proxy = await tinyproxy(t, `Upstream http 127.0.0.1:${site.port}\n${settings}`)
  return { site, proxy }
}

describe('proxies', { skip: skipWithout(programs), concurrency: 3 }, () => {
  test('each spelling of the proxy variables is honoured', async (t) => {
    const { proxy } = await outerSite(t)
    for (const env of [
      { HTTP_PROXY: proxy.url },
      { http_proxy: `${proxy.host}/` },
      { HTTP_PROXY: '', http_proxy: proxy.url },
      { ALL_PROXY: proxy.url },
      { HTTP_PROXY: proxy.url, NO_PROXY: 'other.invalid,ite.invalid' },
    ]) {
      assert.match((await cyte(['http://site.invalid'], { env })).stdout, /^# Outside/, JSON.stringify(env))
    }
    assert.deepEqual(proxy.requests(), Array(5).fill('GET http://site.invalid/'))
  })

  test('HTTPS_PROXY tunnels https, and is not used for http', async (t) => {
    const [site, ca] = [await serve(t, { '/': page('Tunnelled') }), authority(t)]
    const secure = await nginx(t, site, ca.issue('server', { hosts: 'DNS:site.invalid' }))
    // The upstream joins every tunnel to nginx, whatever name it asks for.
    const joiner = http.createServer().on('connect', (_, socket) => {
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n')
      socket.pipe(net.connect(secure.port, '127.0.0.1').on('error', () => {})).pipe(socket)
    })
    await once(joiner.listen(0, '127.0.0.1'), 'listening')
    t.after(() => joiner.close())
    const proxy = await tinyproxy(t, `Upstream http 127.0.0.1:${joiner.address().port}`)
    const env = { HTTPS_PROXY: proxy.url }
    assert.match((await cyte(['site.invalid', '--ca-file', ca.file], { env })).stdout, /^# Tunnelled/)
    assert.match((await cyte(['site.invalid'], { env })).stderr, /pass --ca-file/)
    assert.match((await cyte(['http://site.invalid'], { env })).stderr, /host was not found/)
    assert.deepEqual(proxy.requests(), Array(2).fill('CONNECT site.invalid:443'))
    assert.equal(site.requests[0].headers['x-protocol'], 'https HTTP/2.0')
  })

  test('NO_PROXY exempts a host, from --proxy too, and loopback needs no exemption', async (t) => {
    const [{ proxy }, local] = [await outerSite(t), await serve(t, { '/': page('Local') })]
    for (const NO_PROXY of ['*', 'a.invalid, site.invalid', '.invalid', '*.invalid', 'site.invalid:80']) {
      const { stderr } = await cyte(['http://site.invalid'], { env: { HTTP_PROXY: proxy.url, NO_PROXY } })
      assert.match(stderr, /host was not found/, NO_PROXY)
    }
    assert.match((await cyte([local.url], { env: { HTTP_PROXY: proxy.url } })).stdout, /^# Local/)
    const exempt = { env: { no_proxy: '127.0.0.0/8' } }
    assert.match((await cyte([local.url, '--proxy', proxy.url], exempt)).stdout, /^# Local/)
    assert.deepEqual(proxy.requests(), [])
  })

  test('--proxy wins over the variables, and one that cannot be read is not passed over', async (t) => {
    const { proxy } = await outerSite(t)
    const env = { HTTP_PROXY: 'ftp://me:hush@proxy.invalid' }
    assert.match((await cyte(['http://site.invalid', '--proxy', proxy.url], { env })).stdout, /^# Outside/)
    const { code, stderr } = await cyte(['http://site.invalid'], { env })
    assert.equal(code, 2)
    assert.match(stderr, /^(?!.*hush).*Invalid HTTP_PROXY/)
  })

  test('a login opens the proxy for http and for a tunnel, and goes no further', async (t) => {
    const [site, ca] = [await serve(t, { '/': page('Home') }), authority(t)]
    const secure = await nginx(t, site, ca.issue('server'))
    const proxy = await tinyproxy(t, 'BasicAuth me hush')
    const by = (login) => ({ proxy: `http://${login}${proxy.host}`, caFile: ca.file })
    for (const { url } of [site, secure]) {
      assert.equal((await extract(url, by('me:h%75sh@'))).title, 'Home')
      await assert.rejects(extract(url, by('')), { message: /proxy's user and password/ })
      await assert.rejects(extract(url, by('me:hushed@')), { message: /^(?!.*hush).*(proxy|401)/ })
    }
    assert.deepEqual(
      site.requests.map(({ headers }) => headers['proxy-authorization']),
      [undefined, undefined],
    )
  })

  test('a proxy that is down, or speaks no TLS, is blamed, and nothing goes round it', async (t) => {
    const [site, plain] = [await serve(t, { '/': page('Home') }), await serve(t)]
    for (const proxy of [await deadAddress(t), plain.url.replace('http', 'https')]) {
      for (const url of [site.url, `127.0.0.1:${site.port}`]) {
        const scheme = url === site.url ? 'http' : 'https'
        const message = new RegExp(`^Cannot fetch ${scheme}:.*the proxy ${new URL(proxy).host}`)
        await assert.rejects(extract(url, { proxy }), { message })
      }
    }
    assert.deepEqual(site.requests, [])
  })

  test('a crawl sends everything through the proxy', async (t) => {
    const { proxy } = await outerSite(t, {
      'http://site.invalid:80/': page('Home', ['/a']),
      'http://site.invalid:80/a': page('A'),
    })
    assert.equal((await crawl('http://site.invalid', { proxy: proxy.url })).pagesSucceeded, 2)
    for (const path of ['/robots.txt', '/sitemap.xml', '/', '/a']) {
      assert.ok(proxy.requests().includes(`GET http://site.invalid${path}`), path)
    }
  })

  test("a rendered page's requests go through the proxy", { skip: noBrowser }, async (t) => {
    const routes = {
      'http://site.invalid:80/': app(`show(await (await fetch('/data')).text())`),
      'http://site.invalid:80/data': '<p>Proxied data.</p>',
    }
    const { proxy } = await outerSite(t, routes)
    assert.match((await extract('http://site.invalid', { proxy: proxy.url })).markdown, /Proxied data/)
  })

  test('a SOCKS proxy gets the login, and the name to resolve', async (t) => {
    const site = await serve(t, { '/': page('By SOCKS') })
    const heard = []
    const socks = net.createServer(async (socket) => {
      for (const reply of [
        [5, 2],
        [1, 0],
        [5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
      ]) {
        heard.push(String((await once(socket, 'data'))[0]))
        socket.write(Buffer.from(reply))
      }
      socket.pipe(net.connect(site.port, '127.0.0.1')).pipe(socket)
    })
    await once(socks.listen(0, '127.0.0.1'), 'listening')
    t.after(() => socks.close())
    const proxy = `socks5h://me:p@ss@127.0.0.1:${socks.address().port}`
    assert.match((await cyte(['http://site.invalid', '--proxy', proxy])).stdout, /^# By SOCKS/)
    assert.match(heard.join(), /me.p@ss.*site\.invalid/s)
  })
})
