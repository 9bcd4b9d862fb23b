// The files in documents/ are one text, one workbook and one presentation, as LibreOffice saves them.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { gunzipSync } from 'node:zlib'
import { extractBytes } from 'cyte'
import { start, until } from './support/cli.mjs'
import { dice } from './support/dice.mjs'
import { docx, paragraph, zip } from './support/zip.mjs'

function fixture(name) {
  const bytes = fs.readFileSync(new URL(`documents/${name}`, import.meta.url))
  return name.endsWith('.gz') ? gunzipSync(bytes) : bytes
}
const read = async (name) => (await extractBytes(fixture(name))).markdown

const TABLE = '| Region | Shards |\n| --- | --- |\n| North \\| east | 12 |\n| South | 7 |\n'
const PLAN = `# Storage plan

Each shard holds 10<sup>6</sup> keys, and CO<sub>2</sub> is **metered**. Use \\*stars\\* and \\<tags> as text.

## Steps

1. Drain the node
2. Copy its shards

${TABLE}`

test('a text document gives the same Markdown in each format, known by its bytes alone', async () => {
  for (const name of ['plan.docx', 'plan.odt']) assert.equal(await read(name), PLAN, name)
  assert.equal(await read('plan.doc'), PLAN.replace(/<\/?su[bp]>/g, ''))
  // LibreOffice saves these two with no headings.
  assert.equal(await read('plan.rtf'), PLAN.replace(/^#+ (.*)/gm, '**$1**'))
  assert.ok((await read('plan.epub')).endsWith(TABLE))
})

test("a document's own heading is its title, and its properties give the rest", async () => {
  for (const name of ['plan.docx', 'plan.odt']) {
    const { title, author, published } = await extractBytes(fixture(name))
    assert.deepEqual([title, author, published], ['Storage plan', 'Platform team', '2026-03-04'])
  }
  const untitled = await extractBytes(docx(paragraph('Text.')), { name: 'C:\\Memos\\memo.docx' })
  assert.deepEqual([untitled.title, untitled.markdown], ['memo.docx', 'Text.\n'])
})

test('a workbook has a section a sheet, with its values as displayed and its tables apart', async () => {
  const expected = `## Costs

Costs by month

| Month | Share | Total |
| --- | --- | --- |
| 2026-01-31 | 25.6% | 1,234.50 |
| 2026-02-28 | 50.0% | 2,469.00 |

## Owners

| Team | Pager |
| --- | --- |
| Storage | 007 |

| Room | Floor | Wing |
| --- | --- | --- |
| Annex | 3 | East |
`
  for (const name of ['costs.xlsx', 'costs.ods', 'costs.xls']) assert.equal(await read(name), expected, name)
  const { markdown } = await extractBytes(fixture('costs.xlsx'), { section: 'Owners' })
  assert.equal(markdown, expected.slice(expected.indexOf('## Owners')))
})

test('a presentation has a section a slide, with its notes', async () => {
  const first =
    '## Rollout\n\n- Canary first\n- Then every region\n\n> **Notes**\n>\n> Mention the freeze.\n\n'
  for (const name of ['rollout.pptx', 'rollout.odp']) {
    assert.equal(await read(name), `${first}## Slide 2\n\nArea in m<sup>2</sup>\n`, name)
  }
  assert.equal(await read('rollout.ppt.gz'), `${first}Area in m2\n`)
})

test('code that is only set in a fixed-pitch font keeps its indentation', async () => {
  const code = (text) =>
    `<w:r><w:rPr><w:rFonts w:ascii="Courier New"/></w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`
  const body = `<w:p><w:r><w:t xml:space="preserve">Call </w:t></w:r>${code('f')}${code('()')}</w:p>
    <w:p>${code('def f():')}</w:p><w:p>${code('    return ')}${code('*a')}</w:p>${paragraph('Done.')}`
  const { markdown } = await extractBytes(docx(body))
  assert.equal(markdown, 'Call `f()`\n\n```\ndef f():\n    return *a\n```\n\nDone.\n')
})

test('tables side by side come out one after the other, and a formula with no value as itself', async () => {
  const main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
  const relationships = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships'
  const cell = (at, text) => `<c r="${at}" t="inlineStr"><is><t>${text}</t></is></c>`
  const workbook = zip({
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${relationships}"><sheets><sheet name="Only" r:id="a"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
      <Relationship Id="a" Type="${relationships}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>`,
    'xl/worksheets/sheet1.xml': `<worksheet ${main}><sheetData><row r="1">${cell('A1', 'a')}${cell('B1', 'b')}</row>
      <row r="2">${cell('A2', 1)}<c r="B2"><f>A2+1</f><v></v></c>${cell('D2', 'c')}${cell('E2', 'd')}</row>
      <row r="3">${cell('D3', 3)}${cell('E3', 4)}</row></sheetData></worksheet>`,
  })
  const tables = '| a | b |\n| --- | --- |\n| 1 | =A2+1 |\n\n| c | d |\n| --- | --- |\n| 3 | 4 |\n'
  assert.equal((await extractBytes(workbook)).markdown, `## Only\n\n${tables}`)
})

test('a footnote keeps its place', async () => {
  const notes = `<w:footnotes xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
    <w:footnote w:id="7">${paragraph('As of March.')}</w:footnote></w:footnotes>`
  const body = '<w:p><w:r><w:t>Prices rose.</w:t></w:r><w:r><w:footnoteReference w:id="7"/></w:r></w:p>'
  const { markdown } = await extractBytes(docx(body, { 'word/footnotes.xml': notes }))
  assert.equal(markdown, 'Prices rose.[^1]\n\n[^1]: As of March.\n')
})

test('a chapter that cannot be read is reported', async () => {
  const book = zip({
    mimetype: 'application/epub+zip',
    'META-INF/container.xml':
      '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
    'book.opf': `<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata><dc:title>Cells &amp; walls</dc:title></metadata>
      <manifest><item id="a" href="a.xhtml"/><item id="b" href="lost.xhtml"/></manifest>
      <spine><itemref idref="a"/><itemref idref="b"/></spine></package>`,
    'a.xhtml': '<html><body><p>One in 10<sup>9</sup>.</p></body></html>',
  })
  const { markdown, notes } = await extractBytes(book, { name: 'book.epub' })
  assert.equal(markdown, '# Cells & walls\n\nOne in 10<sup>9</sup>.\n')
  assert.match(notes.join(), /book\.epub is damaged, so text may be missing: .*lost\.xhtml/)
})

test('a bad file fails alone, by name, and the next is read', async () => {
  for (const [bytes, code, message] of [
    [fixture('plan.docx').subarray(0, 5000), 'INVALID_DOCUMENT', /bad\.docx is damaged/],
    [Buffer.from('Not a package.'), 'INVALID_DOCUMENT', /bad\.docx is damaged/],
    [zip({ 'a.txt': 'text' }), 'UNSUPPORTED_CONTENT', /ZIP archive/],
    [docx('<w:sdt>'.repeat(100_000)), 'TOO_LARGE', /bad\.docx is past a limit/],
    [docx(' '.repeat(140 << 20)), 'TOO_LARGE', /bad\.docx is past a limit/],
  ]) {
    await assert.rejects(extractBytes(bytes, { name: 'bad.docx' }), { code, message })
    assert.equal(await read('plan.docx'), PLAN)
  }
})

test('a file with any bytes changed gives Markdown or a named error', async () => {
  const { below } = dice(16)
  for (const name of ['plan.doc', 'plan.rtf', 'costs.xls', 'costs.xlsx', 'rollout.odp']) {
    for (let round = 0; round < 12; round++) {
      const bytes = fixture(name)
      for (let changes = 0; changes < 8; changes++) bytes[8 + below(bytes.length - 8)] = below(256)
      const { markdown, code } = await extractBytes(bytes).catch((error) => error)
      assert.ok(
        markdown !== undefined || /^(INVALID_DOCUMENT|TOO_LARGE|ENCRYPTED|UNSUPPORTED_CONTENT)$/.test(code),
        code,
      )
    }
  }
})

const childrenOf = (pid) =>
  fs
    .readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' '))
    .filter(Boolean)
const hasEnded = (pid) => !fs.existsSync(`/proc/${pid}/fd/0`)
const skip = process.platform !== 'linux'

test('one child reads file after file, and is replaced if it is killed', { skip }, async () => {
  await read('plan.docx')
  const before = childrenOf(process.pid)
  for (let round = 0; round < 5; round++) await read('plan.docx')
  assert.deepEqual(childrenOf(process.pid), before)
  for (const pid of before) process.kill(pid, 'SIGKILL')
  await until(() => before.every(hasEnded))
  assert.equal(await read('plan.docx'), PLAN)
})

test('a child at work ends with its parent', { skip }, async () => {
  const { child } = start(['-'], { input: docx(paragraph('Text.').repeat(300_000)) })
  await until(() => childrenOf(child.pid).length > 0)
  const children = childrenOf(child.pid)
  child.kill('SIGKILL')
  await until(() => children.every(hasEnded))
})
