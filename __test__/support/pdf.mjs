// Writes small PDFs. Places are in points from the top left of a Letter page.
import { createHash } from 'node:crypto'

const HEIGHT = 792
const standard = (name) => `<</Type/Font/Subtype/Type1/BaseFont/${name}/Encoding/WinAnsiEncoding>>`
const FONTS = {
  plain: standard('Helvetica'),
  bold: standard('Helvetica-Bold'),
  italic: standard('Helvetica-Oblique'),
  // Only its widths say that it has a fixed pitch.
  fixed: `<</Type/Font/Subtype/Type1/BaseFont/Mystery/Encoding/WinAnsiEncoding/FirstChar 32/Widths[${'600 '.repeat(224)}]>>`,
  ligatures: '<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding<</Differences[1/fi/ffl/acute]>>>>',
  unmapped:
    '<</Type/Font/Subtype/Type0/BaseFont/Cipher/Encoding/Identity-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/DW 500>>]>>',
}

const string = (text) => `(${text.replace(/[\\()]/g, '\\$&').replaceAll('•', '\x95')})`

export const text = (x, y, words, { font = 'plain', size = 10 } = {}) =>
  `BT /${font} ${size} Tf ${x} ${HEIGHT - y} Td ${string(words)} Tj ET\n`

/** Lines of text, one below the other. */
export const lines = (x, y, list, style) => list.map((line, i) => text(x, y + 12 * i, line, style)).join('')

/** Rows of cells, with their columns at `xs`. */
export const cells = (xs, y, rows, rowHeight = 18) =>
  rows.flatMap((row, i) => row.map((cell, j) => lines(xs[j], y + rowHeight * i, cell.split('\n')))).join('')

export const rule = (x0, y0, x1, y1) => `${x0} ${HEIGHT - y0} m ${x1} ${HEIGHT - y1} l S\n`

export const grid = (xs, ys) =>
  [...xs.map((x) => rule(x, ys[0], x, ys.at(-1))), ...ys.map((y) => rule(xs[0], y, xs.at(-1), y))].join('')

export const shade = (x, y, width, height) =>
  `0.9 g ${x} ${HEIGHT - y - height} ${width} ${height} re f 0 g\n`

export const scan = 'q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n'

/** A reference to a page, counted from 1. */
export const pageRef = (number) => `${98 + 2 * number} 0 R`

/**
 * A page is its content, or `{content, entries, filter}`. `objects` are by their numbers, from 10 to
 * 99. With a `password`, which may be empty, the content is encrypted.
 */
export function pdf(pages, { catalog = '', info = '', resources = '', objects = {}, password } = {}) {
  const security = password === undefined ? undefined : encryption(password)
  const fonts = Object.entries(FONTS).map(([name, font]) => `/${name} ${font}`)
  const all = {
    1: `<</Type/Catalog/Pages 2 0 R${catalog}>>`,
    2: `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, i) => pageRef(i + 1)).join(' ')}]>>`,
    3: `<<${info}>>`,
    4: `<</Font<<${fonts.join('')}>>${resources}>>`,
    5: security?.dictionary ?? 'null',
    ...objects,
  }
  for (const [i, page] of pages.entries()) {
    const { content = page, entries = '', filter = '' } = page
    const id = 100 + 2 * i
    all[id] =
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 ${HEIGHT}]/Resources 4 0 R/Contents ${id + 1} 0 R${entries}>>`
    all[id + 1] = stream(filter, security?.encrypt(id + 1, content) ?? content)
  }
  let [file, xref] = ['%PDF-1.4\n', 'xref\n']
  for (const [id, body] of Object.entries(all)) {
    xref += `${id} 1\n${String(file.length).padStart(10, '0')} 00000 n \n`
    file += `${id} 0 obj\n${body}\nendobj\n`
  }
  const trailer = `/Size ${100 + 2 * pages.length}/Root 1 0 R/Info 3 0 R${security ? '/Encrypt 5 0 R/ID[(id)(id)]' : ''}`
  return Buffer.from(`${file}${xref}trailer\n<<${trailer}>>\nstartxref\n${file.length}\n%%EOF\n`, 'latin1')
}

export const stream = (entries, content) =>
  `<<${entries}/Length ${content.length}>>\nstream\n${content}\nendstream`

/** The standard security handler at revision 2: RC4 with a 40-bit key. */
function encryption(password) {
  const padding = Buffer.from('28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a', 'hex')
  const md5 = (...parts) =>
    createHash('md5')
      .update(Buffer.concat(parts.map((part) => Buffer.from(part))))
      .digest()
  const owner = Buffer.alloc(32, 1)
  const padded = Buffer.concat([Buffer.from(password), padding]).subarray(0, 32)
  const key = md5(padded, owner, [0xfc, 0xff, 0xff, 0xff], 'id').subarray(0, 5)
  return {
    dictionary: `<</Filter/Standard/V 1/R 2/P -4/O<${owner.toString('hex')}>/U<${rc4(key, padding).toString('hex')}>>>`,
    encrypt: (id, content) =>
      rc4(md5(key, [id, id >> 8, 0, 0, 0]).subarray(0, 10), Buffer.from(content, 'latin1')).toString(
        'latin1',
      ),
  }
}

function rc4(key, bytes) {
  const state = Array.from({ length: 256 }, (_, i) => i)
  let j = 0
  const mix = (i, extra) => {
    j = (j + state[i] + extra) % 256
    ;[state[i], state[j]] = [state[j], state[i]]
    return state[(state[i] + state[j]) % 256]
  }
  for (let i = 0; i < 256; i++) mix(i, key[i % key.length])
  j = 0
  return bytes.map((byte, i) => byte ^ mix((i + 1) % 256, 0))
}
