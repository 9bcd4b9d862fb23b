// Small model-written pages of kinds that break converters: NAME.html, and in NAME.json what must come out.
import fs from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { readMarkdown, squash } from './markdown.mjs'

const folder = new URL('../cases/', import.meta.url)
const file = (name) => fs.readFileSync(new URL(name, folder), 'utf8')

export const cases = fs
  .readdirSync(folder)
  .filter((name) => name.endsWith('.json'))
  .map((name) => ({
    name: name.slice(0, -5),
    html: file(name.replace(/json$/, 'html')),
    ...JSON.parse(file(name)),
  }))

const has = (list, item) => list.some((other) => isDeepStrictEqual(other, item))
const checks = {
  text: (got, want) => got.text.includes(squash(want)),
  absent: (got, want) => !got.markdown.includes(want),
  markdown: (got, want) => got.markdown.includes(want),
  html: (got, want) => new RegExp(want).test(got.html),
  code: (got, want) =>
    got.code.some(({ lang, text }) => text === want.text && (!want.lang || lang === want.lang)),
  headings: (got, want) => has(got.headings, want),
  rows: (got, want) => has(got.rows, want),
  links: (got, want) => has(got.links, want),
  images: (got, want) => has(got.images, want),
}

/** The expectations of a case that this Markdown does not meet. */
export function misses({ expect }, markdown) {
  const got = readMarkdown(markdown)
  return Object.entries(expect).flatMap(([check, wants]) =>
    wants.filter((want) => !checks[check](got, want)).map((want) => `${check} ${JSON.stringify(want)}`),
  )
}
