import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { cyte, until } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { serveManual, steps } from './support/manual.mjs'
import { connect, LINES } from './support/mcp.mjs'
import { page, serve } from './support/site.mjs'

for (const [line, sdk] of Object.entries(LINES)) {
  test(`the ${line} client drives the tools`, async (t) => {
    const site = await serveManual(t)
    const { client, call, home } = await connect(t, ['--allow-private'], sdk)

    const { tools } = await client.listTools()
    assert.deepEqual(
      tools.map(({ name, inputSchema }) => `${name}(${inputSchema.required ?? ''})`),
      ['extract(url)', 'links(url)', 'crawl(url)', 'search(query)', 'sites()', 'forget(site)'],
    )
    assert.match(await call('extract', { url: `${site.url}/long`, section: '#undo' }), /\n## Rolling back\n/)
    assert.equal(
      await call('links', { url: site.url, match: 'COMMIT', type: 'internal' }),
      `/commits: ${site.url}/commits`,
    )
    assert.match(await call('search', { query: 'snapshot' }), /^Error: NOT_FOUND: .*Call crawl first/)
    assert.match(await call('crawl', { url: site.url }), /^Stored 7 pages/)
    assert.ok((await call('search', { query: 'snapshot' })).includes(`Source: ${site.url}/long#undo\n`))
    assert.match(await call('extract', { url: `${site.url}/none` }), /^Error: HTTP_STATUS: /)

    const written = fs.readdirSync(home, { recursive: true })
    assert.deepEqual(
      written.filter((file) => !file.startsWith(path.join('share', 'cyte'))),
      ['share'],
    )
  })

  test(`a crawl reports progress to the ${line} client, stops when cancelled, and resumes`, async (t) => {
    const site = await serveManual(t)
    const { call } = await connect(t, ['--allow-private'], sdk)
    const [long, stop, reports] = [site.routes['/long'], new AbortController(), []]
    let wasDropped = false
    site.routes['/long'] = (_, response) => {
      response.on('close', () => {
        wasDropped = true
      })
    }

    const crawl = call(
      'crawl',
      { url: site.url },
      { signal: stop.signal, onprogress: (report) => reports.push(report) },
    )
    await until(() => reports.length > 1 && site.hits('/long') > 0)
    stop.abort()
    await assert.rejects(crawl)
    await until(() => wasDropped)

    assert.ok(reports[1].progress > reports[0].progress)
    assert.match(reports.at(-1).message, /^Page \d+: http/)
    site.routes['/long'] = long
    assert.match(await call('crawl', { url: site.url }), /^Stored 7 pages/)
    assert.equal(site.hits('/'), 1)
  })
}

test('every answer is within 10,000 real tokens, and its offset leads to the rest', async (t) => {
  const paragraphs = Array.from({ length: 1500 }, (_, n) => `<p>Mark${n}: ${steps[n % steps.length]}</p>`)
  const menu = Array.from({ length: 1500 }, (_, n) => `/topics/${n}`)
  const site = await serve(t, { '/': page('Huge', menu, paragraphs.join('')) })
  const { call } = await connect(t)
  async function readAll(name, input) {
    const answers = []
    for (
      let offset = 0;
      !Number.isNaN(offset);
      offset = Number(answers.at(-1).match(/with offset (\d+).*\]$/)?.[1])
    ) {
      answers.push(await call(name, { ...input, offset }))
      assert.ok(countTokens(answers.at(-1)) <= 10_000, `${name} gave ${countTokens(answers.at(-1))}`)
    }
    assert.ok(answers.length > 1, name)
    return answers.join('\n')
  }

  assert.equal((await readAll('extract', { url: site.url })).match(/Mark\d+/g).length, 1500)
  assert.equal(new Set((await readAll('links', { url: site.url })).match(/\d\/topics\/\d+/g)).size, 1500)
  assert.match(await call('crawl', { url: site.url, maxPages: 3 }), /higher maxPages.*Pages that failed: 2/s)
  const marks = (await readAll('search', { query: 'replica', limit: 100 })).match(/Mark\d+/g)
  assert.deepEqual([marks.length, new Set(marks).size], [1500, 1500])
  assert.ok(countTokens(await call('extract', { url: site.url, maxTokens: 300 })) < 400)
})

test('private addresses and local files are refused, whatever the model passes', async (t) => {
  const site = await serveManual(t)
  const { call, home } = await connect(t, [])
  fs.writeFileSync(path.join(home, 'own.html'), page('Own'))

  for (const name of ['extract', 'links', 'crawl']) {
    assert.match(await call(name, { url: site.url }), /^Error: PRIVATE_ADDRESS: (?!.*--)/)
    assert.match(await call(name, { url: site.url, allowPrivate: true }), /^Error: /)
    for (const url of [path.join(home, 'own.html'), `file://${home}/own.html`]) {
      assert.match(await call(name, { url }), /^Error: INVALID_URL/)
    }
  }
  assert.deepEqual(site.requests, [])
})

test('crawls that start together share the data folder, and search can keep to one site', async (t) => {
  const sites = [await serve(t, { '/': page('River otters') }), await serve(t, { '/': page('Sea otters') })]
  const { call, home } = await connect(t, ['--allow-private', '--data', 'kept', '--user-agent', 'tester'])

  await Promise.all(sites.map(({ url }) => call('crawl', { url })))

  assert.equal((await call('search', { query: 'otters' })).match(/^Source/gm).length, 2)
  assert.doesNotMatch(await call('search', { query: 'otters', site: sites[1].url }), /River|^Error/)
  assert.match(await call('search', { query: 'otters', site: '..' }), /^Error: NOT_FOUND: .*choose from: 127/)
  assert.deepEqual(fs.readdirSync(home), ['kept'])
  assert.equal(sites[0].requests[0].headers['user-agent'], 'tester')
})

test('the server refuses a bad option at once, and ends with its input', async (t) => {
  const cwd = scratch(t)

  assert.equal((await cyte(['mcp', '--timeout', 'soon'], { cwd })).code, 2)
  assert.deepEqual(await cyte(['mcp'], { cwd }), { code: 0, stdout: '', stderr: '' })
})

test('--allow-private with ranges admits those, and no other private address', async (t) => {
  const site = await serve(t, { '/': page('Inside') })
  const read = async (...flags) =>
    (await connect(t, flags)).call('extract', { url: `http://localhost:${site.port}` })

  assert.match(await read('--allow-private', '198.18.0.0/15,127.0.0.2'), /^Error: .*private address/)
  assert.deepEqual(site.requests, [])
  assert.match(await read('--allow-private', '127.0.0.0/31', '--allow-private', 'fd00::/8'), /# Inside/)
  for (const command of ['mcp', 'serve']) {
    const { code, stderr } = await cyte([command], {
      cwd: scratch(t),
      env: { CYTE_ALLOW_PRIVATE: '10.0.0.0/33' },
    })
    assert.deepEqual([code, /Invalid --allow-private: expected addresses/.test(stderr)], [2, true], stderr)
  }
})
