// Metadata, tables, fields by CSS and data by a model, through every way in.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import test from 'node:test'
import { load } from 'cheerio'
import { crawl, extract, extractBytes, extractHtml } from 'cyte'
import { completion, refusal, serveModel } from './support/chat-server.mjs'
import { cyte, jsonLines } from './support/cli.mjs'
import { dice } from './support/dice.mjs'
import { scratch } from './support/files.mjs'
import { page, serve, tagged } from './support/site.mjs'
import { counts, manifest, source, tracker } from './support/sync.mjs'

const url = 'https://shop.test/all/'
const tablesOf = (html, options) => extractHtml(html, { tables: true, ...options }).tables
const price = { type: 'object', properties: { price: { type: 'number' } }, required: ['price'] }

test('each kind of field', () => {
  const html = `<title>Shop</title><nav><a class="next" href="?page=2#top">Next</a></nav><h1> All
    <b>things</b></h1><ul><li data-sku="a"><h2>Cup</h2><img src="cup.png"><i>new</i><i>red</i></li>
    <li data-sku="b" hidden><h2>Pot</h2><a href="javascript:buy()">Buy</a></li></ul>`
  const fields = {
    title: 'h1',
    none: '.none',
    next: { select: '.next', attr: 'href' },
    empty: { each: '.none' },
    first: { select: 'li', fields: { name: ':scope > h2' } },
    items: {
      each: 'li',
      fields: {
        sku: { attr: 'data-sku' },
        image: { select: 'img', attr: 'src' },
        link: { select: 'a', attr: 'href' },
        tags: { each: 'i' },
      },
    },
  }
  assert.deepEqual(extractHtml(html, { url, fields }).data, {
    title: 'All things',
    none: null,
    next: `${url}?page=2#top`,
    empty: [],
    first: { name: 'Cup' },
    items: [
      { sku: 'a', image: `${url}cup.png`, link: null, tags: ['new', 'red'] },
      { sku: 'b', image: null, link: null, tags: [] },
    ],
  })
  assert.equal(extractHtml(html, { url, fields }).markdown, extractHtml(html, { url }).markdown)
})

test('wrong fields are named, and those that would fill the memory are refused', () => {
  for (const [fields, message] of [
    ['h1', /expected an object/],
    [{}, /at least one/],
    [{ a: { each: 'li', fields: { b: 'p[' } } }, /"a\.b" has "p\["/],
    [{ a: { selector: 'p' } }, /"a" must be/],
    [{ a: { select: 'p', each: 'p' } }, /both select and each/],
  ])
    assert.throws(() => extractHtml('<p>a', { fields }), { code: 'INVALID_OPTION', message })
  const fields = { a: { each: 'div', fields: { b: { each: 'div' } } } }
  const html = `${'<div>'.repeat(60)}${'x'.repeat(100_000)}`
  assert.throws(() => extractHtml(html, { fields }), { code: 'TOO_LARGE' })
})

test('selectors match what another engine matches, on random trees', () => {
  for (let seed = 0; seed < 150; seed++) {
    const { pick, below } = dice(seed)
    let count = 0
    const tree = (depth) => {
      const tag = pick(['div', 'section', 'span', 'x-card'])
      const inner = Array.from({ length: depth && below(4) }, () => pick(['', ' ', 'text']) + tree(depth - 1))
      return `<${tag} id="n${count++}" class="${pick(['a', 'b', 'a b'])}" data-k="${pick(['xy', 'yz'])}">${inner.join('')}</${tag}>`
    }
    const html = `<body><p>Some text.</p>${tree(4)}${tree(3)}`
    const parts = [
      '',
      '.a',
      '.b',
      '[data-k^=x]',
      ':first-child',
      ':last-child',
      ':nth-child(2n)',
      ':nth-of-type(2)',
      ':not(.a)',
      ':has(> span)',
      ':only-child',
    ]
    const simple = () => pick(['div', 'section', 'span', 'x-card', '[id]']) + pick(parts)
    const each =
      Array.from({ length: below(3) }, () => simple() + pick([' ', ' > ', ' + ', ' ~ '])).join('') + simple()
    const expected = load(html)(each)
      .toArray()
      .map(({ attribs }) => attribs.id)
    assert.deepEqual(extractHtml(html, { fields: { ids: { each, attr: 'id' } } }).data.ids, expected, each)
  }
})

test('a table has its merged cells resolved, and layout is no table', () => {
  const html = `<table role="presentation"><tr><td>Menu<td>Page<tr><td>a<td>b</table>
    <table hidden><tr><th>a<th>b<tr><td>1<td>2</table>
    <table id="sales"><caption>Sales</caption><tr><th rowspan="2">Region<th colspan="2">2026<tr><th>Q1<th>Q2
    <tr><td rowspan="2">North<td colspan="2">none<tr><td>1<br>2<td><img alt="yes" src="y.png"><tr><td>South</table>
    <table><tr><td>a<td>b<tr><td>c<td>d</table>
    <div role="table"><div role="row"><div>K</div><div>V</div></div><div role="row"><div>k</div><div>v</div></div></div>`
  const sales = {
    caption: 'Sales',
    header: ['Region', '2026 / Q1', '2026 / Q2'],
    rows: [
      ['North', 'none', 'none'],
      ['North', '1 2', 'yes'],
      ['South', '', ''],
    ],
  }
  assert.deepEqual(tablesOf(html), [
    sales,
    {
      caption: null,
      header: [],
      rows: [
        ['a', 'b'],
        ['c', 'd'],
      ],
    },
    { caption: null, header: ['K', 'V'], rows: [['k', 'v']] },
  ])
  assert.deepEqual(tablesOf(html, { select: '#sales' }), [sales])
})

test('any spans give rows of one length that hold every cell', () => {
  for (let seed = 0; seed < 200; seed++) {
    const { below } = dice(seed)
    const names = []
    const cell = () =>
      `<td colspan="${below(4)}" rowspan="${below(4)}">c${names.push(`c${names.length + 1}`)}`
    const row = () => `<tr>${Array.from({ length: 2 + below(3) }, cell).join('')}`
    const [{ rows }] = tablesOf(`<table>${Array.from({ length: 2 + below(4) }, row).join('')}</table>`)
    assert.equal(new Set(rows.map(({ length }) => length)).size, 1)
    assert.deepEqual(
      names.filter((name) => !rows.flat().includes(name)),
      [],
    )
  }
})

test('documents and Markdown have tables too', async () => {
  for (const [name, text] of [
    ['a.csv', 'k,v\na,1\n'],
    ['a.md', '| k | v |\n|-|-|\n| **a** | 1 |\n'],
  ]) {
    const { tables } = await extractBytes(Buffer.from(text), { name, tables: true })
    assert.deepEqual(tables, [{ caption: null, header: ['k', 'v'], rows: [['a', '1']] }])
  }
})

test('cyte tables prints CSV whose cells stay text', async () => {
  const cells = ['=1+1', '@SUM(A1)', '-2+3', '+cmd', '-5.5%', 'a, "b"']
  const input = `<table><tr><th>k<th>v${cells.map((cell) => `<tr><td>x<td>${cell}`).join('')}</table><table><tr><th>a<th>b<tr><td>1<td>2</table>`
  const [all, second, third] = await Promise.all(
    [[], ['--table', '2'], ['--table', '3']].map((flags) => cyte(['tables', '-', ...flags], { input })),
  )
  assert.equal(all.stdout, `k,v\nx,'=1+1\nx,'@SUM(A1)\nx,'-2+3\nx,'+cmd\nx,-5.5%\nx,"a, ""b"""\n\na,b\n1,2\n`)
  assert.deepEqual([second.stdout, third.code], ['a,b\n1,2\n', 1])
})

test('metadata has the tags, the JSON-LD and the response', async (t) => {
  const head = `<link rel="canonical" href="/cup"><meta property="og:image" content="/cup.png">
    <meta property="og:site_name" content="Shop"><meta property="og:type" content="product"><meta name="csrf-token" content="x">
    <script type="application/ld+json">[{"@type": "Product"}]</script><script type="application/ld+json">{broken</script>`
  const site = await serve(t, { '/': page('Cup').replace('</head>', `${head}</head>`) })
  assert.deepEqual(JSON.parse((await cyte([site.url, '--metadata'])).stdout).metadata, {
    canonical: `${site.url}/cup`,
    image: `${site.url}/cup.png`,
    siteName: 'Shop',
    type: 'product',
    status: 200,
    contentType: 'text/html; charset=utf-8',
    meta: { 'og:image': '/cup.png', 'og:site_name': 'Shop', 'og:type': 'product' },
    jsonLd: [{ '@type': 'Product' }],
  })
})

const product = (cost) => tagged(page('Cup').replace('<main>', `<main data-cost="${cost}">`))
const fields = { cost: { select: 'main', attr: 'data-cost' } }

test('a crawl gives data for pages that differ only in it, from its store too', async (t) => {
  const site = await serve(t, { '/': tagged(page('Home', ['/a', '/b'])), '/a': product(1), '/b': product(2) })
  const [output, costs] = [scratch(t), (pages) => pages.map(({ data }) => data.cost)]
  await crawl(site.url, { output, delay: 0 })
  const flags = ['-o', output, '--delay', '0', '--fields', JSON.stringify(fields)]
  assert.deepEqual(costs(jsonLines((await cyte(['crawl', site.url, ...flags])).stdout).slice(0, -1)), [
    null,
    '1',
    '2',
  ])
  const again = await crawl(site.url, { output, delay: 0, fields })
  assert.deepEqual([again.pagesReused, costs(again.pages)], [3, [null, '1', '2']])
})

test('in sync, a change in the fields alone is an update', async (t) => {
  const site = await serve(t, { '/a': product(1) })
  const [store, given] = [tracker(t, { fields }), manifest(source(site, ['/a']))]
  assert.deepEqual(counts(await store.sync(given)), { new: 1 })
  assert.deepEqual(counts(await store.sync(given)), { unchanged: 1 })
  site.routes['/a'] = product(2)
  assert.deepEqual(counts(await store.sync(given)), { updated: 1 })
  const [{ data, delta_class, cause }] = (await store.export(null, { changed: true })).records
  assert.deepEqual([data, delta_class, cause], [{ cost: '2' }, 'updated', 'site'])
  assert.match((await cyte(['diff'], { cwd: store.cwd })).stdout, /^- +"cost": "1"\n\+ +"cost": "2"$/m)
})

test("a model's reply is checked against the schema", async (t) => {
  const [site, model] = [await serve(t, { '/': page('Cup') }), await serveModel(t)]
  const read = (reply, schema = price) => {
    model.answer = () => reply
    return extract(site.url, { ...model.options, schema, prompt: 'In euros.' })
  }
  assert.deepEqual((await read(completion('```json\n{"price": 3}\n```'))).data, { price: 3 })
  const { messages, response_format } = model.calls[0].body
  assert.deepEqual(response_format.json_schema.schema, price)
  assert.match(messages.map(({ content }) => content).join(), /In euros\..*all about Cup/s)
  assert.deepEqual((await read(completion('Here: [{"price": 3}]'), { type: 'array', items: price })).data, [
    { price: 3 },
  ])
  await assert.rejects(read(completion({ price: '3' })), {
    code: 'MODEL',
    message: /breaks the schema.*\/price/,
  })
  for (const reply of [completion('Three.'), completion('{"price": 3}', 'length'), refusal(401, 'No.')])
    await assert.rejects(read(reply), { code: 'MODEL' })
})

test('a schema that cannot be used is refused before any request, and reads no file', async (t) => {
  const [site, model, file] = [await serve(t), await serveModel(t), path.join(scratch(t), 'schema.json')]
  fs.writeFileSync(file, JSON.stringify(price))
  for (const options of [
    { schema: { type: 'thing' } },
    { schema: { $ref: `file://${file}` } },
    { schema: price, fields },
    { schema: price, llm: false },
  ])
    await assert.rejects(extract(site.url, { ...model.options, ...options }), {
      code: 'INVALID_OPTION',
      message: /--schema/,
    })
  assert.deepEqual([site.requests, model.calls], [[], []])
})

test('in a crawl, a bad reply fails its page alone, and good ones are kept', async (t) => {
  const site = await serve(t, { '/': page('Home', ['/a']), '/a': page('Odd') })
  const model = await serveModel(t, ({ title }) => completion(title === 'Odd' ? {} : { price: 1 }))
  const options = { ...model.options, output: scratch(t), delay: 0 }
  await crawl(site.url, options)
  assert.equal(model.calls.length, 0)
  for (const calls of [2, 3]) {
    const { pages, pagesSucceeded, pagesFailed } = await crawl(site.url, { ...options, schema: price })
    assert.deepEqual(
      pages.map(({ data, code }) => data ?? code),
      [{ price: 1 }, 'MODEL'],
    )
    assert.deepEqual([pagesSucceeded, pagesFailed, model.calls.length], [1, 1, calls])
  }
})
