// Reads a bundle with parsers that owe nothing to cyte, and checks it against OKF 0.3.
import assert from 'node:assert/strict'
import path from 'node:path'
import MarkdownIt from 'markdown-it'
import YAML from 'yaml'
import { readTree } from './files.mjs'

// OKF has footnotes, which markdown-it would take for link definitions.
const markdown = new MarkdownIt({ html: true }).disable('reference')

/** A file as `{meta, body}`. Its YAML must mean the same in versions 1.1 and 1.2. */
export function parseFile(text) {
  const [, yaml, body = text] = /^---\n(.*?\n)---\n(.*)$/s.exec(text) ?? []
  const meta = yaml && YAML.parse(yaml)
  if (yaml) assert.deepEqual(YAML.parse(yaml, { version: '1.1' }), meta)
  return { meta, body }
}

export const textOf = (tokens) =>
  tokens.map(({ type, content }) => (type === 'text' || type === 'code_inline' ? content : '')).join('')

/** The links of a body, the slugs that GitHub gives its headings, and its tokens. */
function parseBody(body) {
  const tokens = markdown.parse(body, {})
  const slugs = new Set()
  for (const [at, token] of tokens.entries()) {
    if (token.type !== 'heading_open') continue
    const words = textOf(tokens[at + 1].children)
      .trim()
      .toLowerCase()
    const base = words.replace(/[^\p{L}\p{M}\p{N}_ -]/gu, '').replaceAll(' ', '-')
    let slug = base
    for (let repeat = 1; slugs.has(slug); repeat++) slug = `${base}-${repeat}`
    slugs.add(slug)
  }
  const inline = tokens.flatMap((token) => token.children ?? [])
  const links = inline.filter(({ type }) => type === 'link_open').map((token) => token.attrGet('href'))
  return { slugs, links, tokens }
}

/** Each item of an index or log, as `{href, text}`. Nothing else but headings may be in it. */
function items(tokens, file) {
  const isListing = ({ type, level }) => level > 0 || /^(heading|bullet_list)_/.test(type)
  assert.ok(tokens.every(isListing), `${file} holds only headings and lists`)
  const lines = tokens.filter(({ type, level }) => type === 'inline' && level > 1)
  return lines.map(({ children }) => {
    assert.ok(!children.some(({ type }) => /html|image|^em_|code/.test(type)), `${file} holds only text`)
    const links = children.filter(({ type }) => type === 'link_open')
    assert.equal(links.length, 1, `${file}: ${textOf(children)}`)
    return { href: decodeURIComponent(links[0].attrGet('href')), text: textOf(children) }
  })
}

function checkIndex(file, { meta, tokens }, pages) {
  const folder = path.posix.dirname(file)
  assert.deepEqual(meta, folder === '.' ? { okf_version: '0.3' } : undefined, file)
  assert.equal(tokens[0].type, 'heading_open', file)
  const listed = new Map(items(tokens, file).map(({ href, text }) => [path.posix.join(folder, href), text]))
  for (const [other, page] of pages) {
    const isIndex = path.posix.basename(other) === 'index.md'
    const parent = path.posix.dirname(isIndex ? path.posix.dirname(other) : other)
    if (parent !== folder || other === file || other === 'log.md') continue
    if (isIndex) assert.ok(listed.has(other), `${file} lists ${other}`)
    else assert.equal(listed.get(other), `${page.meta.title} - ${page.meta.description}`)
  }
}

function checkLog({ meta, tokens }) {
  assert.equal(meta, undefined)
  items(tokens, 'log.md')
  const days = tokens.filter(
    (_, at) => tokens[at - 1]?.type === 'heading_open' && tokens[at - 1].tag === 'h2',
  )
  const dates = days.map(({ content }) => content)
  assert.ok(dates.length > 0 && dates.every((date) => /^\d{4}-\d\d-\d\d$/.test(date)))
  assert.deepEqual(dates, [...new Set(dates)].sort().reverse())
}

function checkConcept(file, { meta }, pages) {
  assert.equal(meta?.type, 'Web Page', file)
  for (const text of [meta.title, meta.description, meta.resource, ...meta.tags]) {
    assert.ok(typeof text === 'string' && /^.+$/.test(text), `${file}: ${text}`)
  }
  assert.match(meta.generated.by, /^cyte\/\d/)
  assert.match(meta.generated.at, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$/)
  for (const source of meta.sources ?? []) assert.equal(source.resource, meta.resource)
  assert.ok(pages.has(path.posix.join(path.posix.dirname(file), 'index.md')), `${file} has an index`)
}

/**
 * Asserts the conformance rules of the specification's section 11, that the manifest lists the
 * concepts, and that every internal link finds its file and heading.
 */
export function checkBundle(folder) {
  const files = readTree(folder)
  const pages = new Map()
  for (const [file, text] of Object.entries(files).filter(([file]) => file.endsWith('.md'))) {
    const { meta, body } = parseFile(text)
    const { slugs, links, tokens } = parseBody(body)
    const isReserved = /(^|\/)(index|log)\.md$/.test(file)
    pages.set(file, { meta, body, slugs, links, isReserved, tokens: isReserved ? tokens : undefined })
  }
  let internalLinks = 0
  for (const [file, page] of pages) {
    if (!page.isReserved) checkConcept(file, page, pages)
    else if (file.endsWith('index.md')) checkIndex(file, page, pages)
    else checkLog(page)
    for (const href of page.links.filter((href) => !/^[a-z][a-z\d+.-]*:/i.test(href))) {
      assert.ok(!href.startsWith('/'), `${file} -> ${href} is relative`)
      const [route, fragment] = href.split('#').map(decodeURIComponent)
      const target = pages.get(path.posix.resolve('/', path.posix.dirname(file), route).slice(1))
      assert.ok(target && (fragment === undefined || target.slugs.has(fragment)), `${file} -> ${href}`)
      internalLinks++
    }
  }
  const concepts = Object.fromEntries([...pages].filter(([, page]) => !page.isReserved))
  const manifest = JSON.parse(files['manifest.json'])
  assert.deepEqual(manifest.concepts.map((entry) => entry.path).sort(), Object.keys(concepts).sort())
  return { files, concepts, manifest, internalLinks }
}
