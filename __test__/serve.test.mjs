// The HTTP API, through the built command.
import assert from 'node:assert/strict'
import http from 'node:http'
import net from 'node:net'
import test from 'node:test'
import { runs } from 'cyte'
import { gated, server } from './support/api.mjs'
import { cyte, until } from './support/cli.mjs'
import { page, serve } from './support/site.mjs'
import { counts, manifest, source, tracker } from './support/sync.mjs'

test('the five routes work, and the history survives a restart', async (t) => {
  const site = await serve(t, { '/': page('Home'), '/guides/': page('Guides') })
  const given = manifest(source(site, ['', '/guides/'], { rate_limit_rps: 20 }), { revision: 7 })
  const first = await server(t)

  const created = await first.ask('/api/crawls', given)
  first.child.kill('SIGTERM')
  assert.equal((await first.ended).code, 0)
  const { ask, store } = await server(t, [], first.store)

  const { run_id } = created.body
  assert.deepEqual(
    [created.status, created.body.status, counts(created.body)],
    [200, 'completed', { new: 2 }],
  )
  assert.deepEqual((await ask(`/api/crawls/${run_id}`)).body, created.body)
  assert.deepEqual((await ask('/api/sources')).body, [given])
  assert.deepEqual((await ask('/api/exports/build', { run_id })).body, await store.export())
  assert.deepEqual((await ask('/healthz')).body, { ok: true, provider_mode: 'deterministic' })
  const feed = await ask('/api/exports/build', {
    run_id,
    changed: true,
    chunks: true,
    max_tokens: 8,
    format: 'jsonl',
  })
  assert.deepEqual(feed.body, (await store.export(null, { chunks: true, maxTokens: 8 })).chunks)
  assert.equal(feed.headers['transfer-encoding'], 'chunked')
  assert.deepEqual((await ask('/api/exports/build', { run_id, since: run_id })).body.records, [])
})

test('a request that cannot be carried out gets its status and the reason', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const { ask } = await server(t)
  const good = manifest(source(site, ['/']), { revision: 2 })
  await ask('/api/crawls', good)

  for (const [path, body, status, message] of [
    ['/api/crawls', manifest(source(site, ['/'], { priority_tier: 5 })), 422, /sources\[0\]\.priority_tier/],
    ['/api/crawls', { ...good, revision: 1 }, 422, /revision: 1 is older than 2/],
    ['/api/crawls', '{', 422, /not JSON/],
    ['/api/crawls?wait=perhaps', good, 422, /wait/],
    ['/api/crawls', ' '.repeat(20 << 20), 413, /larger than/],
    ['/api/crawls/crawl_000000000000', undefined, 404, /no run/],
    ['/api/crawls/%ff', undefined, 404, /no run/],
    ['/api/exports/build', { run_id: 'crawl_replace_me' }, 404, /no run/],
    ['/api/exports/build', {}, 422, /run_id/],
    ['/api/exports/build', { run_id: 'x', max_tokens: 0 }, 422, /max_tokens/],
    ['/elsewhere', undefined, 404, /openapi/],
  ]) {
    const answer = await ask(path, body)
    assert.match(answer.body.error.message, message)
    assert.equal(answer.status, status, path)
  }
})

test('wait=false answers at once, and max-runs bounds how many runs work', async (t) => {
  const gate = gated()
  const site = await serve(t, { '/a': gate.route, '/b': gate.route, '/c': gate.route })
  const { ask } = await server(t, ['--allow-private', '--max-runs', '2'])
  const post = (path) => ask('/api/crawls?wait=false', manifest(source(site, [path]), { manifest_id: path }))

  const accepted = [await post('/a'), await post('/b')]
  await until(() => site.hits('/a') + site.hits('/b') === 2)
  const { status, body, headers } = await post('/c')

  assert.deepEqual([status, body.status, body.ended_at], [202, 'running', null])
  assert.equal((await ask('/api/exports/build', { run_id: accepted[0].body.run_id })).status, 409)
  assert.equal(site.hits('/robots.txt'), 2)
  gate.release()
  await until(async () => (await ask(headers.location)).body.status === 'completed')
})

test('50 clients at once lose no run, and those of one manifest take turns', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const { ask, store } = await server(t)
  const client = async (_, n) => {
    const { body: run } = await ask(
      '/api/crawls',
      manifest(source(site, ['/']), { manifest_id: `m${n % 5}` }),
    )
    assert.equal((await ask('/api/exports/build', { run_id: run.run_id })).body.records.length, 1)
    return run
  }

  const answered = await Promise.all(Array.from({ length: 50 }, client))

  const byId = (a, b) => a.run_id.localeCompare(b.run_id)
  assert.deepEqual((await runs({ store: store.store })).sort(byId), answered.sort(byId))
  const total = (name) => answered.reduce((sum, run) => sum + run.counters[name], 0)
  assert.deepEqual([total('new'), total('unchanged')], [5, 45])
})

test('a web page cannot drive it', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const { ask, port } = await server(t)
  const post = async (headers) => (await ask('/api/crawls', manifest(source(site, ['/'])), headers)).status

  assert.equal(await post({ host: `rebound.example:${port}` }), 403)
  assert.equal(await post({ host: `localhost.example:${port}` }), 403)
  assert.equal(await post({ origin: 'https://page.example' }), 403)
  assert.equal(await post({ origin: 'http://127.0.0.1:3000' }), 403)
  assert.equal(await post({ origin: 'null' }), 403)
  assert.equal(await post({ 'content-type': 'text/plain; application/json' }), 415)
  assert.equal((await ask('/api/sources', undefined, { host: 'rebound.example' })).status, 403)
  assert.equal(site.requests.length, 0)
  assert.equal(
    await post({ host: `localhost:${port}`, 'content-type': 'Application/JSON; charset=utf-8' }),
    200,
  )
})

test('any host but loopback needs a token, and a token is then required', async (t) => {
  const refused = await cyte(['serve', '--host', '0.0.0.0', '--port', '0'], { cwd: tracker(t).cwd })
  const { ask } = await server(t, ['--token', 's3cret'])
  const status = async (authorization) =>
    (await ask('/api/sources', undefined, { host: 'cyte.example', authorization })).status

  assert.deepEqual([refused.code, /needs --token/.test(refused.stderr)], [2, true])
  assert.deepEqual(
    [await status(''), await status('Bearer s3cre'), await status('bearer s3cret')],
    [401, 401, 200],
  )
  assert.equal((await ask('/healthz')).status, 200)
})

test('private targets are refused unless they are allowed', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const { ask } = await server(t, [])

  const { status, body } = await ask('/api/crawls', manifest(source(site, ['/'])))

  assert.deepEqual([status, body.error.code, site.requests], [422, 'PRIVATE_ADDRESS', []])
  assert.match(body.error.message, /sources\[0\]\.seed_url.*--allow-private/)
})

test("the server's credentials go only to the origins that its operator named", async (t) => {
  const [named, other] = [await serve(t, { '/': page('Named') }), await serve(t, { '/': page('Other') })]
  const args = ['--allow-private', '--header', 'X-Key: hunter2']
  const refused = await cyte(['serve', '--port', '0', ...args], { cwd: tracker(t).cwd })
  const { ask } = await server(t, [...args, '--credentials-for', named.url])

  for (const site of [named, other]) await ask('/api/crawls', manifest(source(site, ['/'])))

  assert.deepEqual([refused.code, /--credentials-for/.test(refused.stderr)], [2, true])
  assert.deepEqual(
    [named, other].map((site) => site.requests.at(-1).headers['x-key']),
    ['hunter2', undefined],
  )
})

test('a run outlives a client that hangs up', async (t) => {
  const gate = gated()
  const site = await serve(t, { '/': gate.route })
  const { port, store } = await server(t)
  const headers = { 'content-type': 'application/json' }
  const request = http.request({ host: '127.0.0.1', port, path: '/api/crawls', method: 'POST', headers })
  request.on('error', () => {}).end(JSON.stringify(manifest(source(site, ['/']))))
  await until(() => site.hits('/') === 1)

  await new Promise((resolve) => request.destroy().on('close', resolve))
  gate.release()

  await until(async () => (await runs({ store: store.store }))[0].status === 'completed')
})

test('at shutdown a stuck run fails, its client is told, and a stalled client holds nothing up', async (t) => {
  const site = await serve(t, { '/': () => {} })
  const { ask, child, ended, port } = await server(t)
  const stalled = net.connect(port, '127.0.0.1').on('error', () => {})
  t.after(() => stalled.destroy())
  stalled.write(
    'POST /api/crawls HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{',
  )
  const answer = ask('/api/crawls', manifest(source(site, ['/'])))
  await until(() => site.hits('/') === 1)

  child.kill('SIGINT')

  assert.equal((await answer).body.status, 'failed')
  assert.equal((await ended).code, 130)
})

test('a port that is taken is named', async (t) => {
  const { port } = await serve(t)

  const { code, stderr } = await cyte(['serve', '--port', String(port)], { cwd: tracker(t).cwd })

  assert.deepEqual([code, stderr.includes(`Cannot listen on 127.0.0.1:${port}`)], [1, true])
})

test('the OpenAPI document has every route, and the fields of real answers', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const { ask } = await server(t)
  const { body: run } = await ask('/api/crawls', manifest(source(site, ['/'])))
  const [record] = (await ask('/api/exports/build', { run_id: run.run_id })).body.records

  const { body: document } = await ask('/openapi.json')

  const { schemas } = document.components
  const routes = ['/api/crawls', '/api/crawls/{run_id}', '/api/sources', '/api/exports/build', '/healthz']
  const jobs = ['/crawl', '/batch/scrape'].flatMap((job) => [job, `${job}/{id}`, `${job}/{id}/errors`])
  const scraping = ['/v1', '/v2'].flatMap((version) =>
    ['/scrape', '/map', '/crawl/active', ...jobs].map((route) => version + route),
  )
  assert.deepEqual(
    Object.keys(document.paths).sort(),
    [...routes, ...scraping, '/api/search', '/{url}', '/'].sort(),
  )
  assert.deepEqual([schemas.Run.required, schemas.KnowledgeRecord.required], [run, record].map(Object.keys))
  for (const [, name] of JSON.stringify(document).matchAll(/"\$ref":"(?:#\/components\/schemas\/)?(.+?)"/g)) {
    assert.ok(name in schemas, name)
  }
})
