// The frontmatter keys that a user adds to a bundle.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { okf } from 'cyte'
import { parseFile } from './support/bundle.mjs'
import { readTree, scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'

const KEYS = `# Checked in spring\nverified:\n  - { by: "human:ann", at: 2026-04-01T09:00:00Z }\nx-note: |\n  title: not ours\n`
const changed = (name) => page(name, [], `<p>This page is all about ${name}, and now one thing else.</p>`)

async function setUp(t) {
  const site = await serve(t, { '/': page('Home', ['/a', '/b']), '/a': page('A'), '/b': page('B') })
  const output = scratch(t)
  const run = (options) => okf(site.url, { output, delay: 0, sitemap: false, llm: false, ...options })
  const read = (name) => fs.readFileSync(path.join(output, name), 'utf8')
  const edit = (name, from, to) => fs.writeFileSync(path.join(output, name), read(name).replace(from, to))
  const setAside = () => Object.keys(readTree(output)).filter((name) => name.includes('.edited'))
  await run()
  return { site, output, run, read, edit, setAside }
}

test('a concept keeps them, as spelled, through changes, a fresh clone and --fresh', async (t) => {
  const { site, output, run, read, edit, setAside } = await setUp(t)
  edit('a.md', 'title:', `${KEYS}title:`)
  edit('a.md', '  by:', '  x-run: 007\n  by:')
  edit('a.md', '\n---\n', '\n  author: team:docs\n- resource: https://b.invalid/\n  title: Mine\n---\n')
  edit('a.md', /\n/g, '\r\n')
  const edited = read('a.md')
  await run()
  assert.equal(read('a.md'), edited)

  for (const [words, options] of [['one'], ['two'], ['three', { fresh: true }]]) {
    if (words === 'two') fs.rmSync(path.join(output, '.cache'), { recursive: true })
    site.routes['/a'] = changed(`A ${words}`)
    assert.equal((await run(options)).updated, 1)

    const { meta, body } = parseFile(read('a.md').replace(KEYS, ''))
    assert.ok(read('a.md').includes(KEYS) && read('a.md').includes('  x-run: 007\n'))
    assert.match(body, new RegExp(`about A ${words}`))
    assert.deepEqual([meta.sources[0].author, meta.sources[1].title], ['team:docs', 'Mine'])
    assert.deepEqual(setAside(), [])
  }
})

test('the root index keeps them as its list changes', async (t) => {
  const { site, run, read, edit, setAside } = await setUp(t)
  edit('index.md', '\n---\n', '\ntitle: Our docs\nlicense: CC-BY-4.0\n---\n')
  for (const name of ['B one', 'B two']) {
    site.routes['/b'] = changed(name)
    await run()
    const { meta, body } = parseFile(read('index.md'))
    assert.deepEqual(meta, { okf_version: '0.3', title: 'Our docs', license: 'CC-BY-4.0' })
    assert.deepEqual([body.includes(name), setAside()], [true, []])
  }
})

test('with other edits too, the keys move on and the edited file is set aside', async (t) => {
  const { site, run, read, edit, setAside } = await setUp(t)
  edit('a.md', '\n---\n', '\nstatus: draft\n---\n\nMy own line.\n')
  const edited = read('a.md')
  site.routes['/a'] = changed('A')
  await run()
  assert.deepEqual([setAside(), read('a.edited.md')], [['a.edited.md'], edited])
  assert.deepEqual([parseFile(read('a.md')).meta.status, read('a.md').includes('My own')], ['draft', false])
})

test('a file that holds them outlives its page', async (t) => {
  const { site, run, read, edit } = await setUp(t)
  edit('a.md', 'title:', 'x-owner: ann\ntitle:')
  site.routes['/a'] = changed('A')
  await run()
  site.routes['/a'] = { status: 410 }
  assert.equal((await run()).removed, 1)
  assert.match(read('a.md'), /x-owner: ann/)
})
