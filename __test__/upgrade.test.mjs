// What an earlier release stored opens whole. released/write.mjs made the stores.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { gunzipSync } from 'node:zlib'
import * as cyte from 'cyte'
import { at, MODEL, MODEL_ROUTE, PAGES, pastOf, routes, SITE } from './released/site.mjs'
import { checkBundle } from './support/bundle.mjs'
import { bin } from './support/cli.mjs'
import { readTree } from './support/files.mjs'
import { marked, threeJobs } from './support/jobs.mjs'
import { page, serve } from './support/site.mjs'
import { counts } from './support/sync.mjs'

const RELEASED = JSON.parse(gunzipSync(fs.readFileSync(new URL('released/0.1.0.json.gz', import.meta.url))))
/** Where the header of an SQLite file has its `user_version`. */
const VERSION_OFFSET = 60

async function released(t) {
  const proxy = await serve(t, routes())
  const jobs = threeJobs(t, SITE, { proxy: proxy.url })
  for (const [name, bytes] of Object.entries(RELEASED.files)) {
    fs.mkdirSync(path.dirname(path.join(jobs.cwd, name)), { recursive: true })
    fs.writeFileSync(path.join(jobs.cwd, name), bytes, 'base64')
  }
  const databases = {
    [jobs.tree]: path.join(jobs.tree, '.cache/state.sqlite'),
    [jobs.bundle]: path.join(jobs.bundle, '.cache/state.sqlite'),
    [jobs.store]: path.join(jobs.store, 'history.sqlite'),
  }
  async function assertPast() {
    const past = await pastOf(cyte, jobs.store, 3)
    // A chunk has since gained three fields.
    for (const chunk of past.flatMap(({ exports }) => exports.flatMap((it) => it.chunks ?? [])))
      for (const field of ['anchor', 'url', 'lang']) delete chunk[field]
    assert.deepEqual(past, RELEASED.past)
  }
  return { ...jobs, proxy, databases, assertPast }
}

test('runs, records and chunks are as they were, and search finds the sections', async (t) => {
  const jobs = await released(t)
  await jobs.assertPast()
  for (const folder in jobs.databases) {
    const [hit] = await cyte.search('quota4', { folder })
    assert.equal(hit.url, at('p4#s4'))
  }
})

test('the first runs change no page, and call no model', async (t) => {
  const jobs = await released(t)
  const pages = () => Object.entries(readTree(jobs.tree)).filter(([name]) => /\.(md|png)$/.test(name))
  const before = pages()

  await jobs.crawl({ downloadMedia: true })
  const { unchanged } = await jobs.okf(MODEL)
  const run = await jobs.sync()

  assert.deepEqual(pages(), before)
  assert.deepEqual([unchanged, jobs.proxy.hits(MODEL_ROUTE)], [6, 0])
  assert.deepEqual(counts(run), { unchanged: 6 })
  await jobs.assertHolds(PAGES)
  await jobs.assertPast()
})

test('a bundle moves to the new version of OKF in place, with or without its cache', async (t) => {
  for (const isClone of [false, true]) {
    const jobs = await released(t)
    if (isClone) fs.rmSync(path.join(jobs.bundle, '.cache'), { recursive: true })
    const before = readTree(jobs.bundle)
    assert.match(before['docs.md'], /"2020-03-03".*\]\(\/docs\/p0\.md#limits\)/s)

    const { updated, notes } = await jobs.okf(MODEL)

    const { files, concepts } = checkBundle(jobs.bundle)
    const migrated = (text) => text.replaceAll('](/', '](').replace('2020-03-03', '$&T00:00:00+00:00')
    assert.deepEqual([updated, notes, Object.keys(files)], [0, [], Object.keys(before)])
    for (const name of [...Object.keys(concepts), 'log.md']) {
      assert.equal(files[name], migrated(before[name]))
    }
    await jobs.okf(MODEL)
    assert.deepEqual(readTree(jobs.bundle), files)
  }
})

test('the first runs know an outage, and a removal', async (t) => {
  const jobs = await released(t)
  const notice = page('Wartung', [], marked('marknotice', 'Wir sind gleich zurück.'))
  Object.assign(jobs.proxy.routes, { [at('')]: notice, [at('p0')]: notice, [at('p3')]: { status: 503 } })
  jobs.proxy.routes[at('p4')] = { status: 410 }

  await jobs.run()

  const { '/docs/p4': _, ...rest } = PAGES
  await jobs.assertHolds(rest)
  await jobs.assertPast()
})

test('a migration that is cut off loses nothing', { skip: process.platform === 'win32' }, async (t) => {
  const jobs = await released(t)
  // A limit on a file's size ends the migration in the middle of its log. The unit is 512 bytes.
  const cutOff = (blocks, ...args) =>
    spawnSync('sh', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, bin, ...args])
  for (const blocks of [64, 72, 88]) {
    assert.equal(cutOff(blocks, 'sync', '--store', jobs.store, jobs.manifestFile).status, 1)
    assert.equal(cutOff(blocks, 'crawl', at(''), '-o', jobs.tree).status, 1)
  }
  for (const folder of [jobs.store, jobs.tree]) {
    assert.equal(fs.readFileSync(jobs.databases[folder]).readUInt32BE(VERSION_OFFSET), 1)
  }

  await jobs.assertPast()
  await jobs.run()
  await jobs.assertHolds(PAGES)
})

test('a store from a later release is refused, by search too, and left as it is', async (t) => {
  const jobs = await released(t)
  const attempts = [jobs.crawl, jobs.okf, jobs.sync]
  for (const [folder, file] of Object.entries(jobs.databases)) {
    const bytes = fs.readFileSync(file)
    bytes.writeUInt32BE(99, VERSION_OFFSET)
    fs.writeFileSync(file, bytes)

    await assert.rejects(attempts.shift()(), /newer cyte/)
    await assert.rejects(cyte.search('leases', { folder }), /newer cyte/)
    assert.deepEqual(fs.readFileSync(file), bytes)
  }
})
