// What is kept of pages that the scorer decides, and which pages are only a wall.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { extractHtml } from 'cyte'

const url = 'https://www.shop.example/page'
const SENTENCE = 'The server writes every job to disk before it answers, so a restart loses nothing.'
const each = (count, piece) => Array.from({ length: count }, (_, n) => piece(n)).join('')
const paragraphs = (count) => each(count, (n) => `<p>Point ${n}. ${SENTENCE} ${SENTENCE}</p>`)
const SHARE = '<div class=share><a href="https://social.example/">Share on Twitter</a></div>'
const site = (main, head = '') => `<title>Jobs | Shop</title>${head}<nav><a href=/>Home</a></nav>
  <div class=page><h1>Jobs</h1>${main}${SHARE}</div><footer>All rights reserved</footer>`
const markdown = (html) => extractHtml(html, { url }).markdown

test('a page of any length is scored, and loses no paragraph', () => {
  for (const count of [5, 500, 20_000]) {
    const got = markdown(site(`<div class=text>${paragraphs(count)}</div>`))
    assert.equal(got.match(/Point/g).length, count)
    assert.doesNotMatch(got, /Twitter/)
  }
})

test('an article that shows one section at a time keeps them all, and a lone hidden one goes', () => {
  const hidden = (name, text) =>
    `<div class="${name} hidden" style="display:none"><p>${text} ${SENTENCE}</p></div>`
  const slides = each(5, (n) => hidden('part', `Slide ${n}.`))
  const got = markdown(site(`<article>${paragraphs(1)}${slides}${hidden('note', 'Unseen.')}</article>`))
  assert.deepEqual([got.match(/Slide/g).length, got.includes('Unseen')], [5, false])
})

test('a guide that scripts would draw gives the steps that it declares', () => {
  const step = ['Stop the worker.', 'Copy its journal.'].map((text) => ({ '@type': 'HowToStep', text }))
  const guide = JSON.stringify({ '@type': 'HowTo', description: SENTENCE, step })
  const got = markdown(
    `<title>Jobs</title><script type="application/ld+json">${guide}</script><div id=root></div>`,
  )
  assert.equal(got, `# Jobs\n\n${SENTENCE}\n\n1. Stop the worker.\n2. Copy its journal.\n`)
})

test('no cell, item or line goes from what is kept', () => {
  const table =
    '<table><tr><th>Name<th>Notes<tr><td class=header><a href=/a>Alpha</a><td class=comments>Beta</table>'
  const list = `<ul>${each(4, () => `<li><div>${SENTENCE}</div>`)}<li><div class=share>Gamma</div></ul>`
  const code =
    '<div class=highlight><div class=line>run()</div><div class=line><div class=comments># Delta</div></div></div>'
  const got = markdown(site(`<div class=text>${paragraphs(3)}${table}${list}${code}${paragraphs(3)}</div>`))
  assert.match(got, /Alpha.*Beta.*Gamma.*Delta/s)
})

test('a plan keeps its price', () => {
  const plan = (n) =>
    `<div class=card><h3>Plan ${n}</h3><div class=amount>$${n + 1}9</div><p>${SENTENCE}</p></div>`
  assert.match(markdown(site(`${paragraphs(3)}<div class=grid>${each(3, plan)}</div>`)), /\$19.*\$29.*\$39/s)
})

test('ingredients that only the JSON-LD names are kept', () => {
  const recipeIngredient = ['200 g red lentils, rinsed', '2 tsp ground cumin', '750 ml hot vegetable stock']
  const head = `<script type="application/ld+json">${JSON.stringify({ '@type': 'Recipe', recipeIngredient })}</script>`
  const box = `<div class=widget><ul>${recipeIngredient.map((item) => `<li>${item}`).join('')}</ul></div>`
  assert.match(
    markdown(site(`<div class=text>${paragraphs(12)}</div>${box}`, head)),
    /lentils.*cumin.*stock/s,
  )
})

test('a recipe keeps ingredients that are links', () => {
  const head = '<script type="application/ld+json">{"@type": "Recipe"}</script>'
  const box = `<div class=field-ingredients>${each(4, (n) => `<div><a href=/spice/${n}>Spice ${n}</a></div>`)}</div>`
  assert.equal(
    markdown(site(`<div class=text>${paragraphs(12)}</div>${box}`, head)).match(/Spice/g).length,
    4,
  )
})

test('a section about comments is not taken for comments', () => {
  const links = `<div class=header><p>${each(5, (n) => `<a href=#${n}>Next</a>, `)}</div>`
  const section = `<div id=Comments>${links}<h2>Comments</h2><p>A hash starts one.</div>`
  assert.match(markdown(site(paragraphs(4) + section, '<meta name=generator content=makeinfo>')), /A hash/)
})

test('an article loses the teasers between its paragraphs', () => {
  const teaser = '<p>Lea también: <a href=/ferry>Ferry fares are to rise again in the spring</a></p>'
  const page = site(
    `<div class=text>${paragraphs(4)}${teaser}${paragraphs(4)}</div>`,
    '<meta property=og:type content=article>',
  )
  assert.doesNotMatch(markdown(page), /Ferry/)
})

test('a section that is written once for each screen comes once', () => {
  assert.equal(markdown(site(`<div>${paragraphs(2)}</div>`.repeat(3))).match(/Point/g).length, 2)
})

const SCRIPT = '<script src=app.js></script>'
const LOGIN =
  '<form><label>Email<input name=user></label><input type=password><button>Continue</button></form>'
const BANNER = '<div class=cookie-banner><p>We use cookies.</p><button>Accept all</button></div>'

test('a login form or cookie wall that is the whole page is reported', () => {
  for (const [html, message] of [
    [LOGIN, /login form/],
    [`<nav><a href=/>Home</a></nav><h1>Sign in</h1><p>Your session has ended.</p>${LOGIN}`, /login form/],
    [
      '<h1>Kirjaudu</h1><p>Istunto päättyi.<form><input type=password><button>Kirjaudu</button></form>',
      /login form/,
    ],
    ['<h1>Log in to Shop</h1><form><input type=email><button>Next</button></form>', /login form/],
    [`<header><a href=/>Shop</a></header>${BANNER}${SCRIPT}`, /cookies/],
    [
      '<h1>Before you continue</h1><p>We use cookies and data.<form><button>I agree</button></form>',
      /consent/,
    ],
  ]) {
    assert.throws(() => extractHtml(html), { code: 'BLOCKED', message }, html)
  }
  assert.throws(() => extractHtml(`<div id=root></div>${BANNER}${SCRIPT}`), { code: 'NEEDS_JAVASCRIPT' })
})

test('a page with a login box or a cookie banner is a page', () => {
  for (const html of [
    `<h1>Status</h1><p>All is well.</p>${LOGIN}`,
    `<h1>Signing in</h1><p>All is well.</p>${paragraphs(2)}${LOGIN}`,
    `<h1>Sign in</h1><p>All is well.</p><aside>${LOGIN}</aside>`,
    `<h1>All is well</h1>${BANNER}${SCRIPT}`,
    `<h1>Cookie policy</h1><p>All is well: we set one cookie.</p>${BANNER}`,
    `<h1>Index</h1>${each(12, (n) => `<a href=/${n}>All is well</a> `)}${LOGIN}`,
  ]) {
    assert.match(extractHtml(html).markdown, /All is well/, html)
  }
})
