// PDFs, from their drawing operators to Markdown.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { chromium, skip } from './support/apps.mjs'
import { dice } from './support/dice.mjs'
import { cells, grid, lines, pageRef, pdf, rule, shade, text } from './support/pdf.mjs'
import { convert, FULL, PROSE, prose, read, run } from './support/pdf-reading.mjs'

const [bold, fixed] = [{ font: 'bold' }, { font: 'fixed' }]

describe('reading order', () => {
  const column = (name) =>
    Array.from({ length: 6 }, (_, i) => `${name} column line ${i} goes on and on to its edge`)
  const [left, right] = [column('left'), column('next')]
  const title = text(72, 80, 'A Title That Runs Across Both Of The Columns', { size: 18 })
  const expected = `# A Title That Runs Across Both Of The Columns\n\n${[...left, ...right].join(' ')}`

  test('columns are read one after the other, however they are drawn', async (t) => {
    const byRow = cells(
      [72, 300],
      120,
      left.map((line, i) => [line, right[i]]),
      12,
    )
    for (const body of [lines(300, 120, right) + lines(72, 120, left), byRow])
      assert.equal((await convert(t, [body + title])).markdown, expected)
  })

  test('a page is read the way its text runs', async (t) => {
    const content = `0 1 -1 0 800 0 cm ${title}${lines(72, 120, left)}${lines(300, 120, right)}`
    assert.equal((await convert(t, [{ content, entries: '/Rotate 90' }])).markdown, expected)
  })

  test('a paragraph runs over a page break, and its footnote follows it', async (t) => {
    const note = text(72, 697, '1', { size: 6 }) + text(76, 700, 'See the appendix.', { size: 8 })
    const { markdown } = await convert(t, [
      lines(72, 640, [FULL, FULL]) + note,
      lines(72, 200, ['home again.']),
    ])
    assert.equal(markdown, `${PROSE}\n\n<sup>1</sup> See the appendix.`)
  })
})

describe('running heads', () => {
  const page = (head, number) => text(72, 40, head) + prose(200) + text(280, 760, `Page ${number} of 9`)

  test('heads and page numbers go, also from a part of the file', async (t) => {
    const pages = [1, 2, 3, 4].map((number) => page('Acme Handbook', number))
    assert.equal((await convert(t, pages)).text, Array(4).fill(PROSE).join(' '))
    assert.equal((await run(t, pdf(pages), '--pages', '2')).stdout.trim(), PROSE)
  })

  test('a heading stays, though it opens several pages', async (t) => {
    const opened = text(72, 80, 'Arguments', bold) + prose(104)
    const { headings } = await convert(t, [opened, opened, opened, prose(80), prose(80, 80), prose(80, 88)])
    assert.equal(headings.length, 3)
  })

  test('a heading stays, though it is numbered like its page', async (t) => {
    const { headings } = await convert(
      t,
      [1, 2, 3].map((number) => text(72, 80, `Lesson ${number}`, bold) + prose(110)),
    )
    assert.deepEqual(
      headings.map(([, title]) => title),
      ['Lesson 1', 'Lesson 2', 'Lesson 3'],
    )
  })

  test('lines that differ in their figures stay', async (t) => {
    const { text } = await convert(
      t,
      [17, 240, 95].map((sum, i) => page(`Total due ${sum}`, i + 1)),
    )
    assert.deepEqual(text.match(/Total due \d+/g), ['Total due 17', 'Total due 240', 'Total due 95'])
  })
})

describe('headings and metadata', () => {
  test('bookmarks name headings, by any kind of destination, and a loop among them ends', async (t) => {
    const pages = [
      text(72, 150, '1 Setup') + prose(180) + text(72, 300, '1.1 Linux') + prose(330),
      text(72, 150, 'Usage') + prose(180),
    ]
    const { headings } = await convert(t, pages, {
      info: '/Title(Handbook)',
      catalog: `/Outlines<</First 10 0 R>>/Names<</Dests 13 0 R>>/Dests<</old[${pageRef(2)}/Fit]>>`,
      objects: {
        10: `<</Title(Setup)/Dest[${pageRef(1)}/XYZ 0 650 0]/First 11 0 R/Next 12 0 R>>`,
        11: '<</Title(Linux)/A<</S/GoTo/D(new)>>>>',
        12: '<</Title<FEFF00550073006100670065>/Dest/old/Next 10 0 R>>',
        13: `<</Kids[13 0 R<</Names[(new)<</D[${pageRef(1)}/FitH 500]>>]>>]>>`,
      },
    })
    assert.deepEqual(headings, [
      [1, 'Handbook'],
      [2, '1 Setup'],
      [3, '1.1 Linux'],
      [2, 'Usage'],
    ])
  })

  test('without bookmarks, size and weight tell headings from captions', async (t) => {
    const content = [
      text(72, 80, 'Handbook', { size: 22 }),
      text(72, 130, 'Setup', { size: 15 }) + prose(150),
      text(72, 220, 'On Linux', bold) + prose(234),
      text(72, 300, 'Figure 1: A fox', bold) + prose(330),
    ]
    assert.deepEqual((await convert(t, [content.join('')])).headings, [
      [1, 'Handbook'],
      [2, 'Setup'],
      [3, 'On Linux'],
    ])
  })

  test('a title that follows other text is written once', async () => {
    for (const info of ['', '/Title(Handbook)']) {
      const { title, markdown } = await read(
        pdf([prose(150) + text(72, 230, 'Handbook', { size: 22 }) + prose(260)], { info }),
      )
      assert.deepEqual([title, markdown.trim()], ['Handbook', `${PROSE}\n\n# Handbook\n\n${PROSE}`])
    }
  })

  test('a file says who wrote it and when, but its producer’s stand-ins are ignored', async () => {
    const info = '/Title(Foxes)/Author(Ada Byron)/CreationDate(D:20240131120000Z)'
    const { title, author, published, lang } = await read(
      pdf([prose(200)], { info, catalog: '/Lang(en-GB)' }),
    )
    assert.deepEqual([title, author, published, lang], ['Foxes', 'Ada Byron', '2024-01-31', 'en-GB'])
    for (const junk of ['Microsoft Word - x.doc', 'Untitled 1', 'report.indd', 'PowerPoint Presentation']) {
      const page = await read(pdf([prose(200)], { info: `/Title(${junk})/Author(Administrator)` }))
      assert.deepEqual([page.markdown.trim(), page.author ?? null], [PROSE, null])
    }
  })
})

describe('code', () => {
  test('a listing keeps its indentation, columns and blank lines over a page break', async (t) => {
    const listing = [
      'def f(x):',
      '    a      = 1    # one',
      '    longer = 22   # two',
      '    b      = 3    # three',
      '',
      '    if x:',
      '        return a',
    ]
    const placed = (y, part) =>
      part.map((line, i) => text(90 + 6 * line.search(/\S|$/), y + 12 * i, line.trim(), fixed)).join('')
    const { code } = await convert(t, [
      prose(500) + placed(560, listing.slice(0, 6)),
      placed(200, listing.slice(6)) + prose(240),
    ])
    assert.deepEqual(
      code.map(({ text }) => text),
      [listing.join('\n')],
    )
  })

  test('a term that is being defined is no listing', async (t) => {
    const { markdown } = await convert(t, [prose(150) + text(72, 210, '--quiet', fixed) + prose(222, 110)])
    assert.equal(markdown, `${PROSE}\n\n\`--quiet\`\n\n${PROSE}`)
  })

  test('prose that opens with a name is no part of the listing above it', async (t) => {
    const content =
      lines(72, 210, ['make', 'make all'], fixed) +
      text(72, 234, 'make', fixed) +
      text(99, 234, 'builds all of it.')
    assert.equal((await convert(t, [prose(150) + content])).code[0].text, 'make\nmake all')
  })

  test('typewritten prose is no listing', async (t) => {
    assert.equal((await convert(t, [lines(72, 200, [FULL, FULL, 'home again.'], fixed)])).markdown, PROSE)
  })
})

describe('tables', () => {
  const rows = [
    ['City', 'Country', 'People'],
    ['Paris', 'France', '2,100'],
    ['Bonn', '', '330'],
    ['Porto', 'Portugal', '230'],
  ]
  const [xs, edges] = [
    [76, 176, 276],
    [72, 172, 272, 372],
  ]
  const looks = {
    'a grid': grid(edges, [288, 306, 324, 342, 360]),
    'three level rules': [288, 306, 360].map((y) => rule(72, y, 372, y)).join(''),
    stripes: [288, 324].flatMap((y) => edges.slice(0, 3).map((x) => shade(x, y, 100, 18))).join(''),
    'no rules': '',
  }
  for (const [look, drawn] of Object.entries(looks)) {
    test(`with ${look}`, async (t) => {
      assert.deepEqual(
        (await convert(t, [prose(200) + drawn + cells(xs, 300, rows) + prose(420)])).rows,
        rows,
      )
    })
  }

  test('wrapped cells are joined, and a merged one is in each of its rows', async (t) => {
    const drawn = grid([72, 172, 272], [288, 318, 378]) + rule(172, 348, 272, 348)
    const content = cells(
      xs,
      300,
      [
        ['Animal', 'Food'],
        ['Fox', 'Mice and\nBerries'],
        ['', 'Eggs'],
      ],
      30,
    )
    assert.deepEqual((await convert(t, [drawn + content])).rows, [
      ['Animal', 'Food'],
      ['Fox', 'Mice and Berries'],
      ['Fox', 'Eggs'],
    ])
  })

  test('one that goes on over pages is one, with its header once', async (t) => {
    const pages = rows.slice(1).map((row) => grid(edges, [48, 66, 84]) + cells(xs, 60, [rows[0], row]))
    assert.deepEqual((await convert(t, pages)).rows, rows)
  })

  test('one that is left to be filled in keeps its columns', async (t) => {
    const drawn = looks['three level rules'] + text(76, 300, 'City', bold) + text(176, 300, 'Country', bold)
    const { rows } = await convert(t, [drawn + cells(xs, 318, [['Paris'], ['Bonn'], ['Porto']])])
    assert.deepEqual(rows, [
      ['City', 'Country'],
      ['Paris', ''],
      ['Bonn', ''],
      ['Porto', ''],
    ])
  })

  test('the axes of a chart are no table', async (t) => {
    const ticks = [
      ['400', '8%'],
      ['300', '6%'],
      ['200', '4%'],
      ['100', '2%'],
    ]
    assert.deepEqual((await convert(t, [prose(200) + cells([72, 300], 300, ticks)])).rows, [])
  })
})

describe('text', () => {
  test('lists nest and keep their numbers', async (t) => {
    const items =
      lines(72, 200, ['• Fruit']) + lines(90, 212, ['3. Apple', '4. Pear']) + lines(72, 236, ['• Bread'])
    assert.equal((await convert(t, [items])).markdown, '- Fruit\n\n  3. Apple\n  4. Pear\n- Bread')
  })

  test('a link covers its own words', async (t) => {
    const entries =
      '/Annots[<</Subtype/Link/Rect[91 588 133 602]/A<</S/URI/URI(https://example.com/guide)>>>>]'
    const { markdown } = await convert(t, [{ content: text(72, 200, 'See the guide.'), entries }])
    assert.equal(markdown, 'See [the guide](https://example.com/guide).')
  })

  test('a hyphen that breaks a word goes, and a real one stays', async (t) => {
    const ends = [
      'inter-',
      'national well-',
      'known Anglo-',
      'Saxon pre-',
      'and tar-',
      'ball as in tar-ball.',
    ]
    const content = lines(
      72,
      200,
      ends.map((end) => end.replace(/\S+$/, `${FULL} $&`)),
    )
    const { text } = await convert(t, [content])
    assert.equal(
      text.replaceAll(`${FULL} `, ''),
      'international well-known Anglo-Saxon pre- and tar-ball as in tar-ball.',
    )
  })

  test('ligatures, accents, letter spacing and overprinting leave plain words', async (t) => {
    const content = [
      'BT /ligatures 10 Tf 72 600 Td [(A \\001ne wa\\002e caf\\003) 390 (e.)] TJ ET',
      'BT /plain 10 Tf 72 560 Td [(W) -200 (I) -200 (D) -200 (E) -700 (it) -300 (is) -300 (a) -300 (fact.)] TJ ET',
      text(72, 280, 'Twice over.') + text(72.3, 280, 'Twice over.'),
    ]
    assert.equal(
      (await convert(t, [content.join('\n')])).text,
      'A fine waffle café. WIDE it is a fact. Twice over.',
    )
  })

  test('the values of a form are kept', async (t) => {
    const options = { catalog: '/AcroForm<</Fields[10 0 R]>>', objects: { 10: '<</FT/Tx/T(Name)/V(Ada)>>' } }
    assert.equal((await convert(t, [prose(200)], options)).text, `${PROSE} Name: Ada`)
  })

  test('no word is lost or repeated, whatever the layout', async () => {
    for (let seed = 0; seed < 60; seed++) {
      const { below, oneIn, pick } = dice(seed)
      const drawn = []
      const word = () => drawn[drawn.push(`w${drawn.length}x`) - 1]
      const phrase = (most) => Array.from({ length: 1 + below(most) }, word).join(' ')
      const some = (most, make) => Array.from({ length: 1 + below(most) }, make)
      const style = () => ({
        font: pick(['plain', 'plain', 'bold', 'italic', 'fixed']),
        size: pick([7, 10, 10, 12]),
      })
      const table = (x, y) =>
        cells(
          [x + 4, x + 74, x + 144],
          y + 12,
          some(4, () => some(3, word)),
        )
      const parts = [
        (x, y) =>
          lines(
            x,
            y,
            some(6, () => phrase(5)),
            style(),
          ),
        (x, y) =>
          lines(
            x,
            y,
            some(4, () => `${pick(['•', '1.', '-', 'a)'])} ${phrase(4)}`),
          ),
        (x, y) => table(x, y) + grid([x, x + 70, x + 140, x + 210], [y, y + 18, y + 36, y + 72]),
        (x, y) => table(x, y) + rule(x, y, x + 210, y) + rule(x, y + 72, x + 210, y + 72),
        (x, y) => `BT /plain 8 Tf 0 1 -1 0 ${x + 230} ${720 - y} Tm (${phrase(2)}) Tj ET\n`,
        table,
      ]
      const slots = [30, 120, 210, 300, 390, 480, 570, 690].flatMap((y) => [
        [40, y],
        [320, y],
      ])
      const page = () =>
        slots.map(([x, y]) => (oneIn(4) ? '' : pick(parts)(x + below(20), y + below(8)))).join('')
      const { markdown } = await read(pdf(some(4, page)))
      // A merged cell is written in each of its rows.
      const found = markdown.match(/w\d+x/g)
      assert.deepEqual([...new Set(found)].sort(), drawn.sort(), `seed ${seed}`)
      const outsideTables = markdown.replace(/^\|.*/gm, '').match(/w\d+x/g) ?? []
      assert.equal(outsideTables.length, new Set(outsideTables).size, `seed ${seed}`)
    }
  })

  test('a page that a browser printed comes back', { skip }, async (t) => {
    const browser = await (await import('playwright-core')).chromium.launch({ executablePath: chromium })
    t.after(() => browser.close())
    const page = await browser.newPage()
    await page.setContent(`<title>Guide</title><h1>Guide</h1>
      <p>An efficient <a href="https://example.com/">office</a> runs <code>make all</code> every <b>single</b> day, on H<sub>2</sub>O.</p>
      <h2>Steps</h2><ul><li>First<ul><li>Inner</ul><li>Second</ul><pre>if (ready) {\n  start(1, 2);\n}</pre>
      <table border=1 style="border-collapse: collapse"><tr><th>Name<th>Size<tr><td>one<td>1<tr><td>two<td>2</table>`)
    const { stdout } = await run(t, await page.pdf())
    const blocks = [
      '# Guide',
      'An efficient [office](https://example.com/) runs `make all` every **single** day, on H<sub>2</sub>O.',
      '## Steps',
      '- First\n  - Inner\n- Second',
      '```\nif (ready) {\n  start(1, 2);\n}\n```',
      '| Name | Size |\n| --- | --- |\n| one | 1 |\n| two | 2 |',
    ]
    assert.equal(stdout.trim(), blocks.join('\n\n'))
  })
})
