// What survives of real documentation: words, exact code blocks and headings, and how much of the
// output is content.
import fs from 'node:fs'
import path from 'node:path'
import { load } from 'cheerio'
import { overlap, readMarkdown, textOf, words } from '../../__test__/support/markdown.mjs'
import { ROOTS } from '../support/sites.mjs'

const PAGES_A_SITE = 120

/** `content` must survive, less `optional`. The rest must go. */
const SITES = [
  { root: ROOTS.python, content: 'div[role=main]', optional: '.headerlink' },
  { root: ROOTS.postgresql, content: 'body > div:not(.navheader, .navfooter)' },
  { root: () => `${ROOTS.rust()}/book`, content: 'main' },
  {
    root: () => `${ROOTS.rust()}/std/collections`,
    content: '#main-content',
    optional:
      '.src, .anchor, .doc-anchor, .tooltip, .since, .rightside, .hideme, .rustdoc-breadcrumbs, button',
  },
]

const tidyCode = (text) =>
  text
    .replaceAll('\u00a0', ' ')
    .replace(/[ \t]+$/gm, '')
    .replace(/^\n+|\n+$/g, '')
const tidyHeading = (text) => words(text).join('')

export function documentationPages() {
  return SITES.flatMap((site) => {
    const root = site.root()
    const isSmallPage = (file) => file.endsWith('.html') && fs.statSync(path.join(root, file)).size < 5e5
    const files = fs.readdirSync(root, { recursive: true }).filter(isSmallPage).sort()
    const sample = files.filter((_, i) => i % Math.ceil(files.length / PAGES_A_SITE) === 0)
    return sample.map((file) => readPage(site, root, file)).filter((page) => page.words.length >= 50)
  })
}

function readPage(site, root, file) {
  const html = fs.readFileSync(path.join(root, file), 'utf8')
  const $ = load(html)
  const content = $(site.content)
  const contentWords = () => words(content.toArray().map(textOf).join(' '))
  const allowed = contentWords()
  if (site.optional) content.find(site.optional).remove()
  content.find('pre br').replaceWith('\n')
  // A table's cell cannot hold a fence, and hidden or nested lines have more than one right form.
  const code = content.find('pre').not('table pre, pre:has(.boring, div, details)').toArray()
  const headings = content.find('h2,h3,h4').not('table *, .code-header').toArray()
  return {
    site,
    html,
    url: `https://docs.example.com/${file}`,
    allowed,
    words: contentWords(),
    code: code.map((block) => tidyCode($(block).text())).filter(Boolean),
    headings: headings.map((heading) => tidyHeading(textOf(heading))).filter(Boolean),
  }
}

/** Each measure as `[kept, of]`. Words count by the page, so that a long page cannot hide an emptied short one. */
function score(want, markdown) {
  const got = readMarkdown(markdown)
  const gotWords = words(got.text)
  return {
    words: [overlap(want.words, gotWords) / want.words.length, 1],
    clean: [gotWords.length ? overlap(want.allowed, gotWords) / gotWords.length : 1, 1],
    code: [
      overlap(
        want.code,
        got.code.map(({ text }) => tidyCode(text)),
      ),
      want.code.length,
    ],
    headings: [
      overlap(
        want.headings,
        got.headings.map(([, text]) => tidyHeading(text)),
      ),
      want.headings.length,
    ],
  }
}

/** The share of each measure, averaged over the sites. */
export function fidelity(pages, markdowns) {
  const scores = pages.map((page, i) => ({ site: page.site, ...score(page, markdowns[i]) }))
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0)
  const share = (measure, site) => {
    const pairs = scores.filter((score) => score.site === site).map((score) => score[measure])
    return sum(pairs.map(([kept]) => kept)) / sum(pairs.map(([, of]) => of))
  }
  const mean = (measure) => [measure, sum(SITES.map((site) => share(measure, site))) / SITES.length]
  return Object.fromEntries(['words', 'clean', 'code', 'headings'].map(mean))
}
