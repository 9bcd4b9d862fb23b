// A model writes three fields of changed pages, and has no say in what changed.
import assert from 'node:assert/strict'
import test from 'node:test'
import { page, serve, typed } from './support/site.mjs'
import { counts, manifest, rewriter, source, tracker } from './support/sync.mjs'

async function tracked(t, routes = { '/a': page('A'), '/b': page('B') }, more) {
  const [site, model, store] = [await serve(t, routes), await rewriter(t), tracker(t)]
  const given = manifest(source(site, Object.keys(routes), more))
  const records = async () => (await store.export()).records
  return { site, model, records, again: (options) => store.sync(given, options), given }
}

test('it writes title, content and section_path, and keeps code and links', async (t) => {
  const text = '<p>This is all about <a href="/keys">keys</a> and their use.</p><pre>rotate --all about</pre>'
  const { model, records, again, given } = await tracked(t, { '/a': page('A', [], text) })
  const plain = tracker(t)
  await plain.sync(given)
  const [local] = (await plain.export()).records

  const { run_id, started_at, notes } = await again(model.options)

  const content = local.content.replace('all about', 'only on')
  const written = { title: 'Dense', section_path: 'By/Model', content }
  assert.deepEqual(await records(), [{ ...local, ...written, run_id, as_of: started_at }])
  assert.match(notes[0], /^Calls to small: 1,/)
})

test('only changed pages go to it, so other wording or another model is no change', async (t) => {
  const { site, model, records, again } = await tracked(t)
  await again(model.options)
  model.wording = 'devoted to'
  site.routes['/b'] = page('B2')

  assert.deepEqual(counts(await again(model.options)), { updated: 1, unchanged: 1 })
  const run = await again({ ...model.options, model: 'large', fresh: true })

  assert.deepEqual([counts(run), model.calls()], [{ unchanged: 2 }, 3])
  assert.match(run.notes[0], /large did not write 2 of the unchanged records/)
  assert.deepEqual(
    (await records()).map(({ content }) => /only on|devoted to/.exec(content)[0]),
    ['only on', 'devoted to'],
  )
})

test('rewrite brings unchanged records to the model, or back, and says that the site is the same', async (t) => {
  const { model, records, again } = await tracked(t)
  const titles = async () => (await records()).map(({ title, cause }) => `${title} ${cause}`)
  await again()

  const run = await again({ ...model.options, rewrite: true })

  assert.deepEqual([counts(run), run.reprocessed], [{ updated: 2 }, 2])
  assert.deepEqual(await titles(), ['Dense model', 'Dense model'])
  assert.deepEqual(counts(await again({ ...model.options, rewrite: true })), { unchanged: 2 })
  const alike = { ...model.options, model: 'its twin' }
  assert.deepEqual(counts(await again({ ...alike, rewrite: true })), { unchanged: 2 })
  assert.deepEqual((await again(alike)).notes, [])
  await again({ rewrite: true })
  assert.deepEqual(await titles(), ['A model', 'B model'])
})

test("a page that it fails on keeps the page's own text, and a wrong key fails the run", async (t) => {
  const { site, model, records, again } = await tracked(t, { '/a': page('A') })

  model.status = 500
  const run = await again(model.options)
  assert.deepEqual([run.status, (await records())[0].title], ['completed', 'A'])
  assert.match(run.notes[0], /small gave nothing usable for 1 of the pages/)
  model.status = 401
  site.routes['/a'] = page('A2')
  await assert.rejects(again(model.options), { code: 'MODEL' })
  assert.equal((await records())[0].title, 'A')
})

test('JSON does not go to it', async (t) => {
  const routes = { '/a': typed('application/json', '{"text":"This is all about data."}') }
  const { model, again } = await tracked(t, routes, { extractor: 'api_json' })

  assert.deepEqual([counts(await again(model.options)), model.calls()], [{ new: 1 }, 0])
})

test("its title stands until the page's own changes", async (t) => {
  const { site, model, records, again } = await tracked(t, { '/a': page('A') })
  await again(model.options)
  model.title = 'Reworded'
  const titleAfter = async (html) => {
    site.routes['/a'] = html
    await again(model.options)
    return (await records())[0].title
  }

  assert.equal(await titleAfter(page('A', [], '<p>This one is all about an edit, and no more.</p>')), 'Dense')
  assert.equal(await titleAfter(page('A2')), 'Reworded')
})
