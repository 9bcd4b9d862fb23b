import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { crawl, search } from 'cyte'
import { cyte } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { serveManual } from './support/manual.mjs'
import { page, serve } from './support/site.mjs'

async function crawled(t) {
  const [site, cwd] = [await serveManual(t), scratch(t)]
  const folder = path.join(cwd, 'cyte')
  const again = () => crawl(site.url, { output: folder, delay: 0 })
  await again()
  const find = async (query) => (await search(query, { folder })).map(({ url }) => url.replace(site.url, ''))
  return { site, cwd, folder, again, find }
}

const indexes = (folder) =>
  fs.readdirSync(path.join(folder, '.cache')).filter((name) => /^search.*sqlite$/.test(name))

test('questions, identifiers, flags, Chinese and Japanese lead to the right anchor, offline', async (t) => {
  const { site, find } = await crawled(t)
  site.close()

  for (const [query, place] of [
    ['How many times are failing requests retried?', '/commits#retry'],
    ['read_to_string', '/files#reading'],
    ['os.path.join', '/files#os.path.join'],
    ['--no-verify', '/commits#hooks'],
    ['如何设置代理', '/zh#proxy'],
    ['所有権とは何ですか', '/ja#own'],
    ['网络是什么', '/zh#proxy'],
    ['ﾒﾓﾘ', '/ja#own'],
    ['ROLLING BACK', '/long#undo'],
  ]) {
    assert.equal((await find(query))[0], place, query)
  }
})

test('the command finds the usual folder, and prints text or the fixed JSON', async (t) => {
  const { site, cwd } = await crawled(t)

  const hits = JSON.parse((await cyte(['search', '--no-verify', '--json', '--limit', '1'], { cwd })).stdout)
  const { stdout } = await cyte(['search', 'snapshot', path.join(cwd, 'cyte')])

  const text = '# Commits\n\n## Hooks\n\nPass `--no-verify` to skip them.'
  const [url, { score }] = [`${site.url}/commits#hooks`, hits[0]]
  assert.deepEqual(hits, [{ url, title: 'Commits', headingPath: ['Commits', 'Hooks'], text, score }])
  assert.ok(score > 0)
  assert.ok(stdout.startsWith(`1. Migration > Rolling back\n   ${site.url}/long#undo\n`), stdout)
  assert.equal((await cyte(['search', 'giraffe', '--json'], { cwd })).stdout, '[]\n')
  assert.equal((await cyte(['search', 'a', '--jsno'], { cwd })).code, 2)
})

test('no query is a syntax error', async (t) => {
  const { find } = await crawled(t)
  const pieces = [
    ...'"\'*():^-+{}\\%_.,;\0\n ',
    'AND',
    'OR',
    'NOT',
    'NEAR(',
    'body:',
    'shard',
    '字',
    '🙂',
    '\ud800',
  ]

  for (const first of pieces) for (const second of pieces.slice(0, 8)) await find(first + second + first)

  assert.deepEqual(await find(''), [])
  assert.equal((await find('"snapshot* AND (NEAR'))[0], '/long#undo')
  assert.ok((await find('shard '.repeat(100_000))).length > 0)
})

test('a word in a title or heading counts for more than one in the text', async (t) => {
  const folder = scratch(t)
  fs.writeFileSync(path.join(folder, 'a.md'), '# Lakes\n\nOtters, otters and herons live here.')
  fs.writeFileSync(path.join(folder, 'b.md'), '# Otters\n\nThey swim and they eat fish.')

  assert.deepEqual(
    (await search('otter', { folder })).map(({ title }) => title),
    ['Otters', 'Lakes'],
  )
})

test('a table of contents gives way to the text, and a short phrase is taken whole', async (t) => {
  const folder = scratch(t)
  fs.writeFileSync(path.join(folder, 'a.md'), '# Index\n\n- [Herons](c.md)\n- [Herons, grey](c.md)')
  fs.writeFileSync(path.join(folder, 'b.md'), '# Statements\n\nOne statement follows each statement.')
  fs.writeFileSync(path.join(folder, 'c.md'), '# The with statement\n\nIt closes files, as herons do not.')

  for (const query of ['heron', 'with statement']) {
    assert.equal((await search(query, { folder }))[0].title, 'The with statement', query)
  }
})

test('a page that prints the whole site gives way to the pages that it repeats', async (t) => {
  const folder = scratch(t)
  const chapter = (n, link) => `## Chapter ${n}\n\nAll about [animal${n}](${link}).\n\n`
  const book = Array.from({ length: 400 }, (_, n) => chapter(n, `#animal${n}`))
  fs.writeFileSync(path.join(folder, 'all.md'), book.join(''))
  fs.writeFileSync(path.join(folder, 'seven.md'), chapter(7, 'animal7.md'))

  const found = async (query) => (await search(query, { folder })).map(({ url }) => path.basename(url))

  assert.deepEqual(await found('animal7'), ['seven.md#chapter-7'])
  assert.deepEqual(await found('animal8'), ['all.md#chapter-8'])
})

test('the first search builds the index, which then follows re-crawls', async (t) => {
  const { site, folder, again, find } = await crawled(t)
  assert.deepEqual(indexes(folder), [])
  assert.deepEqual(await find('hooks'), ['/commits#hooks'])

  site.routes['/commits'] = page('Commits', [], '<p>Signatures are checked now.</p>')
  site.routes['/zh'] = { status: 410 }
  await again()

  assert.deepEqual([await find('hooks'), await find('代理'), await find('signature')], [[], [], ['/commits']])
})

test('searches that start together agree, and a damaged index is built again', async (t) => {
  const { folder, find } = await crawled(t)

  const runs = await Promise.all([1, 2, 3, 4].map(() => cyte(['search', 'snapshot', folder])))
  fs.writeFileSync(
    path.join(folder, '.cache', indexes(folder)[0]),
    'not a database, though long enough to be one',
  )

  assert.deepEqual(
    new Set(runs.map(({ code, stdout }) => `${code} ${stdout.slice(0, 12)}`)),
    new Set(['0 1. Migration']),
  )
  assert.deepEqual(await find('snapshot'), ['/long#undo'])
})

test("a folder within a crawl gives only that folder's pages", async (t) => {
  const { folder, find } = await crawled(t)
  const other = await serve(t, { '/': page('Snapshots') })
  await crawl(other.url, { output: folder })

  const hits = await search('snapshot', { folder: path.join(folder, other.folder) })

  assert.deepEqual(
    hits.map(({ url }) => url),
    [`${other.url}/`],
  )
  assert.equal((await find('snapshot')).length, 2)
})

test('a folder of Markdown is searched as it stands, and its edits are followed', async (t) => {
  const folder = scratch(t)
  const notes = path.join(folder, 'NOTES.MD')
  fs.writeFileSync(notes, '\ufeff# Notes\r\n\r\nIntro.\r\n\r\n## Feeding time\r\n\r\nOtters eat at noon.\r\n')
  fs.writeFileSync(
    path.join(folder, 'b.md'),
    '---\ntitle: "A: b"\nresource: https://a.test/b\n---\nHerons fish.',
  )
  const find = async (query) => (await search(query, { folder })).map(({ url, title }) => `${title} ${url}`)

  assert.deepEqual(await find('otters'), [`Notes ${pathToFileURL(fs.realpathSync(notes))}#feeding-time`])
  assert.deepEqual(await find('herons'), ['A: b https://a.test/b'])
  fs.rmSync(notes)
  assert.deepEqual(await find('otters'), [])
})

test('a folder with nothing to search is named, and left as it was', async (t) => {
  const cwd = scratch(t)

  const { code, stderr } = await cyte(['search', 'anything'], { cwd })

  assert.equal(code, 1)
  assert.match(stderr, /no pages to search in \.\/cyte.*cyte crawl/)
  await assert.rejects(search('anything', { folder: cwd }), { code: 'NOT_FOUND' })
  await assert.rejects(search('anything', { folder: cwd, limit: 0 }), { code: 'INVALID_OPTION' })
  assert.deepEqual(fs.readdirSync(cwd), [])
})
