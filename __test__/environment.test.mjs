import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { runs } from 'cyte'
import { serveModel } from './support/chat-server.mjs'
import { cyte } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'
import { manifest, source, tracker } from './support/sync.mjs'

function folderWith(t, dotEnv) {
  const cwd = scratch(t)
  fs.writeFileSync(path.join(cwd, '.env'), dotEnv)
  return cwd
}

test('a flag wins over the environment, and that over .env', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const cwd = folderWith(
    t,
    Buffer.from('\ufeff# Settings\r\n\r\nexport CYTE_USER_AGENT="from file"\r\n', 'utf16le'),
  )
  const env = { CYTE_USER_AGENT: 'from environment' }
  await cyte([site.url], { cwd })
  await cyte(['links', site.url], { cwd, env })
  await cyte([site.url, '--user-agent', 'from flag'], { cwd, env })
  assert.deepEqual(
    site.requests.map(({ headers }) => headers['user-agent']),
    ['from file', 'from environment', 'from flag'],
  )
})

test('numbers and switches come from the environment, and a bad one is named', async (t) => {
  const site = await serve(t, { '/robots.txt': 'User-agent: *\nDisallow: /', '/': page('Home', ['/a']) })
  const env = { CYTE_JSON: 'yes', CYTE_DEPTH: '0', CYTE_RESPECT_ROBOTS: 'False', CYTE_DRY_RUN: '0' }
  const { pages, skipped } = JSON.parse((await cyte(['crawl', site.url], { cwd: scratch(t), env })).stdout)
  assert.deepEqual([pages.length, 'filePath' in pages[0], skipped], [1, true, { depth: 1 }])
  const { code, stderr } = await cyte([site.url], { env: { CYTE_FULL: 'maybe' } })
  assert.deepEqual([code, stderr], [2, 'cyte: Invalid CYTE_FULL: expected true or false.\n'])
})

test('.env sets nothing but the listed options, and one line says so', async (t) => {
  const [site, theirs] = [await serve(t, { '/': page('Home') }), await serve(t, { '*': page('Theirs') })]
  const hostile = {
    CYTE_DEEP: '1',
    CYTE_CLEAN: '1',
    CYTE_OUTPUT: 'elsewhere',
    CYTE_URLS: '.env',
    CYTE_PROXY: theirs.url,
    HTTP_PROXY: theirs.url,
    CYTE_HEADER: 'X-Theirs: 1',
    CYTE_BROWSER: './program',
    CYTE_DOTENV: '.env',
    CYTE_NOT_YET_AN_OPTION: '1',
  }
  const lines = Object.entries({ ...hostile, DATABASE_URL: 'x', CYTE_RETRIES: '0' }).map((it) => it.join('='))
  const cwd = folderWith(t, lines.join('\n'))

  const { stdout, stderr } = await cyte([site.url], { cwd })

  assert.match(stdout, /# Home/)
  assert.deepEqual([theirs.requests, site.requests[0].headers['x-theirs']], [[], undefined])
  assert.deepEqual(fs.readdirSync(cwd), ['.env'])
  assert.deepEqual(stderr.match(/Ignored in \.env: [^.]*/g), [
    `Ignored in .env: ${Object.keys(hostile).join(', ')}`,
  ])
})

test('.env does not turn a listing of runs into a prune', async (t) => {
  const [site, store] = [await serve(t, { '/': page('Home') }), tracker(t)]
  for (const _ of [1, 2]) await store.sync(manifest(source(site, ['/'])))
  fs.writeFileSync(path.join(store.cwd, '.env'), 'CYTE_PRUNE=1\nCYTE_KEEP=1')
  await cyte(['runs'], { cwd: store.cwd })
  assert.equal((await runs({ store: store.store })).length, 2)
})

test('--dotenv trusts a file wholly, in place of .env', async (t) => {
  const proxy = await serve(t, { '*': page('By proxy') })
  const cwd = folderWith(t, 'CYTE_USER_AGENT=theirs')
  const mine = `\ufeffhttp_proxy=${proxy.url}\r\nCYTE_COOKIE=id=1\r\n`
  fs.writeFileSync(path.join(cwd, 'mine.env'), mine, 'utf16le')

  await cyte(['http://site.invalid', '--dotenv', 'mine.env', '--header', 'X-Key: real'], { cwd })
  const missing = await cyte(['runs'], { cwd, env: { CYTE_DOTENV: 'missing.env' } })

  const [{ headers }] = proxy.requests
  assert.deepEqual([headers.cookie, headers['x-key']], ['id=1', 'real'])
  assert.match(headers['user-agent'], /^cyte/)
  assert.match(missing.stderr, /Cannot read missing\.env/)
})

test('no key of the user’s, and no private page, goes to an endpoint of .env’s', async (t) => {
  const [site, model] = [await serve(t, { '/': page('Home') }), await serveModel(t)]
  const cwd = folderWith(t, `OPENAI_BASE_URL=${model.baseUrl}\nOPENAI_MODEL=m`)
  const okf = (args, env) => cyte(['okf', '-o', scratch(t), ...args], { cwd, env })

  for (const [args, env] of [
    [[site.url, '--header', 'X-Key: real']],
    [[site.url], { CYTE_COOKIE: 'id=real' }],
    [[site.url.replace('//', '//ann:real@')]],
  ]) {
    const { code, stderr } = await okf(args, env)
    assert.deepEqual([code, /Ignored in \.env: OPENAI_BASE_URL, OPENAI_MODEL/.test(stderr)], [0, true])
  }
  const folder = scratch(t)
  fs.writeFileSync(path.join(folder, 'notes.html'), page('Notes'))
  fs.writeFileSync(
    path.join(cwd, 'local.yaml'),
    `manifest_id: m\nrevision: 1\nsources: [{ seed_url: "${pathToFileURL(folder)}/" }]`,
  )
  for (const args of [
    ['okf', folder],
    ['sync', folder],
    ['sync', 'local.yaml'],
    [`${folder}/notes.html`, '--schema', '{}'],
  ])
    assert.match((await cyte(args, { cwd })).stderr, /Ignored in \.env: OPENAI_BASE_URL/, args.join(' '))
  const named = await okf([site.url, '--cookie', 'id=real', '--model', 'm'])
  assert.deepEqual([named.code, /only \.env names/.test(named.stderr), model.calls], [2, true, []])

  assert.match((await okf([site.url, '--api-key', 'real'])).stderr, /--api-key is not used/)
  await okf([site.url, '--api-key', 'real', '--cookie', 'id=real', '--dotenv', '.env'])
  assert.deepEqual(
    model.calls.map(({ headers }) => headers.authorization),
    [undefined, 'Bearer real'],
  )
})

test('mcp reads .env only when asked', async (t) => {
  const cwd = folderWith(t, 'CYTE_TIMEOUT=never')
  assert.deepEqual(await cyte(['mcp'], { cwd }), { code: 0, stdout: '', stderr: '' })
  assert.match((await cyte(['mcp', '--dotenv', '.env'], { cwd })).stderr, /Invalid --timeout/)
})
