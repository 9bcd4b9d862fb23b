// Options, metadata, encodings and the pages that only stand in for one.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { extractHtml } from 'cyte'
import { parse } from 'yaml'

const url = 'https://www.shop.example/blog/post'
const SENTENCE = 'The server writes every job to disk before it answers, so a restart loses nothing.'
const article = ({ menu = 'Home', word = 'first', head = '<title>Jobs | Shop</title>' } = {}) => `${head}
  <nav><a href="/">${menu}</a></nav>
  <main><h1>Jobs</h1><p>The ${word} <a href="more#part">step</a>. ${SENTENCE}<p class=extra>${SENTENCE}
  <img alt=Chart src=c.png></main><footer>${menu} <a href="https://other.example/x">Other</a></footer>`
const markdown = (options) => extractHtml(article(), { url, ...options }).markdown

test('each option changes what is kept', () => {
  assert.doesNotMatch(markdown(), /Home/)
  assert.match(markdown({ full: true }), /Home.*Other/s)
  assert.equal(markdown({ select: 'footer a' }), '# Jobs\n\n[Other](https://other.example/x)\n')
  assert.doesNotMatch(markdown({ remove: 'p[class^=ex]' }), /Chart/)
  assert.match(markdown(), /\[step\]\(https:\/\/www.shop.example\/blog\/more#part\).*!\[Chart\]/s)
  assert.match(markdown({ links: false }), /first step\..*!\[Chart\]/s)
  assert.doesNotMatch(markdown({ images: false }), /Chart/)
  assert.throws(() => markdown({ select: '.absent' }), { code: 'NOT_FOUND' })
})

test('explain names what was dropped', () => {
  const { dropped } = extractHtml(`${article()}<p hidden id=a>Secret`, { explain: true })
  assert.deepEqual(dropped.at(-1), { element: 'p#a', reason: 'hidden from readers', text: 'Secret' })
  assert.equal(dropped[0].element, 'nav')
})

test('frontmatter is YAML whatever the page says, and is not hashed', () => {
  const html = article({ head: '<meta name=description content="no: \'x\' &quot;y&quot;&#10;--- #z">' })
  const page = extractHtml(html, { url, frontmatter: true })
  assert.deepEqual(parse(page.markdown.split(/^---\n/m)[1]), {
    title: 'Jobs',
    url,
    description: `no: 'x' "y" --- #z`,
  })
  assert.equal(page.contentHash, extractHtml(html, { url }).contentHash)
})

test('the hash follows the content and not the menu', () => {
  const hash = (change) => extractHtml(article(change), { url }).contentHash
  assert.equal(hash({ menu: 'A much longer menu than before' }), hash())
  assert.notEqual(hash({ word: 'second' }), hash())
})

test('links cover the whole page, each once', () => {
  const html = `<a href="/a#x">A é</a><a href="/a#y">again</a><a href="#top">top</a><a href="mailto:a@b.c">mail</a>
    <a href="http://[">bad</a><a href="http://u:p@shop.example/b" aria-label=B></a><a href="#/guide#install">Guide</a>
    <map><area href="//other.example/c" alt=C></map><a href="/d%20e/"></a>`
  assert.deepEqual(extractHtml(html, { url }).links, [
    { title: 'A é', url: 'https://www.shop.example/a', type: 'internal' },
    { title: 'B', url: 'http://shop.example/b', type: 'internal' },
    { title: 'Guide', url: `${url}#/guide`, type: 'internal' },
    { title: 'C', url: 'https://other.example/c', type: 'external' },
    { title: 'd e', url: 'https://www.shop.example/d%20e/', type: 'internal' },
  ])
  assert.equal(extractHtml('<a href="../x.html">X</a>').markdown, '[X](../x.html)\n')
})

test('the title is the one that readers see, without the site', () => {
  const title = (html) => extractHtml(html, { url }).title
  assert.equal(title('<title>Prices - Acme Corp</title><p>Text'), 'Prices')
  assert.equal(
    title('<title>Docs: Sums</title><div class=title>Docs: Sums</div><h1>One</h1><h1>Two</h1>'),
    'Docs: Sums',
  )
  assert.equal(title('<title>Lists (The Manual)</title><h4>5.4 Lists</h4><p>Text'), '5.4 Lists')
  assert.equal(title('<title>Shop: Prices</title><p>Text'), 'Prices')
  assert.equal(
    title(
      '<title>App</title><aside class=sidebar><h1><a href=/>App</a></h1></aside><main><h1>Hi</h1><p>Text',
    ),
    'Hi',
  )
  assert.equal(extractHtml('<title>Hi</title><h1>Hi</h1><h2>Hi</h2><p>Text').markdown, '# Hi\n\nText\n')
})

test('author, date and language come from declarations or from the byline', () => {
  const facts = (html) => {
    const { author, published, lang } = extractHtml(html, { url })
    return [author, published, lang]
  }
  const graph = [
    { '@type': 'BlogPosting', author: { '@id': '#a' }, datePublished: '2024-03-05T10:00:00Z' },
    { '@type': 'Person', '@id': '#a', name: 'A &amp; B' },
  ]
  const script = `<script type="application/ld+json">${JSON.stringify({ '@graph': graph })}</script>`
  assert.deepEqual(facts(`<html lang=en_GB>${script}<p>Text`), ['A & B', '2024-03-05', 'en-GB'])
  const byline = (date) => `<h1>T</h1><p class=byline>By The Editors</p><p class=date>${date}<p>Text`
  assert.deepEqual(facts(byline('3rd March 2024')), ['The Editors', '2024-03-03', null])
  assert.equal(facts(byline('01/02/2024'))[1], null)
})

test('a thin page gives the article in its JSON-LD', () => {
  const json = JSON.stringify({ '@type': 'NewsArticle', headline: 'News', articleBody: 'One <b.\nTwo.' })
  const html = `<script type="application/ld+json">${json}</script><div id=root></div><script src=a.js></script>`
  assert.equal(extractHtml(html).markdown, '# News\n\nOne \\<b.\n\nTwo.\n')
})

test('bytes are decoded by BOM, then meta, then their looks', () => {
  const text = (bytes) => extractHtml(bytes).markdown.trim()
  const french = "Le café était très apprécié à l'hôtel, où l'été durait."
  assert.equal(text(Buffer.from('\ufeff<meta charset=latin1><p>é')), 'é')
  assert.equal(text(Buffer.from('\ufeff<p>é', 'utf16le')), 'é')
  assert.equal(text(Buffer.from('<meta charset=KOI8-R><p>\xc4\xc1', 'latin1')), 'да')
  assert.equal(text(Buffer.from(`<p>${french}`, 'latin1')), french)
  assert.equal(text(Buffer.from(article().replaceAll('\n', '\r\n'))), text(Buffer.from(article())))
  assert.throws(() => text(Buffer.from('%PDF-1.7\n')), { code: 'UNSUPPORTED_CONTENT' })
})

test('shells and bot checks are reported, and short pages are not', () => {
  const script = '<script src=app.js></script>'
  for (const [html, code] of [
    [`<title>App</title><div id=root></div>${script}`, 'NEEDS_JAVASCRIPT'],
    [`<app-root>Loading…</app-root>${script}`, 'NEEDS_JAVASCRIPT'],
    [
      `<noscript>You need to enable JavaScript to run this app.</noscript><div id=x></div>${script}`,
      'NEEDS_JAVASCRIPT',
    ],
    [`<title>Just a moment...</title><h1>a.example</h1><script>window._cf_chl_opt={}</script>`, 'BLOCKED'],
  ]) {
    assert.throws(() => extractHtml(html), { code }, html)
  }
  for (const html of [
    `<div id=root><h1>Status</h1><p>All is well.</div>${script}`,
    `<h1>Lazy loading</h1><p>It is on.</p>${script}`,
    `<main><article><h1>Captchas</h1><p>They say "verify you are human". ${SENTENCE}</article></main>${script}`,
    '<nav><a href=/a>Only</a> <a href=/b>links</a></nav>',
  ]) {
    assert.match(extractHtml(html).markdown, /well|is on|human|Only/)
  }
})

test("an article comes without its readers' comments and its teasers", () => {
  const paragraphs = Array.from({ length: 30 }, (_, n) => `<p>Point ${n}. ${SENTENCE} ${SENTENCE}`).join('')
  const teasers = Array.from(
    { length: 6 },
    (_, n) => `<div class=card><a href=/${n}>Teaser number ${n}</a></div>`,
  ).join('')
  const { markdown } =
    extractHtml(`<div class=post><h1>Jobs</h1><div class=entry-content>${paragraphs}</div></div>
    <div class=related><h3>Related posts</h3>${teasers}</div><div id=comments><p>Lovely! ${SENTENCE}</div>`)
  assert.equal(markdown.match(/Point/g).length, 30)
  assert.doesNotMatch(markdown, /Teaser|Related|Lovely/)
})

test('documentation keeps the summary under its title, and every line of its code', () => {
  const summary = `<div><header><h1>Jobs</h1><p>In short.</header><div class=mdx-content><p>${SENTENCE}</div></div>`
  assert.equal(extractHtml(summary).markdown, `# Jobs\n\nIn short.\n\n${SENTENCE}\n`)
  const rows = ['a', '  b'].map((line) => `<tr><td class=blob-num><td>${line}`).join('')
  const listing = `<h1>Jobs</h1><div class=author>Staff</div><p>${SENTENCE}</p><table class=highlight>${rows}</table>`
  assert.match(extractHtml(listing).markdown, /```\na\n {2}b\n```/)
})
