// TLS, private authorities and HTTP/2, against real nginx.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { describe, test } from 'node:test'
import { crawl, extract } from 'cyte'
import { app, skip as noBrowser, script } from './support/apps.mjs'
import { cyte } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { skipWithout } from './support/programs.mjs'
import { authority, nginx, programs } from './support/servers.mjs'
import { page, redirect, serve } from './support/site.mjs'

const skip = skipWithout({ openssl: programs.openssl, nginx: programs.nginx })

async function secureSite(t, routes = { '/': page('Secure') }, { certificate, ...options } = {}) {
  const [site, ca] = [await serve(t, routes), authority(t)]
  const issued = ca.issue('server', certificate)
  return { ...site, ...(await nginx(t, site, issued, options)), caFile: ca.file, issued }
}

const seen = (site, header) => [...new Set(site.requests.map(({ headers }) => headers[header]))]

describe('TLS', { skip, concurrency: 3 }, () => {
  test('a private authority is trusted by the job that names it, and no other', async (t) => {
    const { url, caFile } = await secureSite(t)
    assert.equal((await extract(url, { caFile })).title, 'Secure')
    await assert.rejects(extract(url), { code: 'TLS', message: /pass --ca-file/ })
    await assert.rejects(extract(url, { caFile: authority(t).file }), { code: 'TLS' })
  })

  test('an authority may come from a flag, a variable or an untidy bundle', async (t) => {
    const { url, caFile } = await secureSite(t)
    const [other, bundle] = [authority(t).file, path.join(scratch(t), 'bundle.crt')]
    const text = [other, caFile].map((file) => `${fs.readFileSync(file)}\n# The next one\n`).join('')
    fs.writeFileSync(bundle, `\ufeff${text.replaceAll('\n', '\r\n')}`)
    for (const [args, env] of [
      [['--ca-file', caFile, '--ca-file', other]],
      [['--ca-file', bundle]],
      [[], { CYTE_CA_FILE: caFile }],
      [[], { NODE_EXTRA_CA_CERTS: caFile }],
    ]) {
      assert.match((await cyte([url, ...args], { env })).stdout, /^# Secure/)
    }
  })

  test('a file that holds no authority is refused by name', async (t) => {
    const key = `${authority(t).issue('server')}.key`
    for (const caFile of [key, `${key}.missing`]) {
      const error = await extract('https://site.invalid', { caFile }).catch((error) => error)
      assert.equal(error.code, 'INVALID_OPTION')
      assert.ok(error.message.includes(caFile))
    }
  })

  for (const [what, certificate, message] of [
    ['has expired', { days: -1 }, /has expired/],
    ['is for another host', { hosts: 'DNS:other.invalid' }, /not valid for name/],
    ['signed itself as an authority', { isSelfSigned: true }, /CA:FALSE/],
  ]) {
    test(`a certificate that ${what} is named as the cause, and http is not tried`, async (t) => {
      const site = await secureSite(t, undefined, { certificate, http2: false })
      const caFile = certificate.isSelfSigned ? `${site.issued}.pem` : site.caFile
      for (const job of [extract, crawl]) {
        const error = await job(`127.0.0.1:${site.port}`, { caFile }).catch((error) => error)
        const { code, error: text = error.message } = error.pages?.[0] ?? error
        assert.equal(code, 'TLS')
        assert.match(text, message)
        assert.doesNotMatch(text, /If a private authority/)
      }
      assert.deepEqual(site.requests, [])
      assert.equal(
        (await extract(`http://127.0.0.1:${site.port}`)).title,
        'Secure',
        'http would have answered',
      )
    })
  }

  test('a bare domain does not fall back to http after an unknown authority or an error status', async (t) => {
    const site = await secureSite(t, { '/': { status: 404 } }, { http2: false })
    await assert.rejects(extract(`127.0.0.1:${site.port}`), { code: 'TLS' })
    await assert.rejects(extract(`127.0.0.1:${site.port}`, { caFile: site.caFile }), { status: 404 })
    assert.deepEqual(seen(site, 'x-protocol'), ['https HTTP/1.1'])
  })

  test('credentials follow an upgrade to https, and never a step down to http', async (t) => {
    const site = await secureSite(t, {}, { http2: false })
    const plain = `http://127.0.0.1:${site.port}`
    Object.assign(site.routes, {
      '/up': redirect(`${site.url}/end`),
      '/down': redirect(`${plain}/end`),
      '/end': page('End'),
    })
    const options = { caFile: site.caFile, header: 'X-Key: k', cookie: 'a=b' }
    await extract(`${plain}/up`, options)
    await extract(`${site.url}/down`, options)
    assert.deepEqual(
      site.requests.map(({ headers }) => [headers['x-key'], headers.cookie].join()),
      ['k,a=b', 'k,a=b', 'k,a=b', ','],
    )
  })

  const paths = Array.from({ length: 60 }, (_, n) => `/${n}`)
  const manyPages = { '/': page('Home', paths), ...Object.fromEntries(paths.map((at) => [at, page(at)])) }

  test('a crawl speaks HTTP/2 over one connection, with headers pasted from a browser', async (t) => {
    const site = await secureSite(t, manyPages)
    const header = ['Connection: keep-alive', 'Accept-Encoding: gzip, deflate, br, zstd', 'X-Key: k']
    const { pagesSucceeded } = await crawl(site.url, { caFile: site.caFile, delay: 0, header })
    assert.equal(pagesSucceeded, 61)
    assert.deepEqual(seen(site, 'x-protocol'), ['https HTTP/2.0'])
    assert.deepEqual(seen(site, 'x-key'), ['k'])
    assert.equal(seen(site, 'x-connection').length, 1)
  })

  test('no page is lost when the server keeps retiring its HTTP/2 connections', async (t) => {
    const site = await secureSite(t, manyPages, { settings: 'keepalive_requests 5;' })
    assert.equal((await crawl(site.url, { caFile: site.caFile, delay: 0 })).pagesSucceeded, 61)
    assert.ok(seen(site, 'x-connection').length > 10)
  })

  test("a rendered page's requests trust the same authority", { skip: noBrowser }, async (t) => {
    const { url, caFile } = await secureSite(t, {
      '/': app(`show('<p>' + word + ' ' + isSecureContext + '</p>')`, '<script src="/word.js"></script>'),
      '/word.js': script(`word = 'Loaded'`),
    })
    assert.match((await extract(url, { caFile })).markdown, /Loaded true/)
  })
})
