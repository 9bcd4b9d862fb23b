// Responses that curl and browsers read.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import fs from 'node:fs'
import http2 from 'node:http2'
import { test } from 'node:test'
import zlib from 'node:zlib'
import { extract } from 'cyte'
import { cyte } from './support/cli.mjs'
import { skipWithout } from './support/programs.mjs'
import { authority, programs } from './support/servers.mjs'
import { page, serve, typed } from './support/site.mjs'

const html = page('Whole', [], '<p>The first line of the page.</p><p>The last line of the page.</p>')
const members = html.split(/(?=<p>The last)/).map((part) => zlib.gzipSync(part))

async function readCoded(t, coding, body) {
  const site = await serve(t, { '/': { headers: { 'content-encoding': coding }, body } })
  return (await extract(site.url, { retries: 0 })).markdown
}

test('a coding is undone in any spelling, form or stack', async (t) => {
  for (const [coding, body] of [
    ['GZIP', zlib.gzipSync(html)],
    ['x-gzip', zlib.gzipSync(html)],
    ['gzip', Buffer.concat(members)],
    ['gzip', Buffer.concat([...members, Buffer.from('\r\n')])],
    ['Deflate', zlib.deflateRawSync(html)],
    ['gzip, br', zlib.brotliCompressSync(zlib.gzipSync(html))],
    [['identity', 'gzip'], zlib.gzipSync(html)],
    ['UTF-8', html],
  ]) {
    assert.match(await readCoded(t, coding, body), /first line.*last line/s, String(coding))
  }
})

test('a compressed body that is cut short is an error', async (t) => {
  const coded = {
    gzip: Buffer.concat(members),
    deflate: zlib.deflateRawSync(html),
    br: zlib.brotliCompressSync(html),
  }
  for (const [coding, body] of Object.entries(coded)) {
    for (const lost of [4, 20, members[1].length - 1]) {
      await assert.rejects(readCoded(t, coding, body.subarray(0, -lost)), { code: 'BAD_RESPONSE' }, coding)
    }
  }
})

test('hundreds of headers are read, and folded ones', async (t) => {
  const headers = Array.from({ length: 500 }, (_, n) => `X-Flag-${n}: 1\r\n`).join('')
  const head = `HTTP/1.1 200 OK\r\n${headers}Content-Type: text/html;\r\n charset=utf-8\r\nConnection: close`
  const site = await serve(t, { '/': ({ socket }) => void socket.end(`${head}\r\n\r\n${html}`) })
  assert.match((await cyte([site.url])).stdout, /last line/)
})

test('HTTP/2 headers may pass 16 KB', { skip: skipWithout({ openssl: programs.openssl }) }, async (t) => {
  const ca = authority(t)
  const issued = ca.issue('server')
  const [key, cert] = ['key', 'pem'].map((ending) => fs.readFileSync(`${issued}.${ending}`))
  const server = http2.createSecureServer({ key, cert }, (_, response) => {
    const policy = 'https://cdn.example '.repeat(2500).trim()
    response.writeHead(200, { 'content-type': 'text/html', 'content-security-policy': policy }).end(html)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => void server.close())
  const { stdout, stderr } = await cyte([`https://127.0.0.1:${server.address().port}`, '--ca-file', ca.file])
  assert.match(stdout, /last line/, stderr)
})

test('links in served Markdown become absolute, and nothing else changes', async (t) => {
  const text = (at) =>
    `# A\n\n[b](${at('b.md#c')}) ![i](${at('/i.png')}) [r] [x](HTTPS://A.test) \`[c](d)\`\n\n[r]: ${at('../r')}\n`
  const relative = text(String)
  const site = await serve(t, {
    '/docs/a': typed('text/markdown', relative),
    '/docs/a.md': typed('text/plain', relative),
    '/docs/a.txt': typed('text/plain', 'handlers[name](event)\n'),
  })
  const read = async (name) => (await extract(`${site.url}/docs/${name}`)).markdown
  const absolute = text((href) => new URL(href, `${site.url}/docs/`))
  assert.deepEqual(
    [await read('a'), await read('a.md'), await read('a.txt')],
    [absolute, absolute, 'handlers[name](event)\n'],
  )
})
