// Distillation, against a mock of the API.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { okf } from 'cyte'
import { checkBundle } from './support/bundle.mjs'
import { completion, labels, refusal, serveModel } from './support/chat-server.mjs'
import { cyte, start, until } from './support/cli.mjs'
import { readTree, scratch } from './support/files.mjs'
import { deadAddress, page, serve } from './support/site.mjs'

const article = (name, links = [], more = '') =>
  page(
    name,
    links,
    `<p>The story of ${name} is told here. See <a href="https://a.test/x_(y)">more</a>.</p><pre><code>run(  ${name} )</code></pre>
    <p>Subscribe to ${name}</p><table><tr><th>k</th><th>v</th></tr><tr><td>1</td><td>2</td></tr></table>${more}`,
  )

async function setUp(t, pages = 1, answer = undefined) {
  const routes = Array.from({ length: pages - 1 }, (_, n) => `/p${n}`)
  const others = Object.fromEntries(routes.map((route) => [route, article(route.slice(1))]))
  const site = await serve(t, { '/': article('Home', routes), ...others })
  const [model, output, cwd] = [await serveModel(t, answer), scratch(t), scratch(t)]
  const run = (options) =>
    okf(site.url, { output, delay: 0, provider: 'openai', ...model.options, ...options })
  const args = ['okf', site.url, '-o', output, '--delay', '0']
  return { site, model, output, cwd, run, args, home: () => checkBundle(output).concepts['home.md'] }
}

test('the model gives the labels and names the clutter, and the rest comes through exactly', async (t) => {
  const { model, output, run, home } = await setUp(t)
  await run({ llm: false })
  const local = home()
  assert.equal(model.calls.length, 0)

  const { usage, distilled } = await run()
  const { meta, body } = home()

  assert.deepEqual([meta.title, meta.description, meta.tags], ['On Home', 'The story of Home.', ['modelled']])
  assert.notEqual(body, local.body)
  assert.equal(body, local.body.replace('Subscribe to Home\n\n', ''))
  assert.deepEqual([distilled, usage.calls, usage.promptTokens, usage.completionTokens], [1, 1, 100, 10])
  assert.deepEqual(Object.keys(model.calls[0].body), ['model', 'messages', 'response_format'])
  assert.equal(model.calls[0].body.response_format.type, 'json_schema')
  const { manifest } = checkBundle(output)
  assert.deepEqual(
    [manifest.model, manifest.stats.distilled, manifest.concepts[0].distilled],
    ['mock', 1, true],
  )
})

test('a page is paid for once: after --fresh, in a fresh clone, and with no model named', async (t) => {
  const { site, model, output, run } = await setUp(t, 3)
  await run()
  const before = readTree(output)
  await run({ fresh: true })
  await run({ llm: false })
  assert.equal((await run({ fresh: true })).usage.cached, 3)
  const again = readTree(output)
  fs.rmSync(path.join(output, '.cache'), { recursive: true })
  await run()
  await run({ model: '' })
  assert.deepEqual(readTree(output), again)
  assert.equal(again['index.md'], before['index.md'])
  assert.equal(model.calls.length, 3)

  site.routes['/p0'] = article('Other')
  assert.equal((await run()).usage.calls, 1)
  assert.equal((await run({ model: 'another' })).usage.calls, 3)
})

test('a bad reply is discarded for the local extraction, and counted', async (t) => {
  const { model, run, home } = await setUp(t)
  await run({ llm: false })
  const local = home()
  const sound = labels({ title: 'Home', prompt: '' })
  const replies = [
    completion('Sure! Here it is.'),
    completion(''),
    completion(JSON.stringify(sound).slice(0, -9)),
    completion(sound, 'length'),
    completion({ ...sound, title: ' ' }),
    completion({ ...sound, title: 'Horse Racing' }),
    completion({ ...sound, description: 'Jockeys compete around famous tracks.' }),
    completion({ ...sound, tags: 'one' }),
    completion({ ...sound, drop: [1, 2] }),
    completion({ ...sound, drop: [3] }),
    completion({ ...sound, description: 'Order it at https://shop.test now.' }),
    completion({ ...sound, title: 'Home since 1999' }),
  ]
  for (const [n, reply] of replies.entries()) {
    model.answer = () => reply
    const { usage, distilled } = await run({ model: `mock-${n}` })
    assert.deepEqual([usage.discarded, distilled, home()], [1, 0, local], reply.body)
  }
  const calls = async () => (await run({ model: 'mock-9' })).usage.calls
  assert.deepEqual([await calls(), await calls()], [1, 0])
})

test('a failure keeps the earlier result, and the next run tries again', async (t) => {
  const { site, model, run, home } = await setUp(t)
  await run()
  site.routes['/'] = article('Home', [], '<p>A new last line.</p>')
  model.answer = () => refusal(500, 'Down')
  const { usage } = await run()

  assert.deepEqual([usage.failed, home().meta.title], [1, 'On Home'])
  assert.match(usage.problems[0], /HTTP 500 \(Down\)/)
  assert.ok(home().body.includes('A new last line.') && !home().body.includes('Subscribe'))
  model.answer = (call) => completion({ ...labels(call), title: 'Newer Home' })
  await run()
  assert.equal(home().meta.title, 'Newer Home')
})

test('a server that is down or silent costs a few calls, and the bundle is still written', async (t) => {
  const { model, run } = await setUp(t, 12, () => {})
  const silent = await run({ llmTimeout: 0.2 })
  assert.deepEqual([silent.created, silent.usage.failed], [12, 12])
  assert.ok(model.calls.length <= 5)
  assert.match(silent.usage.problems[0], /timed out after 0.2 s/)
  assert.match(
    (await run({ baseUrl: await deadAddress(t), maxPages: 1 })).usage.problems[0],
    /cannot be reached/,
  )
})

test('a long page goes in pieces', async (t) => {
  const { site, model, run, home } = await setUp(t)
  const lines = Array.from(
    { length: 150 },
    (_, n) => `<p>Fact number ${n} about the subject of this page.</p>`,
  )
  site.routes['/'] = article('Home', [], `${lines.join('')}<p>Subscribe at the very end</p>`)
  await run({ llmPieceTokens: 300 })

  // The pieces between the two have nothing that could be clutter, and need no call.
  assert.equal(model.calls.length, 2)
  assert.ok(model.calls.every(({ prompt }) => prompt.length < 1800))
  assert.ok(!home().body.includes('Subscribe'))
  assert.equal(home().body.match(/Fact number/g).length, 150)
})

test('calls run beside the crawl, within their bound', async (t) => {
  const { site, model, run } = await setUp(t, 12, async (call) => {
    if (call !== model.calls[0]) await until(() => model.mostOpen >= 3)
    await sleep(20)
    return completion(labels(call))
  })
  site.routes['/p10'] = () => until(() => model.calls.length > 0).then(() => article('last'))
  assert.equal((await run({ llmConcurrency: 3 })).distilled, 12)
  assert.equal(model.mostOpen, 3)
})

test('retry-after is obeyed', async (t) => {
  const { model, run } = await setUp(t, 2, (call) =>
    model.calls.length === 1 ? refusal(429, 'Slow down', { 'retry-after': '1' }) : completion(labels(call)),
  )
  assert.equal((await run()).distilled, 2)
  assert.ok(model.calls[1].at - model.calls[0].at >= 990)
})

test('the format steps down on a 400, once; a temperature and a cap go only when asked for', async (t) => {
  const { model, run } = await setUp(t, 3, (call) =>
    call.body.response_format
      ? refusal(400, 'Unsupported')
      : completion(`\`\`\`json\n${JSON.stringify(labels(call))}\n\`\`\``),
  )
  assert.equal((await run({ temperature: 0, llmMaxTokens: 99 })).distilled, 3)
  const formats = model.calls.map(({ body }) => body.response_format?.type)
  assert.deepEqual(formats, ['json_schema', 'json_object', undefined, undefined, undefined])
  assert.deepEqual([model.calls[0].body.temperature, model.calls[0].body.max_tokens], [0, 99])
})

test('a page that the server finds too long fails alone', async (t) => {
  const { model, run } = await setUp(t, 3, (call) =>
    call.title === model.calls[0].title
      ? refusal(400, 'The maximum context length is 9')
      : completion(labels(call)),
  )
  const { distilled, usage } = await run()
  assert.deepEqual([distilled, usage.failed], [2, 1])
  assert.equal(model.calls.at(-1).body.response_format.type, 'json_schema')
})

for (const [status, advice] of [
  [401, /--api-key/],
  [404, /--model/],
]) {
  test(`HTTP ${status} from the model is reported once, at once, without the key`, async (t) => {
    const { model, output, cwd, args } = await setUp(t, 20, () => refusal(status, 'No good: sk-secret'))
    const flags = ['--model', 'm', '--base-url', model.baseUrl, '--api-key', 'sk-secret']
    const { code, stderr } = await cyte([...args, ...flags], { cwd })

    assert.deepEqual([code, model.calls.length, stderr.trim().split('\n').length], [1, 1, 1])
    assert.match(stderr, advice)
    assert.ok(!stderr.includes('sk-secret'))
    assert.deepEqual(readTree(output), {})
  })
}

for (const signal of ['SIGKILL', 'SIGINT']) {
  test(`after ${signal} in distillation, no finished page is paid for again`, async (t) => {
    const { site, model, cwd, run, args } = await setUp(t, 12, (call) =>
      model.calls.length <= 6 ? completion(labels(call)) : undefined,
    )
    const { child, ended } = start([...args, '--model', 'mock', '--base-url', model.baseUrl], { cwd })
    // Four calls hang only once the six before them have been put away.
    await until(() => model.calls.length === 10)
    child.kill(signal)
    assert.equal((await ended).code, signal === 'SIGINT' ? 130 : null)
    const finished = model.calls.splice(0).slice(0, 6)

    model.answer = (call) => completion(labels(call))
    const { distilled, usage } = await run()
    assert.deepEqual([distilled, usage.calls, usage.cached, site.hits('/')], [12, 6, 6, 1])
    assert.ok(!model.calls.some(({ title }) => finished.some((call) => call.title === title)))
  })
}

test('Azure works in both its forms', async (t) => {
  const { model, cwd, args } = await setUp(t)
  const env = { CYTE_PROVIDER: 'azure', AZURE_OPENAI_ENDPOINT: `${model.url}/`, AZURE_OPENAI_API_KEY: 'k' }
  const dated = {
    ...env,
    AZURE_OPENAI_API_VERSION: '2025-04-01-preview',
    AZURE_OPENAI_EXTRACT_DEPLOYMENT: 'one',
  }
  const { stderr } = await cyte(args, { cwd, env: dated })
  await cyte([...args, '--model', 'two'], { cwd, env })
  await cyte([...args, '--model', 'three', '--api-version', '2024-10-21'], { cwd, env })

  assert.match(stderr, /Model one: 1 call with 100 tokens in and 10 tokens out\./)
  assert.deepEqual(
    model.calls.map(({ path, headers, body }) => [
      path,
      headers['api-key'],
      headers.authorization,
      body.model,
    ]),
    [
      ['/openai/deployments/one/chat/completions?api-version=2025-04-01-preview', 'k', undefined, 'one'],
      ['/openai/v1/chat/completions', 'k', undefined, 'two'],
      ['/openai/deployments/three/chat/completions?api-version=2024-10-21', 'k', undefined, 'three'],
    ],
  )
})

test('a key alone sends nothing, and a real key never goes where only .env says', async (t) => {
  const { model, output, cwd, args } = await setUp(t)
  const key = { OPENAI_API_KEY: 'real-key' }
  const named = { ...key, OPENAI_BASE_URL: model.baseUrl }
  await cyte(args, { cwd, env: named })
  assert.equal(model.calls.length, 0)

  let runs = 0
  async function sent(dotEnv, env, flags = []) {
    fs.writeFileSync(path.join(cwd, '.env'), `\ufeffOPENAI_MODEL=m${runs++}\r\n${dotEnv}\r\n`)
    await cyte([...args, ...flags], { cwd, env })
    assert.equal(model.calls.length, runs)
    const { headers } = model.calls.at(-1)
    assert.equal(headers.cookie, undefined)
    return headers.authorization ?? headers['api-key']
  }
  const where = `OPENAI_BASE_URL=${model.baseUrl}`
  assert.equal(await sent('', named, ['--cookie', 'site=only', '--model', 'mine']), 'Bearer real-key')
  assert.equal(await sent(where, key), undefined)
  assert.equal(await sent(`CYTE_BASE_URL=${model.baseUrl}`, { CYTE_API_KEY: 'real-key' }), undefined)
  assert.equal(await sent(`${where}\r\nOPENAI_API_KEY="file-key"`, key), 'Bearer file-key')
  assert.equal(
    await sent(`OPENAI_BASE_URL=${await deadAddress(t)}`, key, ['--base-url', model.baseUrl]),
    'Bearer real-key',
  )
  const azure = `CYTE_PROVIDER=azure\r\nCYTE_MODEL=d\r\nAZURE_OPENAI_ENDPOINT=${model.url}`
  assert.equal(await sent(azure, { AZURE_OPENAI_API_KEY: 'real-key' }), undefined)

  const stored = fs.readdirSync(output, { recursive: true }).map((file) => path.join(output, file))
  assert.ok(!stored.some((file) => fs.statSync(file).isFile() && fs.readFileSync(file).includes('real-key')))
})
