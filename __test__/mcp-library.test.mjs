// The MCP server as an offline library: crawls in the background, stored pages, and forgetting.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { until } from './support/cli.mjs'
import { serveEmbeddings } from './support/embeddings.mjs'
import { serveManual } from './support/manual.mjs'
import { connect } from './support/mcp.mjs'
import { page, serve, typed } from './support/site.mjs'

const IMPATIENT = ['--allow-private', '--answer-within', '0.3']

/** The manual, whose last page does not answer until it is released. */
async function serveSlowManual(t) {
  const site = await serveManual(t)
  const [long, waiting] = [site.routes['/long'], []]
  site.routes['/long'] = () => new Promise((resolve) => waiting.push(resolve))
  const release = () => {
    site.routes['/long'] = long
    for (const resolve of waiting) resolve(long)
  }
  return Object.assign(site, { release })
}

test('a slow crawl carries on in the background, and is searchable meanwhile', async (t) => {
  const [site, { call }] = [await serveSlowManual(t), await connect(t, IMPATIENT)]

  assert.match(await call('crawl', { url: site.url }), /^Still crawling .* in the background/)
  await until(async () => /under way: 6 pages/.test(await call('sites', {})))
  assert.match(await call('search', { query: 'hooks' }), /commits#hooks.*more pages are to come/s)
  assert.match(await call('crawl', { url: site.url }), /^Still crawling/)
  site.release()

  await until(async () => !/under way/.test(await call('sites', {})))
  assert.match(await call('sites', {}), /^- http:\S+\/ \(7 pages, last downloaded 20.* \d+ minutes? ago\)$/)
  assert.match(await call('search', { query: 'snapshot' }), /long#undo/)
  assert.equal(site.hits('/'), 1)
})

test('forget removes one site whole, while the crawl of another goes on', async (t) => {
  const [slow, { call, home }] = [await serveSlowManual(t), await connect(t, [...IMPATIENT, '--data', '.'])]
  const other = await serve(t, { '/': page('Walruses', ['/gone']) })
  await call('crawl', { url: other.url })
  await until(async () => /Walruses/.test(await call('search', { query: 'walruses' })))
  await call('crawl', { url: slow.url })
  await until(() => slow.hits('/long') > 0)

  assert.match(await call('forget', { site: other.url }), /^Removed 1 page of/)
  assert.match(await call('search', { query: 'walruses' }), /^Nothing matches in the stored sites/)
  assert.match(await call('forget', { site: other.url }), /^Error: NOT_FOUND/)
  await until(async () => /under way: 6 pages/.test(await call('sites', {})))

  assert.match(await call('forget', { site: slow.url }), /^Removed 6 pages .*, and stopped its crawl/)
  assert.match(await call('sites', {}), /^No site is stored/)
  assert.deepEqual(fs.readdirSync(path.join(home, 'sites')), ['.cache'])
  slow.release()
  await call('crawl', { url: slow.url })
  await until(() => slow.hits('/') === 2)
})

test('a stored page is read offline, and stands in when the site is down but not when it is gone', async (t) => {
  const [site, { call }] = [await serveManual(t), await connect(t, ['--allow-private', '--retries', '0'])]
  await call('crawl', { url: site.url })
  const url = `${site.url}/long#undo`
  const section = /^Source: \S+#undo\n(\[.*\]\n)?\n## Rolling back\n\nRestore/
  assert.match(await call('extract', { url }), section)

  const requests = site.requests.length
  assert.match(await call('extract', { url, stored: true }), section)
  assert.match(await call('extract', { url: `${site.url}/new`, stored: true }), /^Error: NOT_FOUND/)
  assert.equal(site.requests.length, requests)

  site.routes['/long'] = { status: 404 }
  assert.match(await call('extract', { url }), /^Error: HTTP_STATUS: .*Pass stored/)
  site.routes['/long'] = { status: 503 }
  assert.match(await call('extract', { url }), /503.*stored copy, downloaded .* ago.*Restore/s)
  site.close()
  assert.match(await call('extract', { url }), /stored copy, downloaded .* ago.*Restore/s)
})

test('a site that does not answer in time gives its stored copy', async (t) => {
  const [site, { call }] = [await serve(t, { '/': page('Otters') }), await connect(t, IMPATIENT)]
  await call('crawl', { url: site.url })
  await until(async () => /\(1 page/.test(await call('sites', {})))
  site.routes['/'] = () => {}

  assert.match(await call('extract', { url: site.url }), /did not answer in time.*# Otters/s)
})

test('crawl takes globs and documents, keeps to its edition, and advises no flag', async (t) => {
  const editions = ['/en/v2/', '/en/v1/', '/fr/v2/']
  const pages = editions.flatMap((root) => [
    [root, page(`Manual at ${root}`, [...editions, `${root}a`, `${root}b`, `${root}c.csv`])],
    [
      `${root}a`,
      page(`Otters at ${root}`, [], `<p>Otters are <a href="${root}">described</a> in full here.</p>`),
    ],
    [`${root}b`, page(`Blog at ${root}`)],
    [`${root}c.csv`, typed('text/csv', 'animal,legs\nheron,2\n')],
  ])
  const [site, { call }] = [await serve(t, Object.fromEntries(pages)), await connect(t)]
  const url = `${site.url}/en/v2/`

  const shallow = await call('crawl', { url, depth: 0 })
  const answer = await call('crawl', { url, scope: 'host', exclude: ['**/b'], documents: true })

  assert.match(answer, /^Stored 3 pages.*\(version\).*\(language\)/s)
  assert.match(shallow, /Raise depth\./)
  assert.doesNotMatch(answer + shallow + (await call('crawl', { url, include: '[' })), /--\w/)
  assert.match(await call('search', { query: 'heron', site: url }), /c\.csv/)
  assert.match(await call('search', { query: 'otters', site: `${url}c.csv` }), /^Nothing matches in http/)
  assert.match(await call('search', { query: 'otters' }), /Otters are described in/)
  assert.match(await call('search', { query: 'otters', links: true }), /\[described\]\(http/)
})

test('search ranks by meaning when the server is started so, and by words when that fails', async (t) => {
  const [site, api] = [await serve(t, { '/': page('Kittens') }), await serveEmbeddings(t)]
  const { call } = await connect(t, ['--allow-private', '--embedding-url', api.base])
  await call('crawl', { url: site.url })

  assert.match(await call('search', { query: 'a feline' }), /^\[1\] Kittens/)
  api.close()
  assert.match(await call('search', { query: 'kittens' }), /^\[1\] Kittens.*by words alone/s)
})
