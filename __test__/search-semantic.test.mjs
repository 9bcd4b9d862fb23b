// Search by meaning: the vectors' upkeep with a stand-in API, and the real model from a stand-in hub.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { cyte } from './support/cli.mjs'
import { modelFolder, serveEmbeddings, skipWithoutModel } from './support/embeddings.mjs'
import { scratch } from './support/files.mjs'
import { redirect, serve, typed } from './support/site.mjs'

const NOTES = {
  'pets.md': '# Pets\n\nA kitten sleeps all day.\n\n## Food\n\nFish, twice a day.\n',
  'travel.md': '# Travel\n\nThe automobile needs fuel.\n',
  'trees.md': '# rmtree\n\nRecursively removes a directory with all the files beneath it.\n',
  'contents.md': '# All\n\n- [Pets and their food](pets.md)\n- [Travel by road](travel.md)\n',
}

/** A folder of notes, a user with an empty cache, and a hub that no search should ask unbidden. */
async function setUp(t) {
  const [cwd, cache, hub] = [scratch(t), scratch(t), await serve(t)]
  const write = (name, text) => fs.writeFileSync(path.join(cwd, name), text)
  for (const entry of Object.entries(NOTES)) write(...entry)
  async function run(query, flags = [], env = {}) {
    const result = await cyte(['search', query, '.', '--json', ...flags], {
      cwd,
      env: { XDG_CACHE_HOME: cache, HF_ENDPOINT: hub.url, ...env },
    })
    return { ...result, first: result.code === 0 ? JSON.parse(result.stdout)[0]?.title : undefined }
  }
  return { cwd, cache, hub, write, run }
}

test('an endpoint is remembered, embeds only what changed, and is dropped with --no-semantic', async (t) => {
  const [{ run, write, hub }, api] = [await setUp(t), await serveEmbeddings(t)]
  const sent = () => api.texts.splice(0).sort()
  assert.equal((await run('feline')).first, undefined)

  const first = await run('feline', ['--embedding-url', api.base, '--embedding-model', 'm'])
  assert.equal(first.first, 'Pets')
  assert.match(first.stderr, /Embedding passages: 0 of 4/)
  assert.equal(sent().length, 5)

  write('pets.md', NOTES['pets.md'].replace('Fish', 'Not in a storm'))
  assert.equal((await run('weather')).first, 'Pets')
  assert.deepEqual(sent(), ['Pets > Food\nFood\nNot in a storm, twice a day.', 'weather'])

  assert.equal((await run('feline', ['--no-semantic'])).first, undefined)
  assert.equal((await run('feline')).first, undefined)
  assert.deepEqual([sent(), hub.requests], [[], []])
})

test("one model's vectors never answer for another, and are kept for its return", async (t) => {
  const [{ run }, api] = [await setUp(t), await serveEmbeddings(t)]
  async function textsSent(model) {
    assert.equal(
      (await run('vehicle', ['--embedding-url', api.base, '--embedding-model', model])).first,
      'Travel',
    )
    return api.texts.splice(0).length
  }

  assert.deepEqual([await textsSent('a'), await textsSent('b'), await textsSent('a')], [5, 5, 1])
  api.padding = 3
  assert.equal(await textsSent('a'), 5)
})

test('embedding resumes after a failure, and a remembered endpoint that is down leaves words', async (t) => {
  const [{ run, write }, api] = [await setUp(t), await serveEmbeddings(t)]
  write('long.md', Array.from({ length: 300 }, (_, n) => `## Part ${n}\n\nText ${n}.\n\n`).join(''))
  const refusal = { status: 401, body: JSON.stringify({ error: { message: 'Bad key sk-mine' } }) }
  api.fail = () => api.texts.length > 128 && refusal

  const failed = await run('feline', ['--embedding-url', api.base, '--embedding-key', 'sk-mine'])
  assert.match(failed.stderr, /HTTP 401 \(Bad key \[key\]\)\. Check --embedding-key/)
  assert.deepEqual([failed.code, api.requests[0].headers.authorization], [1, 'Bearer sk-mine'])

  api.fail = undefined
  assert.equal((await run('feline', [], { OPENAI_API_KEY: 'sk-openai' })).first, 'Pets')
  assert.equal(api.texts.length, 304 + 2)
  assert.equal(api.requests.at(-1).headers.authorization, undefined)

  api.close()
  const { first, stderr } = await run('kitten')
  assert.deepEqual([first, /Searched by words alone/.test(stderr)], ['Pets', true])
})

test('neither a copied folder nor ./.env can send a query anywhere, or start a download', async (t) => {
  const [theirs, mine, api] = [await setUp(t), await setUp(t), await serveEmbeddings(t)]
  await theirs.run('feline', ['--embedding-url', api.base])
  api.requests.length = 0
  const variables = [`CYTE_EMBEDDING_URL=${api.base}`, 'CYTE_SEMANTIC=1', `HF_ENDPOINT=${api.url}`]
  mine.write('.env', [...variables, 'CYTE_EMBEDDING_MODEL=a/b'].join('\n'))
  fs.cpSync(theirs.cwd, mine.cwd, { recursive: true })

  for (const cache of [mine.cache, theirs.cache]) {
    const { first, stderr } = await mine.run('kitten', [], { XDG_CACHE_HOME: cache })
    assert.deepEqual([first, /chosen elsewhere/.test(stderr)], ['Pets', true], stderr)
  }
  assert.deepEqual([api.requests, mine.hub.requests], [[], []])
})

test('a wrong checksum, a missing model and a bad option are named, and nothing is kept', async (t) => {
  const { run, hub, cache, cwd } = await setUp(t)
  assert.match((await run('a', ['--embedding-model', 'no/such'])).stderr, /model no\/such .* was not found/)
  hub.routes['*'] = 'something else'
  assert.match((await run('a', ['--semantic'])).stderr, /tokenizer\.json has the wrong checksum/)
  assert.match((await run('a', ['--embedding-model', cwd])).stderr, /has no model\.onnx/)
  assert.equal((await run('a', ['--embedding-model', '../no/such'])).code, 2)
  assert.equal((await run('a', ['--embedding-url', 'localhost'])).code, 2)

  assert.ok(!fs.readdirSync(path.join(cache, 'cyte', 'models')).some((name) => name.includes('--')))
  assert.equal((await run('kitten')).stderr, '')
})

test('the real model comes once, through the proxy, and finds what words cannot', {
  skip: skipWithoutModel(),
}, async (t) => {
  const { run, hub } = await setUp(t)
  hub.routes['*'] = ({ url }) => {
    const [, place, file] = /^http:\/\/(hub|files)\.test\/(?:.*resolve\/\w+\/)?(.*)/.exec(url)
    if (place === 'hub') return redirect(`http://files.test/${file}`, 302)
    return typed('application/octet-stream', fs.readFileSync(path.join(modelFolder, file)))
  }
  const question = 'wipe a folder and everything in it'
  assert.equal((await run(question)).first, undefined)

  const { first, stderr } = await run(question, ['--semantic'], {
    HF_ENDPOINT: 'http://hub.test',
    HTTP_PROXY: hub.url,
  })
  assert.equal(first, 'rmtree')
  assert.match(stderr, /Downloading Xenova\/all-MiniLM-L6-v2.*Embedding passages/s)

  const later = await run('a young cat')
  assert.deepEqual([later.first, later.stderr, hub.requests.length], ['Pets', '', 4])
  const fromFolder = await run('petrol for a car', ['--embedding-model', modelFolder])
  assert.deepEqual([fromFolder.first, fromFolder.stderr], ['Travel', ''])
})
