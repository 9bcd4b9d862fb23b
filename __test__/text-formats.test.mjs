// CSV, notebooks, MHTML, source code and text.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { extract, extractBytes, extractHtml } from 'cyte'
import { cyte } from './support/cli.mjs'
import { dice } from './support/dice.mjs'
import { scratch } from './support/files.mjs'
import { readMarkdown } from './support/markdown.mjs'
import { serve, typed } from './support/site.mjs'
import { docx, paragraph } from './support/zip.mjs'

const read = async (name, text) => (await extractBytes(Buffer.from(text), { name })).markdown

test('a CSV gives one table, however it was saved', async () => {
  const table = '| City | Rate |\n| --- | --- |\n| Köln | 1,5 |\n| Paris<br>Nord | \\*2\\* |\n'
  const semicolons = 'City;Rate\nKöln;1,5\n"Paris\nNord";*2*\n'
  for (const saved of [
    'City,Rate\nKöln,"1,5"\n"Paris\nNord",*2*',
    semicolons,
    semicolons.replaceAll(';', '\t'),
    semicolons.replaceAll(';', '|'),
    `\ufeff${semicolons.replaceAll('\n', '\r\n')}`,
    `sep=;\r\n${semicolons}`,
    `\n;\n${semicolons.replace('Rate\n', 'Rate;;\n\n')};\n\n`,
    Buffer.from(semicolons, 'latin1'),
    Buffer.from(`\ufeff${semicolons}`, 'utf16le'),
  ]) {
    assert.equal(await read('Rates.CSV', saved), table, String(saved))
  }
  assert.equal(await read('a.csv', `Rates, by city\n\n${semicolons}`), `Rates, by city\n\n${table}`)
  assert.equal(
    await read('a.csv', 'Name\nAnnex, east\nHall\nYard\n'),
    '| Name |\n| --- |\n| Annex, east |\n| Hall |\n| Yard |\n',
  )
})

test('a quote that is never closed is named, and takes no rows with it', async () => {
  const failure = { code: 'INVALID_DOCUMENT', message: /line 3 is never closed/ }
  await assert.rejects(read('a.csv', 'a,b\n1,2\n"3,4\n5,6\n'), failure)
})

test('every cell of a CSV comes out in its place', async () => {
  const { pick, below } = dice(4)
  const pieces = ['a', 'b c', ',', ';', '|', '"', '*', '`', '<b>', '&amp;', '[x](y)', '\\', '1,5', '#', 'é']
  for (let round = 0; round < 150; round++) {
    const [separator, width] = [pick([',', ';', '\t', '|']), 2 + below(4)]
    const cell = () => `x${Array.from({ length: below(4) }, () => pick(pieces)).join('')}`
    const rows = Array.from({ length: 2 + below(5) }, () => Array.from({ length: width }, cell))
    const quoted = (text) => (/[",;|]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text)
    const text = rows.map((row) => row.map(quoted).join(separator)).join(pick(['\n', '\r\n']))
    assert.deepEqual(readMarkdown(await read('a.csv', text)).rows, rows, text)
  }
})

test('a notebook is prose, code and the output that is text', async () => {
  const code = (source, ...outputs) => ({ cell_type: 'code', source, outputs })
  const notebook = JSON.stringify({
    nbformat: 4,
    metadata: { language_info: { name: 'python' } },
    cells: [
      { cell_type: 'markdown', source: ['# Loss\n', '\n', 'A <title> of List<int>, <b>open and $x_1$'] },
      code(['for i in steps:\n', '    log(i)'], { text: ['10%\r50%'] }, { text: '\r\x1b[32mdone\x1b[0m\n' }),
      code('plot()', { data: { 'image/png': 'AAAA', 'text/plain': '<Figure size 640x480>' } }),
      code('frame', {
        data: { 'text/html': '<style>td {}</style><table><tr><th>a<th>b<tr><td>1<td>2</table>' },
      }),
      code('"```" / 0', { ename: 'TypeError', evalue: 'no', traceback: ['noise'] }),
    ],
  })
  const fenced = (language, text, fence = '```') => `${fence}${language}\n${text}\n${fence}`
  const expected = [
    '# Loss',
    'A \\<title> of List\\<int>, **open and $x_1$**',
    fenced('python', 'for i in steps:\n    log(i)'),
    fenced('text', 'done'),
    fenced('python', 'plot()'),
    fenced('python', 'frame'),
    '| a | b |\n| --- | --- |\n| 1 | 2 |',
    fenced('python', '"```" / 0', '````'),
    fenced('text', 'TypeError: no'),
  ]
  for (const name of ['loss.ipynb', undefined])
    assert.equal(await read(name, notebook), `${expected.join('\n\n')}\n`)
  await assert.rejects(read('loss.ipynb', notebook.slice(0, -9)), { code: 'INVALID_DOCUMENT' })
})

test('an MHTML file is its page, with links from where it was saved', async () => {
  const saved = [
    'From: <Saved by Blink>\nContent-Type: multipart/related;\n\tboundary="B"\n',
    '--B\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable',
    'Content-Location: https://example.com/docs/a\n',
    '<meta charset=3Dlatin1><h1>Caf=E9</h1><p>Requests are <a href=3D"b">ret=\nried</a>.</p>',
    '--B\nContent-Type: text/html\n\n<p>A frame.</p>\n--B--\n',
  ].join('\n')
  const expected = '# Café\n\nRequests are [retried](https://example.com/docs/b).\n'
  for (const name of ['a.mhtml', 'a.doc', undefined]) {
    assert.equal(await read(name, saved.replaceAll('\n', '\r\n')), expected)
  }
})

test('source, JSON and YAML are fenced, and text passes through', async (t) => {
  const source = '# A comment\nif a <b:\n\tprint("&amp;")'
  assert.equal(
    await read('a.py', `${source}\n`.replaceAll('\n', '\r\n')),
    `\`\`\`python\n${source}\n\`\`\`\n`,
  )
  assert.equal(await read('Dockerfile', 'FROM a'), '```dockerfile\nFROM a\n```\n')
  assert.equal(await read('a.yml', 'a: 1'), '```yaml\na: 1\n```\n')
  assert.equal(await read(undefined, '{"a": "<p>"}'), '```json\n{"a": "<p>"}\n```\n')
  const text = 'Title\n=====\n\nUse Vec<T>  here.\n'
  for (const name of ['a.md', 'a.mdx', 'a.rst', 'a.log', 'README', undefined])
    assert.equal(await read(name, text), text)

  assert.equal(await read('a.log', '\x1b[31mfailed\x1b[0m\n'), 'failed\n')

  const site = await serve(t, {
    '/raw/a.py': typed('text/plain', 'a = 1'),
    '/api': typed('application/ld+json', '[1]'),
    '/download': {
      headers: {
        'content-type': 'application/octet-stream',
        'content-disposition': 'attachment; filename="a.csv"',
      },
      body: 'a,b\n1,2',
    },
  })
  const fetched = await Promise.all(['/raw/a.py', '/api', '/download'].map((at) => extract(site.url + at)))
  assert.deepEqual(
    fetched.map(({ markdown }) => markdown),
    ['```python\na = 1\n```\n', '```json\n[1]\n```\n', '| a | b |\n| --- | --- |\n| 1 | 2 |\n'],
  )
})

test('the command reads a file by its name, and standard input by its bytes or --name', async (t) => {
  const cwd = scratch(t)
  fs.writeFileSync(path.join(cwd, 'a.tsv'), 'a\tb\n1\t2\n')
  const table = '| a | b |\n| --- | --- |\n| 1 | 2 |\n'
  assert.equal((await cyte(['a.tsv'], { cwd })).stdout, table)
  assert.equal((await cyte(['-', '--name', 'a.csv'], { input: 'a,b\n1,2' })).stdout, table)
  assert.equal((await cyte(['-'], { input: docx(paragraph('Text.')) })).stdout, 'Text.\n')
  for (const [pages, message] of [
    ['2', /a\.tsv is not a PDF/],
    ['3-1', /expected a page or a range/],
  ]) {
    const { code, stderr } = await cyte(['a.tsv', '--pages', pages], { cwd })
    assert.equal(code, 2)
    assert.match(stderr, message)
  }
})

test('extractBytes checks its arguments, and extractHtml reads only HTML', async () => {
  await assert.rejects(extractBytes('<p>Text'), { code: 'INVALID_OPTION' })
  await assert.rejects(extractBytes(Buffer.from('a'), { name: 7 }), { code: 'INVALID_OPTION' })
  await assert.rejects(extractBytes(Buffer.from('GIF89a')), { code: 'UNSUPPORTED_CONTENT' })
  const { buffer } = new TextEncoder().encode('[b](c)')
  const options = { contentType: 'text/markdown', url: new URL('https://example.com/a') }
  assert.equal((await extractBytes(buffer, options)).markdown, '[b](https://example.com/c)')
  assert.throws(() => extractHtml(docx('')), { code: 'UNSUPPORTED_CONTENT', message: /extractBytes/ })
})
