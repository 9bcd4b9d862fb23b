// Whatever happens to a site and its runs, an index fed only by the change feed equals a full export.
import assert from 'node:assert/strict'
import test from 'node:test'
import { pruneRuns, runs } from 'cyte'
import { dice } from './support/dice.mjs'
import { page, redirect, serve, tagged } from './support/site.mjs'
import { manifest, rewriter, source, tracker } from './support/sync.mjs'

const SEEDS = [1, 2, 7, 30, 70]
const RUNS = 40
const NAMES = [...'abcdefghijkl']

/** A site whose pages share many paragraphs, so that chunk ids repeat within and across them. */
async function changingSite(t, { below, oneIn, pick }) {
  const block = () =>
    oneIn(4)
      ? `<h2>Part ${below(3)}</h2>`
      : `<p>Fact ${below(12)} is all about ${'queues and '.repeat(6)}more.</p>`
  const fresh = () => ({
    title: `Page ${below(3)}`,
    blocks: Array.from({ length: 8 }, block),
    links: [pick(NAMES)],
  })
  const pages = new Map(NAMES.map((name) => [name, fresh()]))
  const world = { outages: new Map(), hubLinks: NAMES.slice(0, 6), footer: 0, onRequest() {} }
  const site = await serve(t, {
    '*': (request) => {
      world.onRequest()
      const name = request.url.replace('/d/', '')
      const own = pages.get(name)
      if (world.outages.has(name)) return world.outages.get(name)
      if (name === '') return page('Hub', world.hubLinks)
      if (!own || own.movedTo) return own ? redirect(own.movedTo) : { status: 404 }
      const content = `${own.blocks.join('')}<p class="tip">A tip for ${own.title}.</p>`
      const html = `${page(own.title, own.links, content)}<footer>${world.footer}</footer>`
      return name < 'g' ? tagged(html)(request) : html
    },
  })
  const edits = [
    (own) => own.blocks.splice(below(8), 1, block()),
    (own) => own.blocks.splice(below(8), 0, block()),
    (own) => own.blocks.splice(below(8), 1),
    (own) => Object.assign(own, { title: `Page ${below(3)}` }),
    (own) => Object.assign(own, { links: [pick(NAMES), pick(NAMES)] }),
    (own, name) => Object.assign(own, { movedTo: pick(NAMES.filter((other) => other > name)) }),
    (_, name) => pages.delete(name),
    (_, name) => pages.set(name, fresh()),
    () => Object.assign(world, { hubLinks: NAMES.filter(() => oneIn(2)) }),
    () => world.footer++,
  ]
  function change() {
    for (const name of NAMES.filter(() => oneIn(3))) {
      if (pages.has(name)) pick(edits)(pages.get(name), name)
      else pages.set(name, fresh())
    }
    const down = oneIn(2) ? ['', ...NAMES].filter(() => oneIn(5)) : []
    const outage = () => pick([{ status: 500 }, { status: 403 }, { body: '' }, redirect('/login', 302)])
    world.outages = new Map(down.map((name) => [name, outage()]))
  }
  const isAlive = (name) => pages.has(name) && !pages.get(name).movedTo
  return Object.assign(world, { site, change, isAlive })
}

/** An index of records and one of chunks, as a user's program would keep them. */
function index() {
  const [records, chunks] = [new Map(), new Map()]
  return {
    held: { records, chunks },
    async feed(store, id, options) {
      for (const { run_id, as_of, cause, delta_class, ...record } of (await store.export(id, options))
        .records) {
        if (delta_class === 'deleted') records.delete(record.record_id)
        else records.set(record.record_id, record)
      }
      for (const chunk of (await store.export(id, { ...options, chunks: true, maxTokens: 60 })).chunks) {
        if (chunk.op === 'delete') assert.ok(chunks.delete(chunk.id), 'a delete names a chunk that is there')
        else {
          assert.notDeepEqual(chunk, chunks.get(chunk.id), 'nothing is embedded twice')
          chunks.set(chunk.id, chunk)
        }
      }
      return this
    },
  }
}

for (const seed of SEEDS) {
  test(`the feed keeps an index right, with seed ${seed}`, async (t) => {
    const { oneIn, pick, below } = dice(seed)
    const [world, model, store] = [await changingSite(t, dice(seed + 1000)), await rewriter(t), tracker(t)]
    const [eager, lazy] = [index(), index()]
    let [lazyMark, ids, remove, writer] = [undefined, ['followed', 'listed'], undefined, {}]
    const [seen, lastDead] = [new Set(), {}]
    let before = []

    for (let round = 0; round < RUNS; round++) {
      world.change()
      if (oneIn(8)) ids = ids.map((id) => `${id}+`)
      if (oneIn(8)) remove = remove ? undefined : '.tip'
      if (oneIn(6)) writer = pick([{}, model.options, { ...model.options, model: 'other' }])
      model.wording = pick(['only on', 'devoted to'])
      const listed = NAMES.filter(() => oneIn(5))
      const sources = [
        source(world.site, ['/d/'], { source_id: ids[0], follow: true }),
        source(
          world.site,
          ['a', ...listed].map((name) => `/d/${name}`),
          { source_id: ids[1], priority_tier: 2 },
        ),
      ]
      const stop = new AbortController()
      let requestsLeft = oneIn(8) ? 1 + below(12) : Number.NaN
      world.onRequest = () => --requestsLeft === 0 && stop.abort()
      const options = { ...writer, remove, sitemap: false, rewrite: oneIn(5), maxPages: oneIn(8) ? 3 : 0 }

      await store.sync(manifest(sources), { ...options, signal: stop.signal }).catch((error) => {
        assert.equal(error.code, 'ABORTED')
      })

      const [run] = await runs({ store: store.store })
      if (oneIn(4)) await pruneRuns({ store: store.store, keep: 5 })
      const full = (await index().feed(store, run.run_id)).held
      assert.deepEqual((await eager.feed(store, run.run_id, { changed: true })).held, full, `round ${round}`)
      if (round % 4 === 0) {
        assert.deepEqual(
          (await lazy.feed(store, run.run_id, { since: lazyMark })).held,
          full,
          `round ${round}`,
        )
        lazyMark = run.run_id
      }
      const changes = (await store.export(run.run_id, { changed: true })).records
      for (const name of ['new', 'updated', 'deleted']) {
        assert.equal(changes.filter((record) => record.delta_class === name).length, run.counters[name])
      }
      const isDisturbed = world.outages.has('') || run.notes.some((note) => note.includes('limit of 3'))
      for (const name of NAMES.filter((name) => !world.isAlive(name))) lastDead[name] = run.started_at
      for (const { record_id, canonical_url, as_of } of before) {
        const name = canonical_url.split('/d/')[1]
        const hasLived = as_of > (lastDead[name] ?? '')
        assert.ok(!hasLived || full.records.has(record_id), `round ${round} lost ${name}`)
      }
      before = (await store.export()).records.filter((record) => record.delta_class !== 'deleted')
      if (run.status === 'completed' && !isDisturbed)
        await assertAsNew(t, manifest(sources), remove, full, world)
      for (const kind of [run.status, ...changes.map((record) => record.cause ?? record.delta_class)])
        seen.add(kind)
    }

    for (const kind of ['completed', 'completed_with_errors', 'new', 'site', 'deleted'])
      assert.ok(seen.has(kind), kind)
  })
}

/** After a clean run, the store holds what one with no past would, and living pages that are unlinked. */
async function assertAsNew(t, given, remove, { records }, world) {
  world.onRequest = () => {}
  const blank = tracker(t)
  await blank.sync(given, { remove, sitemap: false })
  const held = new Map([...records.values()].map((record) => [record.canonical_url, record]))
  for (const { canonical_url, content_hash_sha256 } of (await blank.export()).records) {
    assert.equal(held.get(canonical_url)?.content_hash_sha256, content_hash_sha256, canonical_url)
    held.delete(canonical_url)
  }
  assert.deepEqual(
    [...held.keys()].filter((url) => !world.isAlive(url.split('/d/')[1])),
    [],
  )
}
