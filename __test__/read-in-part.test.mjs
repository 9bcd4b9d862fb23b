import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { chunk, estimateTokens, extract } from 'cyte'
import { cyte } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { serveManual, steps } from './support/manual.mjs'

test('an outline gives each heading with its anchor and the tokens of its section', async (t) => {
  const url = `${(await serveManual(t)).url}/long`

  const { outline } = await extract(url, { outline: true })
  const { stdout } = await cyte([url, '--outline'])

  const names = outline.map(({ level, heading, anchor }) => `${level} ${heading} #${anchor}`)
  assert.deepEqual(names, [
    '1 Migration #migration',
    '2 The plan #plan',
    '2 Rolling back #undo',
    '3 Caveats #caveats',
  ])
  for (const { anchor, tokens } of outline) {
    assert.ok(Math.abs((await extract(url, { section: `#${anchor}` })).tokens - tokens) <= 2, anchor)
  }
  assert.ok(stdout.includes(`\n  - The plan (#plan, ${outline[1].tokens} tokens)\n`), stdout)
})

test('a section is found by its heading or its anchor, and a wrong name gets the nearest', async (t) => {
  const { url } = await serveManual(t)

  for (const name of ['rolling back', '#undo']) {
    const { stdout } = await cyte([`${url}/long`, '--section', name])
    assert.equal(stdout, '## Rolling back\n\nRestore the snapshot.\n\n### Caveats\n\nWrites are lost.\n')
  }
  const { markdown } = await extract(`${url}/files`, { section: '#os.path.split' })
  assert.match(markdown, /^\W*os\.path\.split\(path\)\W*Takes the last name off a path\.\n$/)
  const { code, stderr } = await cyte([`${url}/long`, '--section', 'Roling bak'])
  assert.equal(code, 1)
  assert.match(stderr, /no section "Roling bak"\. The nearest headings are "Rolling back"/)
})

test('a query gives the sections that match, and not the rest', async (t) => {
  const url = `${(await serveManual(t)).url}/long`

  const { stdout } = await cyte([url, '--query', 'How do I restore snapshots?'])

  assert.equal(stdout, '## Rolling back\n\nRestore the snapshot.\n')
  await assert.rejects(extract(url, { query: 'giraffes' }), { code: 'NOT_FOUND' })
})

test('a budget cuts between blocks, and its offsets lead through the whole page', async (t) => {
  const url = `${(await serveManual(t)).url}/long`
  const parts = [await extract(url, { maxTokens: 500 })]
  while (parts.at(-1).rest)
    parts.push(await extract(url, { maxTokens: 500, offset: parts.at(-1).rest.offset }))

  assert.ok(parts.length > 3 && parts.every(({ tokens }) => tokens <= 500))
  assert.equal(
    parts
      .map(({ markdown }) => markdown)
      .join('\n')
      .trimEnd(),
    (await extract(url)).markdown.trimEnd(),
  )

  const first = await cyte([url, '--max-tokens', '500'])
  const second = await cyte([url, '--max-tokens', '500', ...first.stderr.match(/--offset \d+/)[0].split(' ')])
  assert.deepEqual([first.stdout, second.stdout], [parts[0].markdown, parts[1].markdown])
})

test('a Markdown file is read in part however it was saved', async (t) => {
  const file = path.join(scratch(t), 'notes.md')
  fs.writeFileSync(
    file,
    '\ufeff# Notes\r\n\r\n## One\r\n\r\n```\r\n## Two\r\n```\r\n\r\n## Two\r\n\r\nHere.\r\n',
  )

  assert.equal((await cyte([file, '--section', 'TWO'])).stdout, '## Two\n\nHere.\n')
})

test('options that cannot be met are wrong usage, and nothing is fetched', async (t) => {
  const site = await serveManual(t)
  for (const flags of [
    ['--max-tokens', '0'],
    ['--outline', '--query', 'a'],
    ['--section', ' '],
    ['--deep', '--outline'],
  ]) {
    assert.equal((await cyte([site.url, ...flags], { cwd: scratch(t) })).code, 2, String(flags))
  }
  assert.deepEqual(site.requests, [])
})

test('chunks keep to their budget, and an edit changes only its own', () => {
  const markdown = `# Guide\n\n## Plan\n\n${steps.join('\n\n')}`

  const before = chunk(markdown, { maxTokens: 200 })
  const after = chunk(markdown.replace('region 420,', 'zone 420,'), { maxTokens: 200 })

  assert.ok(before.length > chunk(markdown).length)
  for (const { text, tokens, headingPath } of before) {
    assert.ok(tokens <= 200 && tokens === estimateTokens(text))
    assert.deepEqual(headingPath, ['Guide', 'Plan'])
  }
  const added = after.filter(({ id }) => !before.some((old) => old.id === id))
  assert.equal(added.length, 1)
  assert.match(added[0].text, /zone 420/)
  assert.throws(() => chunk(markdown, { maxTokens: 0 }), { code: 'INVALID_OPTION' })
  assert.throws(() => chunk(undefined), { code: 'INVALID_OPTION' })
})
