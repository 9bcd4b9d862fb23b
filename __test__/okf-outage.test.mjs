// A bundle whose site gives one page in the place of others, or none.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { okf, search } from 'cyte'
import { checkBundle } from './support/bundle.mjs'
import { readTree, scratch } from './support/files.mjs'
import { page, redirect, serve } from './support/site.mjs'

const NAMES = ['apples', 'bananas', 'cherries', 'dates', 'elders', 'figs', 'grapes']
const ROUTES = NAMES.map((name) => `/docs/${name}`)

async function setUp(t) {
  const routes = Object.fromEntries(NAMES.map((name) => [`/docs/${name}`, page(name)]))
  routes['/docs/'] = page('Fruit', ROUTES, '<p>Begin with <a href="/docs/bananas">the yellow ones</a>.</p>')
  const [site, output] = [await serve(t, routes), scratch(t)]
  const run = (options) => okf(`${site.url}/docs/`, { output, delay: 0, retries: 0, llm: false, ...options })
  const find = async (query) =>
    (await search(query, { folder: output })).map(({ url }) => url.replace(site.url, ''))
  await run()
  return {
    routes,
    output,
    run,
    find,
    dropCache: () => fs.rmSync(path.join(output, '.cache'), { recursive: true }),
  }
}

const loginPage = ({ url }) =>
  page('Login', [], `<p>Please sign in, or <a href="https://help.test${url}">get help</a>.</p>`)
const OUTAGES = {
  'a maintenance page': () => page('Maintenance'),
  'a redirect to a login': () => redirect('/docs/login', 302),
  'a login that knows the way back': (route) =>
    redirect(`/docs/login?next=${encodeURIComponent(route)}`, 302),
}

test('a page that becomes a copy goes, and its links lead to the original', async (t) => {
  const { routes, output, run } = await setUp(t)
  routes['/docs/bananas'] = routes['/docs/apples']
  const { removed, kept } = await run()
  const { concepts } = checkBundle(output)

  assert.deepEqual([removed, kept], [1, 0])
  assert.ok(!concepts['docs/bananas.md'])
  assert.deepEqual(concepts['docs.md'].links, ['docs/apples.md'])
})

for (const [name, answer] of Object.entries(OUTAGES)) {
  test(`${name} in the place of every page fails and changes nothing`, async (t) => {
    const { routes, output, run, find } = await setUp(t)
    const [before, sound] = [readTree(output), { ...routes }]
    for (const route of Object.keys(sound)) routes[route] = answer(route)
    routes['*'] = loginPage

    await assert.rejects(run(), { message: /Any stored page is kept.*--fresh/ })
    assert.deepEqual(readTree(output), before)
    assert.deepEqual(await find('cherries'), ['/docs/cherries'])
    Object.assign(routes, sound)
    assert.equal((await run()).unchanged, 8)
    assert.deepEqual(readTree(output), before)
  })

  test(`${name} in the place of a few pages keeps their concepts`, async (t) => {
    const { routes, output, run } = await setUp(t)
    const before = checkBundle(output).concepts
    for (const route of ROUTES.slice(0, 3)) routes[route] = answer(route)
    routes['*'] = loginPage

    const { kept, errors } = await run()
    assert.deepEqual([kept, errors.length], [3, 3])
    assert.deepEqual(checkBundle(output).concepts, before)
  })
}

test('in a fresh clone, a page that fails stays in search and llms.txt', async (t) => {
  const { routes, output, run, find, dropCache } = await setUp(t)
  dropCache()
  routes['/docs/figs'] = { status: 503 }
  await run({ llmsTxt: true })
  const files = readTree(output)

  assert.deepEqual(await find('figs'), ['/docs/figs'])
  assert.match(files['llms.txt'], /\[figs\]\(http.*\/docs\/figs\)/)
  assert.match(files['llms-full.txt'], /all about figs/)
  await run({ llmsTxt: true })
  assert.deepEqual(readTree(output), files)
})

test('a fresh clone can still be searched after a run that failed', async (t) => {
  const { routes, run, find, dropCache } = await setUp(t)
  dropCache()
  routes['/docs/'] = { status: 503 }
  await assert.rejects(run(), { code: 'HTTP_STATUS' })
  assert.deepEqual(await find('figs'), ['/docs/figs'])
})

test('a start that leads only to a login fails, even when a limit cuts the crawl short', async (t) => {
  const { routes, output, run } = await setUp(t)
  const before = readTree(output)
  routes['/docs/'] = redirect('/docs/login', 302)
  routes['/docs/login'] = page('Login', ['/docs/register'])

  await assert.rejects(run({ maxPages: 1 }), { code: 'HTTP_STATUS', message: /redirects to .*login/ })
  assert.deepEqual(readTree(output), before)
})
