// What counts as a change, and what counts as proof that a page is gone.
import assert from 'node:assert/strict'
import test from 'node:test'
import { page, redirect, serve, tagged } from './support/site.mjs'
import { counts, manifest, source, tracker } from './support/sync.mjs'

/** A followed site of a home page, a hub and its leaf, and one more page, after its first run. */
async function followed(t) {
  const site = await serve(t, {
    '/d/': page('Home', ['hub', 'side']),
    '/d/hub': page('Hub', ['leaf']),
    '/d/leaf': page('Leaf'),
    '/d/side': page('Side'),
  })
  const store = tracker(t)
  const again = (options) => store.sync(manifest(source(site, ['/d/'], { follow: true })), options)
  await again()
  return { site, routes: site.routes, store, again }
}

test('the menu, footer and assets are no change; one word or link target is', async (t) => {
  const html = ({ chrome = 1, word = 'seven', target = '/a' }) => `<html><head><title>Limits</title>
    <link rel="stylesheet" href="/app.${chrome}.css"></head><body><nav><a href="/v${chrome}">Version ${chrome}</a></nav>
    <main><h1>Limits</h1><p>A token lasts ${word} days, as <a href="${target}">the policy</a> says.</p></main>
    <footer>Build ${chrome}</footer></body></html>`
  const site = await serve(t)
  const store = tracker(t)
  const syncWith = async (parts) => {
    site.routes['/'] = html(parts)
    return counts(await store.sync(manifest(source(site, ['/']))))
  }

  assert.deepEqual(await syncWith({}), { new: 1 })
  assert.deepEqual(await syncWith({ chrome: 2 }), { unchanged: 1 })
  assert.deepEqual(await syncWith({ word: 'nine' }), { updated: 1 })
  assert.deepEqual(await syncWith({ word: 'nine', target: '/b' }), { updated: 1 })
  assert.equal((await store.export()).records[0].cause, 'site')
})

test('404, 410 and leaving the manifest delete a record, which is exported once', async (t) => {
  const site = await serve(t, { '*': ({ url }) => page(url) })
  const store = tracker(t)
  await store.sync(manifest(source(site, ['/a', '/b', '/c', '/d'])))
  Object.assign(site.routes, { '/b': { status: 404 }, '/c': { status: 410 } })
  const shorter = manifest(source(site, ['/a', '/b', '/c']))

  const run = await store.sync(shorter)

  assert.deepEqual([run.status, counts(run)], ['completed', { deleted: 3, unchanged: 1 }])
  assert.deepEqual(await store.deltas(), {
    '/a': 'unchanged',
    '/b': 'deleted',
    '/c': 'deleted',
    '/d': 'deleted',
  })
  assert.deepEqual(counts(await store.sync(shorter)), { unchanged: 1, errors: 2 })
  assert.deepEqual(await store.deltas(), { '/a': 'unchanged' })
})

const challenge = `<html><head><title>Just a moment...</title></head><body>
  <div id="challenge-running">Checking your browser</div><script src="/cdn-cgi/challenge-platform/h/b"></script>`

for (const [outage, route] of Object.entries({
  'a 500': { status: 500 },
  'a 403': { status: 403 },
  'a timeout': () => {},
  'a dropped connection': (request) => void request.socket.destroy(),
  'an empty body': { body: '' },
  'a bot check': challenge,
  'a redirect to a login within the source': redirect('/a/login', 302),
  'a redirect out of the source': redirect('/login', 302),
})) {
  test(`${outage} keeps the last good record, with its old as_of`, async (t) => {
    const site = await serve(t, { '/a': page('A'), '/b': page('B'), '/a/login': page('Log in') })
    const store = tracker(t)
    const given = manifest(source(site, ['/a', '/b']))
    const [good] = (await store.export((await store.sync(given)).run_id)).records
    site.routes['/b'] = { status: 500 }
    site.routes['/a'] = route
    await store.sync(given, { timeout: 0.3 })
    site.routes['/b'] = page('B')

    const run = await store.sync(given, { timeout: outage === 'a timeout' ? 3 : 30 })

    const [kept, confirmed] = (await store.export()).records
    assert.deepEqual([run.status, run.counters.fetched], ['completed_with_errors', 1])
    assert.deepEqual(counts(run), { unchanged: 1, errors: 1 })
    assert.deepEqual(kept, { ...good, run_id: run.run_id, delta_class: 'unchanged' })
    assert.equal(confirmed.as_of, run.started_at)
  })
}

test('a page that nothing links to is kept fresh, until a complete fresh run drops it', async (t) => {
  const { routes, store, again } = await followed(t)
  Object.assign(routes, { '/d/hub': page('Hub'), '/d/leaf': page('Leaf, rewritten') })
  assert.deepEqual(counts(await again()), { unchanged: 3, updated: 1 })

  routes['/d/side'] = { status: 503 }
  assert.deepEqual(counts(await again({ fresh: true })), { unchanged: 3, errors: 1 })
  routes['/d/side'] = page('Side')
  const limited = await again({ fresh: true, maxPages: 2 })
  assert.deepEqual(counts(limited), { unchanged: 2 })
  assert.match(limited.notes[0], /limit of 2 pages/)
  routes['/sitemap.xml'] = { status: 500 }
  assert.deepEqual(counts(await again({ fresh: true })), { unchanged: 4 })
  delete routes['/sitemap.xml']
  assert.deepEqual(counts(await again({ fresh: true })), { unchanged: 3, deleted: 1 })
  assert.deepEqual(await store.deltas({ changed: true }), { '/d/leaf': 'deleted' })
})

test('pages behind a failed one are still checked', async (t) => {
  const { routes, again } = await followed(t)
  routes['/d/hub'] = { status: 500 }

  routes['/d/leaf'] = page('Leaf, rewritten')
  assert.deepEqual(counts(await again()), { updated: 1, unchanged: 2, errors: 1 })
  delete routes['/d/leaf']
  assert.deepEqual(counts(await again()), { deleted: 1, unchanged: 2, errors: 1 })
})

test('a seed that is gone takes no living page with it', async (t) => {
  const { routes, again } = await followed(t)
  delete routes['/d/']

  assert.deepEqual(counts(await again()), { deleted: 1, unchanged: 3 })
  assert.deepEqual(counts(await again()), { errors: 1, unchanged: 3 })
})

test('a site that is down, or that robots.txt now closes, loses nothing', async (t) => {
  const { site, routes, store, again } = await followed(t)

  routes['/robots.txt'] = {
    headers: { 'content-type': 'text/plain' },
    body: 'User-agent: *\nDisallow: /d/hub',
  }
  assert.deepEqual(counts(await again()), { unchanged: 3, errors: 1 })
  site.close()
  assert.deepEqual(counts(await again()), { errors: 1 })
  assert.deepEqual(Object.values(await store.deltas()), Array(4).fill('unchanged'))
})

test('a page that moves for good is deleted, and is new if it stays in the source', async (t) => {
  const { routes, store, again } = await followed(t)
  Object.assign(routes, {
    '/d/side': redirect('/d/aside'),
    '/d/aside': page('Side'),
    '/d/leaf': redirect('/blog'),
  })

  assert.equal((await again()).status, 'completed')
  assert.deepEqual(await store.deltas({ changed: true }), {
    '/d/aside': 'new',
    '/d/leaf': 'deleted',
    '/d/side': 'deleted',
  })
  routes['/d/side'] = { status: 500 }
  await again()
  assert.deepEqual(await store.deltas({ changed: true }), {})
})

test('a page in two sources is one record, which lasts as long as either has it', async (t) => {
  const site = await serve(t, { '/a': tagged(page('A')) })
  const store = tracker(t)
  const [first, second] = [0, 1].map((n) => source(site, ['/a'], { source_id: `s${n}`, priority_tier: n }))
  const owner = async () => (await store.export()).records.map((record) => [record.source_id, record.cause])

  assert.deepEqual(counts(await store.sync(manifest([second, first]))), { new: 1 })
  assert.deepEqual(await owner(), [['s0', undefined]])
  const run = await store.sync(manifest(second))
  assert.deepEqual([counts(run), run.reprocessed], [{ updated: 1 }, 1])
  assert.deepEqual(await owner(), [['s1', 'manifest']])
})

test('renaming a source or respelling an address during an outage deletes nothing', async (t) => {
  const site = await serve(t, { '/a': page('A') })
  const store = tracker(t)
  await store.sync(manifest(source(site, ['/a'])))
  const respelt = manifest(source(site, ['/a/'], { source_id: 'renamed' }))

  site.routes['/a'] = site.routes['/a/'] = { status: 502 }
  assert.deepEqual(counts(await store.sync(respelt)), { errors: 1 })
  site.routes['/a'] = site.routes['/a/'] = { status: 404 }
  assert.deepEqual(counts(await store.sync(respelt)), { deleted: 1 })
})

test('a change of extraction does not pass for a change of the site', async (t) => {
  const a = (word) =>
    tagged(page('A', [], `<p>The ${word} stays in every case.</p><p class="tip">A tip.</p>`))
  const b = (word) => tagged(page('B', [], `<p>The ${word} has no tip at all.</p>`))
  const site = await serve(t, { '/a': a('text'), '/b': b('text') })
  const store = tracker(t)
  const given = manifest(source(site, ['/a', '/b']))
  const causes = async () => (await store.export()).records.map((record) => record.cause)
  await store.sync(given)

  const run = await store.sync(given, { remove: '.tip' })

  assert.deepEqual([counts(run), run.reprocessed], [{ updated: 1, unchanged: 1 }, 1])
  assert.match(run.notes[0], /^1 of the updated records changed with cyte's extractor/)
  assert.deepEqual(await causes(), ['extractor', undefined])
  Object.assign(site.routes, { '/a': a('prose'), '/b': b('prose') })
  assert.equal((await store.sync(given, { remove: '.tip' })).reprocessed, 0)
  assert.deepEqual(await causes(), ['site', 'site'])
  await store.sync(given, { select: 'h1' })
  assert.deepEqual(await causes(), ['extractor', 'extractor'])
})

test('a page known only by a redirect outlasts that redirect, if it cannot be checked', async (t) => {
  const site = await serve(t, { '/old': redirect('/new'), '/new': page('New') })
  const store = tracker(t)
  await store.sync(manifest(source(site, ['/old', '/new'])))
  Object.assign(site.routes, { '/old': page('Old'), '/new': { status: 500 } })

  assert.deepEqual(counts(await store.sync(manifest(source(site, ['/old', '/new'])))), { new: 1, errors: 1 })
  assert.deepEqual(await store.deltas(), { '/new': 'unchanged', '/old': 'new' })
})

for (const [outage, route] of Object.entries({
  'a notice with status 200': page('Down for maintenance'),
  'a permanent redirect to a login': redirect('/d/login'),
})) {
  test(`${outage} on every page changes nothing, unless the run is fresh`, async (t) => {
    const { routes, store, again } = await followed(t)
    for (const path in routes) routes[path] = route
    routes['/d/login'] = page('Log in')

    for (const _ of [1, 2]) assert.deepEqual(counts(await again()), { errors: 4 })
    assert.deepEqual(
      (await store.export()).records.map(({ title }) => title),
      ['Home', 'Hub', 'Leaf', 'Side'],
    )
    assert.ok((await again({ fresh: true })).counters.deleted >= 3)
  })
}

test('a page that only a sitemap listed outlasts that sitemap', async (t) => {
  const { site, routes, again } = await followed(t)
  routes['/d/lone'] = page('Lone')
  routes['/sitemap.xml'] = { headers: { 'content-type': 'text/plain' }, body: `${site.url}/d/lone` }
  assert.deepEqual(counts(await again()), { new: 1, unchanged: 4 })

  for (const route of [{ status: 403 }, page('Oops')]) {
    routes['/sitemap.xml'] = route
    assert.deepEqual(counts(await again()), { unchanged: 5 })
  }
  assert.deepEqual(counts(await again({ fresh: true })), { unchanged: 4, deleted: 1 })
})

test("a new fingerprint in an image's name is no change", async (t) => {
  const { routes, again } = await followed(t)
  const withImage = (name) =>
    page('Side', [], `<p>The diagram shows it all.</p><img alt="Flow" src="/${name}.png">`)
  const syncWith = async (name) => {
    routes['/d/side'] = withImage(name)
    return (await again()).counters.updated
  }

  assert.deepEqual(
    [await syncWith('d.3f2a9c1b'), await syncWith('d.77ab01de'), await syncWith('e.77ab01de')],
    [1, 0, 1],
  )
})
