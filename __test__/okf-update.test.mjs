// A bundle over several runs: what changes, and what must not.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { okf } from 'cyte'
import { checkBundle } from './support/bundle.mjs'
import { start, until } from './support/cli.mjs'
import { readTree, scratch } from './support/files.mjs'
import { page, redirect, serve, tagged } from './support/site.mjs'

const article = (title, text, banner = 'Version one of the manual.') =>
  tagged(page(title, [], `<p>${banner}</p><h2>Part</h2><p>${text}</p>`))

async function setUp(t) {
  const site = await serve(t, {
    '/': tagged(page('Home', ['/a', '/docs/b', '/c', '/d'])),
    '/a': article('A', 'Leads to <a href="/docs/b">B</a> and <a href="/c#part">C</a>.'),
    '/docs/b': article('B', 'Leads to <a href="/a">A</a>.'),
    '/c': article('C', 'Leads to <a href="/docs/b">B</a> too.'),
    '/d': article('D', 'Leads nowhere.'),
  })
  const output = scratch(t)
  const run = (options) => okf(site.url, { output, delay: 0, retries: 0, llm: false, ...options })
  const at = (file) => path.join(output, file)
  const edit = (file, change) => fs.writeFileSync(at(file), change(fs.readFileSync(at(file), 'utf8')))
  return { site, output, run, at, edit, dropCache: () => fs.rmSync(at('.cache'), { recursive: true }) }
}

/** Times are written to the second. */
const nextSecond = () => sleep(1001)

test('an unchanged site changes no byte: again, with --fresh, or in a fresh clone', async (t) => {
  const { site, output, run, dropCache } = await setUp(t)
  await run()
  const before = readTree(output)
  await nextSecond()

  assert.equal((await run()).pagesReused, 5)
  assert.deepEqual(readTree(output), before)
  assert.equal((await run({ fresh: true })).pagesReused, 0)
  assert.deepEqual(readTree(output), before)
  dropCache()
  assert.equal((await run()).unchanged, 5)
  assert.deepEqual(readTree(output), before)
  assert.equal(site.hits('/a'), 4)
})

test('only a change of content moves a time, and the log grows from the top', async (t) => {
  const { site, output, run, edit } = await setUp(t)
  await run()
  edit('log.md', (log) => `${log.replace(/## .*/, '## 2020-01-01')}* A note about [A](a.md)\n`)
  const before = checkBundle(output)
  await nextSecond()

  site.routes['/d'] = article('D', 'Now says more.')
  const { updated, unchanged } = await run()
  const { files, concepts } = checkBundle(output)

  assert.deepEqual([updated, unchanged], [1, 4])
  assert.ok(concepts['d.md'].meta.generated.at > before.concepts['d.md'].meta.generated.at)
  assert.equal(files['a.md'], before.files['a.md'])
  assert.match(
    files['log.md'],
    /^# Update log\n\n## 20.*\n\n\* \*\*Update\*\*: \[D\]\(d\.md\)\n\n## 2020-01-01\n/,
  )
  assert.ok(files['log.md'].endsWith(before.files['log.md'].slice('# Update log\n'.length)))
})

test('a new banner on every page changes no concept', async (t) => {
  const { site, output, run } = await setUp(t)
  const publish = (banner) => {
    for (const route of ['/a', '/docs/b', '/c', '/d']) site.routes[route] = article(route, 'Text.', banner)
  }
  publish('Version one.')
  await run()
  await nextSecond()
  publish('Version two.')

  assert.equal((await run()).unchanged, 5)
  assert.equal(checkBundle(output).manifest.chrome[0].text, 'Version two.')
})

for (const isClone of [false, true]) {
  test(`a page that is gone is removed and one that failed is kept${isClone ? ', in a fresh clone' : ''}`, async (t) => {
    const { site, output, run, at, dropCache } = await setUp(t)
    await run()
    const before = checkBundle(output)
    if (isClone) dropCache()
    await nextSecond()

    site.routes['/'] = page('Home', ['/a', '/c', '/d'])
    site.routes['/a'] = site.routes['/c'] = site.routes['/d'] = { status: 503 }
    site.routes['/docs/b'] = { status: 410 }
    const { removed, kept, errors } = await run()
    const { files, concepts } = checkBundle(output)

    assert.deepEqual([removed, kept, errors.length], [1, 3, 3])
    assert.ok(!fs.existsSync(at('docs')))
    assert.equal(files['d.md'], before.files['d.md'])
    assert.equal(files['a.md'], before.files['a.md'].replace('(docs/b.md)', `(${site.url}/docs/b)`))
    assert.deepEqual(concepts['a.md'].links, [`${site.url}/docs/b`, 'c.md#part'])
    assert.match(files['log.md'], /\*\*Removal\*\*: \[B\].*docs\/b\.md/)
  })
}

test('a limit removes nothing, and a page that gains a slash keeps its file', async (t) => {
  const { site, output, run } = await setUp(t)
  await run()
  const before = checkBundle(output)
  assert.equal((await run({ maxPages: 2 })).kept, 3)
  assert.deepEqual(checkBundle(output).concepts, before.concepts)

  site.routes['/d/'] = site.routes['/d']
  site.routes['/d'] = redirect('/d/')
  const { created, removed } = await run()
  assert.deepEqual([created, removed], [0, 0])
  assert.equal(checkBundle(output).concepts['d.md'].meta.resource, `${site.url}/d/`)
})

test("the user's files and edits are left alone", async (t) => {
  const { site, output, run, at, edit, dropCache } = await setUp(t)
  const own = { 'a.md': 'My A', 'docs/index.md': 'My index', 'docs/notes.txt': 'Notes', 'viz.html': 'Mine' }
  fs.mkdirSync(at('docs'))
  for (const [file, text] of Object.entries(own)) fs.writeFileSync(at(file), text)
  assert.match((await run()).notes.join(), /docs\/index\.md is not cyte's/)
  for (const file of ['c.md', 'home.md']) edit(file, (text) => `${text}\nMy remark.\n`)
  for (const file of ['docs/b.md', 'manifest.json']) edit(file, (text) => text.replaceAll('\n', '\r\n'))
  edit('manifest.json', (text) => `\ufeff${text}`)
  dropCache()

  site.routes['/docs/b'] = site.routes['/c'] = { status: 404 }
  await run()
  const files = readTree(output)

  for (const [file, text] of Object.entries(own)) assert.equal(files[file], text)
  assert.ok(Object.keys(files).some((file) => /^a-[\da-f]{8}\.md$/.test(file)))
  assert.ok(
    files['c.md'].includes('My remark') && files['home.md'].includes('My remark') && !files['docs/b.md'],
  )
  await run({ fresh: true })
  assert.ok(!readTree(output)['home.md'].includes('My remark'))
})

test("a manifest that is not this site's, or not cyte's, stops the run", async (t) => {
  const { output, run, at, edit } = await setUp(t)
  await run()
  const before = readTree(output)
  const other = await serve(t, { '/': page('Other') })
  await assert.rejects(okf(other.url, { output, llm: false }), /bundle of another site/)
  assert.deepEqual(readTree(output), before)

  for (const [change, message] of [
    [() => '{"name": "My app"}', /not a manifest that cyte wrote/],
    [(text) => text.replace('"version": 1', '"version": 2'), /newer cyte/],
    [(text) => text.replace('"a.md"', '"../a.md"'), /lists the path/],
  ]) {
    edit('manifest.json', change)
    await assert.rejects(run(), { code: 'INVALID_MANIFEST', message })
    fs.writeFileSync(at('manifest.json'), before['manifest.json'])
  }
})

test('a run killed in the crawl resumes it', async (t) => {
  const { site, output, run } = await setUp(t)
  const answer = site.routes['/d']
  site.routes['/d'] = () => {}
  const { child, ended } = start(['okf', site.url, '-o', output, '--concurrency', '1'], { cwd: output })
  await until(() => site.hits('/d'))
  child.kill('SIGKILL')
  await ended

  site.routes['/d'] = answer
  assert.equal((await run()).created, 5)
  assert.deepEqual(['/', '/a', '/docs/b', '/c'].map(site.hits), [1, 1, 1, 1])
})

test("a run that fails while writing does not leave its files for the user's", async (t) => {
  const { site, output, run, at } = await setUp(t)
  // With a folder in its place, the manifest alone cannot be written.
  site.routes['/'] = () => {
    fs.mkdirSync(at('manifest.json'), { recursive: true })
    return page('Home', ['/a', '/d'])
  }
  await assert.rejects(run(), { code: 'IO' })
  const { 'log.md': log } = readTree(output)
  fs.rmdirSync(at('manifest.json'))

  const { concepts, notes } = await run()
  assert.deepEqual([concepts, notes], [5, []])
  assert.equal(checkBundle(output).files['log.md'].split('Creation').length, log.split('Creation').length)
})

test('--full keeps recurring blocks', async (t) => {
  const { output, run } = await setUp(t)
  assert.deepEqual((await run()).chrome, ['Version one of the manual.'])
  assert.deepEqual((await run({ full: true })).chrome, [])
  assert.match(readTree(output)['d.md'], /^Version one of the manual\.$/m)
})

test('--verbose names the skipped addresses', async (t) => {
  const { site, output, run } = await setUp(t)
  const { skippedUrls } = await run({ exclude: ['/d'], verbose: true })
  assert.deepEqual(skippedUrls, [{ url: `${site.url}/d`, reason: 'scope' }])
  assert.equal((await run({ exclude: ['/d'] })).skippedUrls, undefined)

  const { ended } = start(['okf', site.url, '-o', output, '--exclude', '/d', '--verbose'], { cwd: output })
  assert.match((await ended).stderr, /^Skipped \(scope\): http.*\/d$/m)
})
