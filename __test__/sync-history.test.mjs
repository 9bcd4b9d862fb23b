// The store, through the commands: exports, diffs, pruning, and runs that are killed or overlap.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import test from 'node:test'
import { exportStream, pruneRuns, runs } from 'cyte'
import { cyte, jsonLines, start, until } from './support/cli.mjs'
import { page, serve, typed } from './support/site.mjs'
import { counts, manifest, source, tracker } from './support/sync.mjs'

const paragraphs = (name, length) =>
  Array.from(
    { length },
    (_, n) => `<p>Paragraph ${n} of ${name} says ${'one more thing and '.repeat(8)}ends.</p>`,
  )

async function tracked(t, routes) {
  const site = await serve(t, routes)
  const store = tracker(t)
  const given = manifest(source(site, Object.keys(routes)))
  const command = (...args) => cyte(args, { cwd: store.cwd })
  return { site, store, given, command, file: store.save(given), again: () => store.sync(given) }
}

test('sync, runs and export work from one process to the next', async (t) => {
  const { store, given, command, file } = await tracked(t, { '/a': page('A'), '/b': { status: 404 } })

  const first = await command('sync', file)
  const second = await cyte(['sync', '-', '--json'], {
    cwd: store.cwd,
    input: `\ufeff${JSON.stringify(given)}\r\n`,
  })

  const run = JSON.parse(second.stdout)
  assert.match(first.stdout, /^crawl_\w+ \(docs, revision 1\) completed with errors: 1 new, .* 1 error\n$/)
  assert.deepEqual([first.code, /\/b answered HTTP 404/.test(first.stderr)], [0, true])
  assert.deepEqual(JSON.parse((await command('runs', '--json')).stdout)[0], run)
  assert.match((await command('runs')).stdout, new RegExp(`^RUN .*\n${run.run_id} +docs .*\ncrawl_`))
  const exported = JSON.parse((await command('export', run.run_id)).stdout)
  assert.deepEqual(exported, await store.export())
  assert.deepEqual(jsonLines((await command('export', '--format', 'jsonl')).stdout), exported.records)
  assert.deepEqual(JSON.parse((await command('export', '--changed')).stdout), { run, records: [] })
  assert.equal(fs.readFileSync(path.join(store.store, '.gitignore'), 'utf8'), '*\n')
})

test('the commands say what is wrong', async (t) => {
  const { store, command, file } = await tracked(t, { '/a': { status: 404 } })
  fs.writeFileSync(path.join(store.cwd, 'broken.json'), '{"manifest_id": "docs"')
  const fails = async (args, code, message) => {
    const ended = await command(...args)
    assert.match(ended.stderr, message)
    assert.equal(ended.code, code, args.join(' '))
  }

  await fails(['export'], 1, /\.cyte holds no history/)
  await fails(['sync', 'missing.json'], 1, /Cannot read missing\.json: no such file/)
  await fails(['sync', 'broken.json'], 1, /it is not JSON or YAML: .* line 1/)
  await fails(['sync', file, '--select', '>>'], 2, /not a CSS selector/)
  await fails(['runs'], 0, /No runs yet/)
  await fails(['sync', file], 1, /HTTP 404/)
  await fails(['export', 'crawl_000000000000', '--json'], 1, /"code":"NOT_FOUND"/)
  await fails(['export', '--chunks', '--max-tokens', '0'], 2, /--max-tokens/)
  await fails(['runs', '--keep', '1'], 2, /needs --prune/)
})

test('editing one paragraph of a long page changes one chunk, or two', async (t) => {
  const text = paragraphs('the manual', 120)
  const { site, store, again } = await tracked(t, { '/a': page('A', [], text.join('')) })
  await again()
  const chunks = async (options) => (await store.export(null, { chunks: true, ...options })).chunks
  const before = await chunks()
  site.routes['/a'] = page('A', [], text.with(60, text[60].replace('ends', 'stops')).join(''))
  await again()

  const changes = await chunks({ changed: true })

  const [upserts, deletes] = ['upsert', 'delete'].map((op) => changes.filter((change) => change.op === op))
  assert.ok(before.length > 8 && upserts.length <= 2 && deletes.length <= 2)
  assert.ok(upserts.some((chunk) => chunk.text.includes('stops')))
  assert.ok(deletes.length > 0 && deletes.every(({ id }) => before.some((chunk) => chunk.id === id)))
  assert.ok((await chunks({ maxTokens: 100 })).length > 2 * before.length)
})

// Exports work out which chunks to delete by splitting the old text again. So a release that split
// a text in another way would leave users' indexes with chunks that nothing ever deletes.
test('a text has the same chunks in every release', async (t) => {
  const lines = (line) => Array.from({ length: 150 }, (_, n) => line(n)).join('\n')
  const markdown = [
    `# Manual\n\n${lines((n) => `Step ${n} drains the worker, and ${'then waits '.repeat(n % 7)}for it.\n`)}`,
    `## Code\n\n\`\`\`js\n${lines((n) => `const shard${n} = await lease(${n * 37})`)}\n\`\`\``,
    `## Table\n\n| Key | Limit |\n| --- | --- |\n${lines((n) => `| region-${n} | ${n * 11} ms |`)}`,
    `## 设置\n\n${lines((n) => `- 第${n}步：先设置环境变量，然后重新启动。`)}`,
  ].join('\n\n')
  const { store, again } = await tracked(t, { '/a': typed('text/markdown', markdown) })
  await again()

  const { chunks } = await store.export(null, { chunks: true })

  const ids = chunks.map(({ id, record_id }) => id.replace(record_id, ''))
  assert.deepEqual(
    [ids.length, createHash('sha256').update(ids.join()).digest('hex').slice(0, 16)],
    [28, '4885e995cb2af205'],
  )
})

test('since gives the net change over several runs, within one manifest', async (t) => {
  const { site, store, given, again } = await tracked(t, {
    '/a': page('A'),
    '/b': page('B'),
    '/c': page('C'),
  })
  const first = await again()
  Object.assign(site.routes, { '/a': page('A2'), '/b': page('B2'), '/c': { status: 404 } })
  await again()
  site.routes['/a'] = page('A')
  const last = await again()
  const other = await store.sync({ ...given, manifest_id: 'other' })

  assert.deepEqual(await store.deltas({ since: first.run_id }), { '/b': 'updated', '/c': 'deleted' })
  assert.deepEqual(await store.deltas({ since: last.run_id }), {})
  assert.deepEqual(await store.deltas({ manifestId: 'docs', changed: true }), { '/a': 'updated' })
  assert.deepEqual(await runs({ store: store.store, manifestId: 'other' }), [other])
  assert.deepEqual(
    (await store.export(first.run_id)).records.map((record) => record.title),
    ['A', 'B', 'C'],
  )
  await assert.rejects(store.export(null, { changed: true }), /--manifest-id: the store has several/)
  await assert.rejects(store.export(other.run_id, { since: first.run_id }), /Only runs of one manifest/)
  await assert.rejects(store.export(first.run_id, { since: last.run_id }), /--since: expected a run before/)
})

test('diff shows the lines that changed', async (t) => {
  const text = (word) => page('A', [], `<p>The first line stays.</p><p>A token lasts ${word} days.</p>`)
  const { site, command, again } = await tracked(t, { '/a': text('seven'), '/b': page('B'), '/c': page('C') })
  const first = await again()
  Object.assign(site.routes, { '/a': text('nine'), '/b': { status: 410 } })
  const { run_id } = await again()
  await again()

  const { stdout } = await command('diff', run_id)

  const hunk =
    '@@ -3,3 +3,3 @@\n The first line stays.\n \n-A token lasts seven days.\n+A token lasts nine days.\n'
  assert.equal(stdout, `updated ${site.url}/a  A\n${hunk}\ndeleted ${site.url}/b  B\n`)
  assert.match((await command('diff')).stderr, /^No changes in crawl_/)
  assert.equal(
    JSON.parse((await command('diff', '--since', first.run_id, '--json')).stdout).changes[0].diff,
    hunk,
  )
})

for (const [signal, code] of [
  ['SIGKILL', null],
  ['SIGINT', 130],
]) {
  test(`a run ended by ${signal} reads failed and leaves the last snapshot`, async (t) => {
    const { site, store, file, again } = await tracked(t, { '/a': page('A'), '/b': page('B') })
    const { records } = await store.export((await again()).run_id)
    Object.assign(site.routes, { '/a': page('A2'), '/b': () => {} })
    const doomed = start(['sync', file], { cwd: store.cwd })
    await until(() => site.hits('/b') === 2)
    const [running] = await runs({ store: store.store })
    assert.deepEqual([running.status, running.ended_at], ['running', null])
    await assert.rejects(store.export(running.run_id), { code: 'LOCKED' })
    assert.deepEqual((await store.export()).records, records)

    doomed.child.kill(signal)

    assert.equal((await doomed.ended).code, code)
    const { run, records: kept } = await store.export()
    assert.deepEqual([run.run_id, run.status, run.error.code], [running.run_id, 'failed', 'ABORTED'])
    assert.deepEqual(
      kept,
      records.map((record) => ({ ...record, run_id: run.run_id, delta_class: 'unchanged' })),
    )
    site.routes['/b'] = page('B')
    assert.deepEqual(counts(await again()), { updated: 1, unchanged: 1 })
  })
}

test('runs of one manifest take turns, across processes too', async (t) => {
  let release
  const gate = new Promise((resolve) => (release = resolve))
  const { site, store, file } = await tracked(t, { '/a': () => gate.then(() => page('A')) })
  const all = [1, 2, 3].map(() => start(['sync', file, '--json'], { cwd: store.cwd }))
  const waiting = () => all.filter(({ output }) => output.stderr.includes('Waiting for crawl_')).length
  await until(() => waiting() === 2 && site.hits('/a') > 0)
  assert.equal(site.hits('/a'), 1)

  release()
  await Promise.all(all.map(({ ended }) => ended))

  assert.deepEqual((await runs({ store: store.store })).map(counts), [
    { unchanged: 1 },
    { unchanged: 1 },
    { new: 1 },
  ])
})

test('unchanged content is stored once, and pruning frees what only old runs needed', async (t) => {
  const long = (name) => page('A', [], paragraphs(name, 3000).join(''))
  const { site, store, command, again } = await tracked(t, { '/a': long('version 0') })
  const size = () => fs.statSync(path.join(store.store, 'history.sqlite')).size
  const first = await again()
  const once = size()
  for (let n = 0; n < 3; n++) await again()
  assert.ok(size() < once * 1.1)
  for (let n = 1; n <= 5; n++) {
    site.routes['/a'] = long(`version ${n}`)
    await again()
  }
  const changes = await store.export(null, { changed: true, chunks: true })
  assert.deepEqual(await pruneRuns({ store: store.store }), { runs: 0, versions: 0 })

  const { stderr } = await command('runs', '--prune', '--keep', '1')

  assert.equal(stderr, 'Removed 8 runs and 4 old versions.\n')
  assert.ok(size() < once * 2.5)
  assert.deepEqual(await store.export(null, { changed: true, chunks: true }), changes)
  await assert.rejects(store.export(null, { since: first.run_id }), { code: 'NOT_FOUND', message: /pruned/ })
})

test('an export under way is not disturbed by later runs and pruning', async (t) => {
  const long =
    (version) =>
    ({ url }) =>
      page(url, [], paragraphs(version, 500).join(''))
  const routes = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`/${n}`, long('the old')]))
  const { store, again } = await tracked(t, routes)
  await again()
  const stream = exportStream(null, { store: store.store })
  await stream.next()
  for (const route in routes) routes[route] = long('the new')
  await again()
  await again()
  await pruneRuns({ store: store.store, keep: 1 })

  let old = 1
  for await (const { content } of stream) old += content.includes('of the old')

  assert.equal(old, 60)
})
