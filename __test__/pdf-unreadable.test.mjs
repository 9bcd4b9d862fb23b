// PDFs that are scanned, encrypted, damaged or built to mislead.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { constants, deflateRawSync, deflateSync } from 'node:zlib'
import { crawl } from 'cyte'
import { scratch } from './support/files.mjs'
import { pdf, scan, stream, text } from './support/pdf.mjs'
import { convert, PROSE, prose, read, run } from './support/pdf-reading.mjs'

const cipher = text(72, 200, '\0\x05\0\x06\0\x07\0\x08', { font: 'unmapped' })
const broken = { content: 'not deflated', filter: '/Filter/FlateDecode' }
const failures = {
  'a scan': [pdf([scan, scan + text(500, 770, 'DOC-0001')]), 'NEEDS_OCR', /a\.pdf is a scan.*OCR/],
  'fonts with no encoding': [pdf([cipher]), 'NEEDS_OCR', /no usable encoding/],
  'a password': [pdf([prose(200)], { password: 'secret' }), 'ENCRYPTED', /a\.pdf needs a password/],
  'a file cut short': [pdf([prose(200)]).subarray(0, 150), 'INVALID_DOCUMENT', /a\.pdf/],
  'a broken stream': [pdf([broken]), 'INVALID_DOCUMENT', /a\.pdf/],
  'a page tree that is only a loop': [
    pdf([], { objects: { 2: '<</Type/Pages/Kids[2 0 R]>>' } }),
    'INVALID_DOCUMENT',
    /no pages/,
  ],
}
for (const [name, [bytes, code, message]] of Object.entries(failures)) {
  test(`${name} is an error`, () => assert.rejects(read(bytes), { code, message }))
}

test('a file that overflows the stack, inflates or never ends fails alone, and the crawl goes on', async (t) => {
  const mebibyte = deflateRawSync(Buffer.alloc(1 << 20, ' '), { finishFlush: constants.Z_FULL_FLUSH })
  const bomb = deflateSync(Buffer.concat([Buffer.from([0x78, 0x9c]), ...Array(8000).fill(mebibyte)]))
  // Each form draws the next one twice.
  const form = (id) => [id, stream('/Subtype/Form/Resources 4 0 R', `/F${id + 1} Do /F${id + 1} Do`)]
  const forms = Array.from({ length: 15 }, (_, at) => form(10 + at))
  const resources = `/XObject<<${forms.map(([id]) => `/F${id} ${id} 0 R`).join('')}>>`
  const files = {
    'a-deep.pdf': pdf([prose(200)], { catalog: `/Deep ${'['.repeat(400_000)}${']'.repeat(400_000)}` }),
    'b-bomb.pdf': pdf([{ content: bomb.toString('latin1'), filter: '/Filter[/FlateDecode/FlateDecode]' }]),
    'c-slow.pdf': pdf(Array(3000).fill('/F10 Do '.repeat(9)), {
      resources,
      objects: Object.fromEntries(forms),
    }),
    'd-sound.pdf': pdf([prose(200)]),
  }
  const folder = scratch(t)
  for (const [name, bytes] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), bytes)
  const [deep, inflated, slow, sound] = (await crawl(folder)).pages.sort((a, b) => a.url.localeCompare(b.url))
  assert.match(deep.error, /a-deep\.pdf is damaged/)
  assert.match(inflated.error, /b-bomb\.pdf (takes more than|is damaged)/)
  assert.match(slow.error, /c-slow\.pdf takes more than 10 seconds/)
  assert.equal(sound.markdown.trim(), PROSE)
})

test('pages past the end are an error', async (t) => {
  const { code, stderr } = await run(t, pdf([prose(200)]), '--pages', '2-3')
  assert.notEqual(code, 0)
  assert.match(stderr, /a\.pdf has no page 2\. Its last is page 1/)
})

test('unreadable pages among others are each named', async () => {
  const { markdown, notes } = await read(pdf([prose(200), scan, cipher, broken]))
  assert.equal(markdown.trim(), PROSE)
  for (const note of [/scanned image on page 2/, /no usable encoding on page 3/, /damaged on page 4/])
    assert.match(notes.join('\n'), note)
})

test('an empty password is no obstacle, nor is a scan with a text layer', async (t) => {
  assert.equal((await convert(t, [prose(200)], { password: '' })).text, PROSE)
  assert.equal((await convert(t, [`${scan}3 Tr ${prose(200)}`])).text, PROSE)
})

test('text that is hidden or off the page is left out', async (t) => {
  assert.equal(
    (await convert(t, [`${prose(200)}${text(900, 200, 'Outside')}3 Tr ${text(72, 400, 'Hidden')}`])).text,
    PROSE,
  )
})

test('a form that draws itself is drawn once', async (t) => {
  const objects = { 10: stream('/Subtype/Form/Resources 4 0 R', `${prose(200)}/Self Do /Self Do`) }
  assert.equal(
    (await convert(t, ['/Self Do'], { resources: '/XObject<</Self 10 0 R>>', objects })).text,
    PROSE,
  )
})
