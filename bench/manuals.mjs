// Silent loss on real manuals that the model was not trained on.
import { extractHtml } from 'cyte'
import { losses, manualPages } from './extraction/manuals.mjs'
import { table } from './support/table.mjs'

const PACKAGES = ['apache2-doc', 'exim4-doc-html', 'libxml2-doc', 'postfix-doc', 'zsh-doc']
const PAGES_PER_PACKAGE = 150
const FLOOR = { code: 0.999, paragraphs: 0.997 }
/** A page that loses this many blocks is gutted. */
const GUTTED = 10

const sum = (pages, count) => pages.reduce((total, page) => total + count(page), 0)
const all = (pages, kind) => sum(pages, (page) => page[kind].length)
const kept = (pages, kind) => all(pages, kind) - sum(pages, (page) => page.lost[kind])
const gutted = (pages) => pages.filter(({ lost }) => lost.code + lost.paragraphs >= GUTTED).length

export default function () {
  const withLosses = (page) => ({
    ...page,
    lost: losses(page, extractHtml(page.html, { url: page.url }).markdown),
  })
  const manuals = PACKAGES.map((name) => manualPages(name, PAGES_PER_PACKAGE).map(withLosses))
  table(
    manuals.map((pages, i) => ({
      Manual: PACKAGES[i],
      Pages: pages.length,
      'Code blocks kept': `${kept(pages, 'code')} of ${all(pages, 'code')}`,
      'Paragraphs kept': `${kept(pages, 'paragraphs')} of ${all(pages, 'paragraphs')}`,
      'Gutted pages': gutted(pages),
    })),
  )
  const pages = manuals.flat()
  return (
    gutted(pages) === 0 &&
    Object.entries(FLOOR).every(([kind, floor]) => kept(pages, kind) >= all(pages, kind) * floor)
  )
}
