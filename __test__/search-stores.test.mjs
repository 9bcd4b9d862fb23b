// Search over what `okf` and `sync` leave.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { okf, search, sync } from 'cyte'
import { scratch } from './support/files.mjs'
import { manifestOf, serveManual } from './support/manual.mjs'
import { page, serve } from './support/site.mjs'

const finder = (site, folder) => async (query) =>
  (await search(query, { folder })).map(({ url }) => url.replace(site.url, ''))

test('a bundle is searched, with its cache or as git would give it', async (t) => {
  const [site, folder] = [await serveManual(t), scratch(t)]
  const find = finder(site, folder)
  await okf(site.url, { output: folder, delay: 0 })

  assert.deepEqual(await find('snapshot'), ['/long#undo'])
  fs.rmSync(path.join(folder, '.cache'), { recursive: true })
  assert.deepEqual(await find('snapshot'), ['/long#rolling-back'])
  assert.deepEqual(await find('acme'), ['/'])
})

test('a sync store is searched as of its last run', async (t) => {
  const [site, store] = [await serveManual(t), scratch(t)]
  const find = finder(site, store)
  const run = () => sync(manifestOf(site), { store })
  await run()
  assert.deepEqual(await find('hooks'), ['/commits#hooks'])

  site.routes['/commits'] = page('Commits', [], '<p>Signatures are checked now.</p>')
  site.routes['/zh'] = { status: 410 }
  site.routes['/long'] = { status: 403 }
  await run()

  const found = await Promise.all(['hooks', 'signature', '代理', 'snapshot'].map(find))
  assert.deepEqual(found, [[], ['/commits'], [], ['/long#undo']])
})

test("a hit takes no anchor from another section, but may take its parent's", async (t) => {
  const sections = `<h2 id="inst">Install</h2><p>Fetch the tarball.</p><h3>Linux</h3><p>Mind the kernel.</p>
    <h2>Usage</h2><p>Pull the lever.</p><h2 id="help">Help</h2><p id="ask">Ask around.</p>
    <h3>Forum</h3><p>Greet the moderators.</p>`
  const [site, folder] = [await serve(t, { '/': page('Tool', [], sections) }), scratch(t)]
  await okf(site.url, { output: folder, delay: 0 })

  const found = await Promise.all(['tarball', 'kernel', 'lever', 'moderators'].map(finder(site, folder)))
  assert.deepEqual(found, [['/#inst'], ['/#inst'], ['/'], ['/#help']])
})
