// Reads Markdown as a renderer does, so that tests judge its meaning and not its spelling.
import { load } from 'cheerio'
import MarkdownIt from 'markdown-it'

const renderer = new MarkdownIt({ html: true })
const BREAKS_LINE =
  /^(address|article|aside|blockquote|br|caption|d[dlt]|details|div|fig\w+|footer|form|h[1-6r]|header|img|li|main|nav|[ou]l|p|pre|section|summary|table|t[dhr])$/

export const squash = (text) => text.replace(/\s+/g, ' ').trim()

/** A node's text, with a space wherever a browser would break the line. */
export function textOf(node) {
  if (node.type === 'script' || node.type === 'style') return ''
  if (node.type === 'text') return node.data
  const inner = (node.children ?? []).map(textOf).join('')
  return BREAKS_LINE.test(node.name ?? '') ? ` ${inner} ` : inner
}

export function readMarkdown(markdown) {
  const html = renderer.render(markdown)
  const $ = load(html)
  const all = (selector, describe) => $(selector).toArray().map(describe)
  const line = (node) => squash(textOf(node))
  return {
    markdown,
    html,
    text: line($.root()[0]),
    code: all('pre > code', (code) => ({
      lang: code.attribs.class?.replace('language-', ''),
      text: $(code).text().replace(/\n$/, ''),
    })),
    headings: all('h1,h2,h3,h4,h5,h6', (heading) => [Number(heading.name[1]), line(heading)]),
    links: all('a[href]', (link) => link.attribs.href),
    images: all('img[src]', (image) => image.attribs.src),
    rows: all('tr', (row) => $(row).children().toArray().map(line)),
  }
}

export const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []

/** How many items two lists share, counting repeats. */
export function overlap(a, b) {
  const left = new Map()
  for (const item of a) left.set(item, (left.get(item) ?? 0) + 1)
  return b.filter((item) => left.get(item) > 0 && left.set(item, left.get(item) - 1)).length
}
