// What comes first in a search by words, and reading on from a hit.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { crawl, estimateTokens, exportRun, extract, search, sync } from 'cyte'
import { cyte } from './support/cli.mjs'
import { dice } from './support/dice.mjs'
import { scratch } from './support/files.mjs'
import { manifestOf, serveManual } from './support/manual.mjs'
import { pdf, text } from './support/pdf.mjs'
import { page, serve, typed } from './support/site.mjs'

function folderOf(t, files) {
  const folder = scratch(t)
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, `${name}.md`), text)
  const find = async (query, options) =>
    (await search(query, { folder, ...options })).map(({ url }) => /(\w+)\.md/.exec(url)[1])
  return { folder, find }
}

const numbered = (count, name, text) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${name}${n}`, text(n)]))

test('a definition beats mentions, an index and release notes, even with a typo', async (t) => {
  const { find } = folderOf(t, {
    pool: '# Class Pool\n\n`drain_all(force)`\n\nWaits for each worker.\n\n## Capacity\n\nSee sha384.',
    queue: '# Class Queue\n\n`drain_all()`\n\nEmpties it.',
    guide: `# Guide\n\n${'Call `Pool.drain_all` to finish. '.repeat(9)}`,
    index: '# Index\n\n- [Pool.drain_all](pool.md)\n- [Queue.drain_all](queue.md)',
    old: '# Release 1.2\n\n## Workers\n\nWorkers wait now, as each worker should.',
  })

  for (const query of ['Pool.drain_all', 'Pool::drain_all()', 'Pool.drian_all', 'capactiy', 'worker waits'])
    assert.equal((await find(query))[0], 'pool', query)
  assert.equal((await find('Queue.drain_all'))[0], 'queue')
  assert.equal((await find('workers in 1.2'))[0], 'old')
  assert.deepEqual([await find('sha284'), await find('fynish')], [[], []])
})

test('links lift a page and lend it their words, but a precise question finds its own', async (t) => {
  const { find } = folderOf(t, {
    ...numbered(
      60,
      'topic',
      (n) => `# Topic ${n}\n\nThis one is long enough to be text. See [the handbook](hub.md).`,
    ),
    hub: '# Main\n\nRotate the keys of a server. An expired token is refused.',
    aside: '# Aside\n\nRotate the keys of a client.',
    rare: '# Tokens\n\nTo rotate an expired signing token, revoke it.',
  })

  assert.deepEqual((await find('rotate keys')).slice(0, 2), ['hub', 'aside'])
  assert.ok((await find('handbook')).includes('hub'))
  assert.equal((await find('how do I rotate an expired signing token'))[0], 'rare')
})

test('the best match of a common word is found, however many come before it', async (t) => {
  const parts = Array.from({ length: 9000 }, (_, n) => `## Part ${n}\n\nA widget is among the things here.\n`)
  const { find } = folderOf(t, { a: parts.join('\n'), z: '# Widgets\n\nA widget, and what widgets do.' })

  assert.equal((await find('widget'))[0], 'z')
})

test("words are stemmed, and stop words dropped, in each page's own language", async (t) => {
  const { find } = folderOf(t, {
    de: '# Kinder\n\nDie Häuser sind alt, und wir werden sie nicht mehr mit dem Geld kaufen.',
    es: '---\nlang: es\n---\n# Ajustes\n\nLas configuraciones del programa.',
    fr: '---\nlang: fr\n---\n# Chevaux\n\nLa sécurité des chevaux.',
    other: '---\nlang: de\n---\n# Wetter\n\nDas ist der Regen.',
    en: '# Running\n\nIt runs.',
  })

  const queries = ['wo ist das Haus', 'configuración', 'cheval', 'securite', 'run']
  assert.deepEqual(await Promise.all(queries.map((it) => find(it))), [['de'], ['es'], ['fr'], ['fr'], ['en']])
})

test('after any edits, the index answers as a new one would', async (t) => {
  const { below, pick, oneIn } = dice(17)
  const { folder } = folderOf(t, { fixed: '# Fixed\n\nAlways here.' })
  const words = () => Array.from({ length: 1 + below(9) }, () => pick(['ant', 'bee', 'cow', 'doe'])).join(' ')
  const answer = (folder) =>
    search('ant bee', { folder }).then((hits) => hits.map((it) => [it.text, it.score]))
  for (let step = 0; step < 25; step++) {
    const file = path.join(folder, `${below(6)}.md`)
    const text = `# ${words()}\n\n${words()} [${words()}](${below(6)}.md)\n\n## ${step}\n\n${words()}`
    oneIn(4) ? fs.rmSync(file, { force: true }) : fs.writeFileSync(file, text)
    const copy = scratch(t)
    fs.cpSync(folder, copy, { recursive: true, filter: (source) => !source.endsWith('.cache') })

    assert.deepEqual(await answer(folder), await answer(copy), `step ${step}`)
  }
})

test('site, maxTokens and links narrow the answer', async (t) => {
  const text = `<p>Otters <a href="/v1/a">swim</a>. ${'They also dive for fish and crabs. '.repeat(30)}</p>`
  const paths = ['/v1/a', '/v1/b', '/v10/a']
  const routes = Object.fromEntries(paths.map((it) => [it, page(`Page ${it}`, [], text + it)]))
  const [site, folder] = [await serve(t, { '/': page('Home', paths), ...routes }), scratch(t)]
  await crawl(site.url, { output: folder, delay: 0 })
  const find = (options) => search('otters', { folder, ...options })

  const within = await find({ site: `127.0.0.1:${site.port}/v1`, links: false })
  assert.deepEqual(within.map(({ url }) => new URL(url).pathname).sort(), ['/v1/a', '/v1/b'])
  assert.match(within[0].text, /Otters swim\. They/)
  const [only, ...others] = await find({ maxTokens: 100 })
  assert.ok(others.length === 0 && estimateTokens(only.text) <= 100)
  await assert.rejects(find({ site: 'other.test' }), { code: 'NOT_FOUND', message: /from: 127/ })
})

test('an empty ./cyte hides no store, and no match names the folder', async (t) => {
  const [site, cwd] = [await serveManual(t), scratch(t)]
  fs.mkdirSync(path.join(cwd, 'cyte'))
  await sync(manifestOf(site), { store: path.join(cwd, '.cyte') })

  assert.match((await cyte(['search', 'snapshot'], { cwd })).stdout, /Rolling back/)
  assert.match((await cyte(['search', 'giraffe'], { cwd })).stderr, /^Nothing matches in \.\W\.cyte\./)
})

test("a hit's address reads as that section, and an exported chunk has the same", async (t) => {
  const [site, store] = [await serveManual(t), scratch(t)]
  const { run_id } = await sync(manifestOf(site), { store })
  const [{ url }] = await search('os.path.join', { folder: store })

  const { stdout, stderr } = await cyte([url])
  assert.match(stdout, /^\W+os\.path\.join\(a, b\)\W+Puts two names together\.\n$/)
  assert.match(stderr, /only #os\.path\.join/)
  assert.match((await cyte([`${site.url}/files#nowhere`])).stdout, /^# Files.*Puts two/s)
  assert.match((await extract(url)).markdown, /^# Files/)

  const { chunks } = await exportRun(run_id, { store, chunks: true })
  const cited = (words) => chunks.find(({ text }) => text.includes(words))
  const { anchor, url: address, lang } = cited('Restore the snapshot')
  assert.deepEqual([anchor, address, lang], ['undo', `${site.url}/long#undo`, 'en'])
  assert.deepEqual([cited('--no-verify').anchor, cited('manual of Acme').anchor], ['hooks', null])
})

test('a PDF is cited, and read, by the page that a passage is on', async (t) => {
  const setts = text(72, 200, 'Setts', { size: 18 }) + text(72, 230, 'Setts are deep and dry.')
  const pages = ['Herons wade in rivers.', 'Otters swim all day.', 'Badgers dig at night.']
  const body = pdf(pages.map((words, n) => text(72, 120, words) + (n === 1 ? setts : '')))
  const [site, store] = [await serve(t, { '/': typed('application/pdf', body) }), scratch(t)]
  const { run_id } = await sync(manifestOf(site), { store })
  const cited = async (query) => (await search(query, { folder: store }))[0].url.split('#')[1]

  const found = await Promise.all(['herons', 'otters', 'deep', 'badgers'].map(cited))
  assert.deepEqual(found, ['page=1', 'page=2', 'page=2', 'page=3'])
  assert.match((await cyte([`${site.url}/#page=2`])).stdout, /^Otters swim.*deep and dry\.\n$/s)
  const { chunks } = await exportRun(run_id, { store, chunks: true })
  assert.equal(chunks.at(-1).url, `${site.url}/#page=2`)
})
