// What a sync fetches, and the records that it makes.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import test from 'node:test'
import { until } from './support/cli.mjs'
import { page, redirect, serve, tagged, typed } from './support/site.mjs'
import { asked, counts, manifest, source, tracker } from './support/sync.mjs'

const sha256 = (text) => createHash('sha256').update(text).digest('hex')

test('a run and its records have the documented shapes', async (t) => {
  const site = await serve(t, { '/spec/2025-06-18/server-tools/?utm_source=x': page('Tools') })
  const store = tracker(t)

  const run = await store.sync(manifest(source(site, ['/spec/2025-06-18/server-tools/?utm_source=x#top'])))
  const exported = await store.export(run.run_id)

  assert.match(run.run_id, /^crawl_[0-9a-f]{12}$/)
  assert.deepEqual([run.manifest_id, run.manifest_revision, run.status], ['docs', 1, 'completed'])
  assert.deepEqual(run.counters, { fetched: 1, new: 1, updated: 0, deleted: 0, unchanged: 0, errors: 0 })
  assert.ok(Date.parse(run.started_at) <= Date.parse(run.ended_at))
  const url = `${site.url}/spec/2025-06-18/server-tools`
  const content = '# Tools\n\nThis page is all about Tools, and nothing else.\n'
  const record = {
    record_id: `kr_${sha256(`docs:${url}`).slice(0, 12)}`,
    run_id: run.run_id,
    canonical_url: url,
    source_id: 'docs',
    title: 'Tools',
    content,
    section_path: 'Spec/2025-06-18/Server Tools',
    as_of: run.started_at,
    content_hash_sha256: sha256(content),
    delta_class: 'new',
  }
  assert.deepEqual(exported, { run, records: [record] })
})

test('a source fetches its seed and its prefixes, each once, and nothing else', async (t) => {
  const site = await serve(t, { '*': ({ url }) => page(url, ['/a/deeper', '/other']) })

  await tracker(t).sync(manifest(source(site, ['/', '/a', '/a/', '/b'])))

  assert.deepEqual(asked(site).sort(), ['/', '/a', '/b'])
})

test('follow crawls beneath the prefixes only, and a prefix need not be a page', async (t) => {
  const site = await serve(t, {
    '/': page('Home', ['/guides/a', '/blog/post', '/guides-old/a', '/guides/broken']),
    '/guides/a': page('A', ['b', '/api/', '/api/index.html']),
    '/guides/b': page('B'),
    '/guides/unlinked': page('Unlinked'),
    '/api/': page('API'),
    '/api/index.html': page('API'),
    '/private/': { status: 403 },
    '/sitemap.xml': () => typed('text/plain', `${site.url}/guides/unlinked\n${site.url}/blog/post`),
  })
  const given = manifest(source(site, ['/', '/guides/', '/api/', '/private/'], { follow: true }))
  const [store, without] = [tracker(t), tracker(t)]

  assert.deepEqual(counts(await store.sync(given)), { new: 5 })
  assert.deepEqual(counts(await without.sync(given, { sitemap: false })), { new: 4 })
  assert.deepEqual(Object.keys(await store.deltas()), [
    '/',
    '/api',
    '/guides/a',
    '/guides/b',
    '/guides/unlinked',
  ])
  assert.equal(site.hits('/blog/post') + site.hits('/guides-old/a'), 0)
})

test('markdown_native asks for Markdown, and reads HTML if that is all there is', async (t) => {
  const markdown = '# Native\n\nAs *written*.\n'
  const site = await serve(t, {
    '/both': ({ headers }) =>
      /^text\/markdown/.test(headers.accept) ? typed('text/markdown', markdown) : page('No'),
    '/html': page('Plain'),
  })
  const store = tracker(t)

  await store.sync(manifest(source(site, ['/both', '/html'], { extractor: 'markdown_native' })))

  const [both, html] = (await store.export()).records
  assert.deepEqual([both.title, both.content, html.title], ['Native', markdown, 'Plain'])
})

test('api_json ignores key order and spacing, but not values', async (t) => {
  const site = await serve(t)
  const store = tracker(t)
  const syncWith = async (body) => {
    site.routes['/v1/pets.json'] = typed('application/json', body)
    return counts(await store.sync(manifest(source(site, ['/v1/pets.json'], { extractor: 'api_json' }))))
  }

  assert.deepEqual(await syncWith('{"b":[1,2],"a":{"y":1,"x":2}}'), { new: 1 })
  assert.deepEqual(await syncWith('{ "a": {"x":2, "y":1},\n"b": [1, 2] }'), { unchanged: 1 })
  assert.deepEqual(await syncWith('{"a":{"x":2,"y":1},"b":[2,1]}'), { updated: 1 })
  assert.deepEqual(await syncWith('<html>Down for maintenance'), { errors: 1 })
  const [{ title, content }] = (await store.export()).records
  assert.deepEqual([title, JSON.parse(content)], ['Pets', { a: { x: 2, y: 1 }, b: [2, 1] }])
})

test('an unchanged page costs no body, still leads to its links, and fresh downloads it', async (t) => {
  const site = await serve(t, { '/d/': tagged(page('Home', ['a'])), '/d/a': tagged(page('A')) })
  const store = tracker(t, { sitemap: false })
  const conditional = async (follow, options) => {
    site.requests.length = 0
    const run = await store.sync(manifest(source(site, ['/d/'], { follow })), options)
    return [counts(run), site.requests.filter(({ headers }) => headers['if-none-match']).length]
  }

  assert.deepEqual(await conditional(false), [{ new: 1 }, 0])
  assert.deepEqual(await conditional(false), [{ unchanged: 1 }, 1])
  assert.deepEqual(await conditional(true), [{ new: 1, unchanged: 1 }, 0])
  assert.deepEqual(await conditional(true), [{ unchanged: 2 }, 2])
  assert.deepEqual(await conditional(true, { fresh: true }), [{ unchanged: 2 }, 0])
})

test("the lowest rate_limit_rps of a host's sources holds for it, as does a delay", async (t) => {
  const site = await serve(t, { '*': ({ url }) => page(url) })
  const timed = async (rate, options) => {
    const began = performance.now()
    const sources = [
      source(site, ['/a', '/b']),
      source(site, ['/c'], { source_id: 'slow', rate_limit_rps: rate }),
    ]
    await tracker(t).sync(manifest(sources), options)
    return performance.now() - began
  }

  assert.ok((await timed(5)) >= 600)
  assert.ok((await timed(1000, { delay: 150 })) >= 450)
})

test('tier 0 goes first, on one host and among several', async (t) => {
  const order = []
  const routes = { '/robots.txt': { status: 404 }, '*': ({ url }) => order.push(url) && page(url) }
  const [one, other] = [await serve(t, routes), await serve(t, routes)]
  const tier = (site, n) => source(site, [`/${n}`], { source_id: `tier-${n}`, priority_tier: n })

  await tracker(t).sync(manifest([tier(other, 2), tier(one, 1), tier(one, 0)]), { hostConcurrency: 1 })

  assert.deepEqual(order, ['/0', '/1', '/2'])
})

test('hosts are fetched side by side, and concurrency bounds the requests to each', async (t) => {
  let [open, most] = [0, 0]
  const held = async ({ url }) => {
    most = Math.max(most, ++open)
    await until(() => most >= 2)
    open--
    return page(url)
  }
  const routes = { '/robots.txt': { status: 404 }, '*': held }
  const sites = [await serve(t, routes), await serve(t, routes)]
  const sources = sites.map((site) => source(site, ['/a', '/b', '/c', '/d'], { source_id: site.url }))

  assert.deepEqual(counts(await tracker(t).sync(manifest(sources), { concurrency: 1 })), { new: 8 })
  assert.equal(most, 2)
})

test('robots.txt is obeyed, and a page that it forbids is an error', async (t) => {
  const robots = typed('text/plain', 'User-agent: *\nDisallow: /a')
  const site = await serve(t, { '/robots.txt': robots, '/a': page('A') })
  const given = manifest(source(site, ['/a']))

  assert.equal((await tracker(t).sync(given)).failures[0].code, 'ROBOTS_DISALLOWED')
  assert.deepEqual(counts(await tracker(t).sync(given, { respectRobots: false })), { new: 1 })
})

test('a redirect is followed within the source, and named when it leaves it', async (t) => {
  const other = await serve(t, { '/docs': page('Docs') })
  const site = await serve(t, {
    '/short': redirect(`${other.url}/docs`),
    '/out': redirect('/elsewhere?token=1'),
  })
  const store = tracker(t)
  const allowed_prefixes = [`${other.url}/docs`, `${site.url}/out`]

  const run = await store.sync(manifest(source(site, ['/short'], { allowed_prefixes })))

  assert.deepEqual(await store.deltas(), { '/docs': 'new' })
  assert.deepEqual(counts(run), { new: 1, errors: 1 })
  assert.match(
    run.failures[0].message,
    /\/out redirects to \S+\/elsewhere, outside its source's allowed_prefixes/,
  )
  assert.equal(site.hits('/elsewhere?token=1'), 0)
})

test('credentials go to the only origin of a manifest, or to those named, and are not stored', async (t) => {
  const [mine, other] = [await serve(t, { '/': page('Mine') }), await serve(t, { '/': page('Other') })]
  const store = tracker(t, { header: 'X-Key: hunter2', cookie: 'session=hunter2' })
  const both = manifest([source(mine, ['/']), source(other, ['/'], { source_id: 'other' })])
  const saw = (site) => JSON.stringify(site.requests.splice(0)).includes('hunter2')

  await store.sync(manifest(source(mine, ['/'])))
  assert.ok(saw(mine))
  await assert.rejects(store.sync(both), { code: 'INVALID_OPTION', message: /--credentials-for/ })
  await store.sync(both, { credentialsFor: mine.url })
  assert.deepEqual([saw(mine), saw(other)], [true, false])
  await store.sync(both, { credentialsFor: '*' })
  assert.deepEqual([saw(mine), saw(other)], [true, true])
  for (const file of fs.readdirSync(store.store).filter((name) => name.startsWith('history'))) {
    assert.ok(!fs.readFileSync(`${store.store}/${file}`).includes('hunter2'))
  }
})

test('a bad manifest is refused with its field and the reason, before a store is made', async (t) => {
  const store = tracker(t)
  const site = { url: 'http://127.0.0.1' }
  const withSource = (more) => manifest(source(site, ['/'], more))
  for (const [given, message] of [
    [[], /expected an object with manifest_id/],
    [{ ...withSource(), manifest_id: undefined }, /missing field `manifest_id`/],
    [{ ...withSource(), manifest_id: ' ' }, /manifest_id: expected one line/],
    [{ ...withSource(), manifest_id: 'docs ' }, /manifest_id: expected no spaces around it/],
    [{ ...withSource(), revision: 1.5 }, /revision: expected a whole number/],
    [manifest([]), /sources: expected at least one/],
    [manifest([source(site, ['/']), source(site, ['/b'])]), /sources\[1\]\.source_id: "docs" is an earlier/],
    [withSource({ seed_url: undefined }), /sources\[0\]: missing field `seed_url`/],
    [withSource({ seed_url: 'ftp://127.0.0.1/notes.txt' }), /sources\[0\]\.seed_url: expected a whole http/],
    [withSource({ seed_url: 'http://ann:secret@127.0.0.1/' }), /^(?!.*secret).*seed_url: .* no password/],
    [withSource({ allowed_prefixes: ['/guides'] }), /sources\[0\]\.allowed_prefixes\[0\]: expected/],
    [withSource({ extractor: 'pdf' }), /sources\[0\]\.extractor: .*`html_main`/],
    [withSource({ priority_tier: 3 }), /sources\[0\]\.priority_tier: expected 0, 1 or 2/],
    [withSource({ rate_limit_rps: 0 }), /sources\[0\]\.rate_limit_rps: expected/],
    [withSource({ follow: 'yes' }), /sources\[0\]\.follow: /],
  ]) {
    await assert.rejects(store.sync(given), { code: 'INVALID_MANIFEST', message })
  }
  assert.ok(!fs.existsSync(store.store))
})

test('a revision may be a string, unknown fields are noted, and an older revision is refused', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const store = tracker(t)
  const at = (revision) =>
    manifest(source(site, ['/'], { folow: true, rate_limit_rps: null }), { revision, owner: {} })

  const run = await store.sync(at('10'))

  assert.deepEqual([run.manifest_revision, run.notes], [10, ['Ignored in the manifest: folow, owner.']])
  await assert.rejects(store.sync(at(9)), {
    code: 'INVALID_MANIFEST',
    message: /revision: 9 is older than 10/,
  })
})
