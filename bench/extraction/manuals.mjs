// Manuals from Debian's documentation packages. They need no labels: every code block and long
// paragraph outside menus and footers is content.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { load } from 'cheerio'
import { readMarkdown, textOf, words } from '../../__test__/support/markdown.mjs'
import { fromDebian } from '../support/install.mjs'

const MAX_BYTES = 1e6
const NOT_CONTENT =
  'nav, footer, script, style, [hidden], [style*="display:none"], [style*="display: none"], [class*=footer], [id*=footer], #comments'

const letters = (text) => words(text).join('')

function readPage(name, file) {
  const bytes = fs.readFileSync(file)
  const html = new TextDecoder(/charset="?([\w-]+)/i.exec(bytes.toString('latin1', 0, 1024))?.[1]).decode(
    bytes,
  )
  const $ = load(html)
  $(NOT_CONTENT).remove()
  const texts = (selector, minLetters) =>
    $(selector)
      .toArray()
      .map(textOf)
      .filter((text) => letters(text).length >= minLetters && /\p{L}/u.test(text))
  return {
    id: file,
    url: `https://${name}.example${file}`,
    html,
    code: texts('pre', 8),
    paragraphs: texts('p', 80),
  }
}

/** Up to `count` evenly spaced pages of a package, as `{id, url, html, code, paragraphs}`. */
export function manualPages(name, count) {
  fromDebian(name, '.html')
  const isPage = (file) => {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false })
    return file.endsWith('.html') && stats?.isFile() && stats.size < MAX_BYTES
  }
  const files = String(execFileSync('dpkg', ['-L', name], { maxBuffer: 2 ** 26 }))
    .split('\n')
    .filter(isPage)
    .sort()
  const step = Math.ceil(files.length / count)
  return files.filter((_, i) => i % step === 0).map((file) => readPage(name, file))
}

/** How many of a page's code blocks and paragraphs are not in the Markdown. */
export function losses(page, markdown) {
  const got = letters(readMarkdown(markdown).text)
  // One end is enough, so that a footnote or formula in a paragraph does not count against it.
  const isLost = (text) =>
    !got.includes(letters(text).slice(0, 30)) && !got.includes(letters(text).slice(-30))
  return { code: page.code.filter(isLost).length, paragraphs: page.paragraphs.filter(isLost).length }
}
