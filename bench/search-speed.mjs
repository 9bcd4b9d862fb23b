// The time that a search of 100,000 chunks takes in process, on real text and on the worst kind.
import fs from 'node:fs'
import path from 'node:path'
import { chunk, crawlStream, search } from 'cyte'
import { scratch } from './support/measure.mjs'
import { postgresql, python } from './support/questions.mjs'
import { debianSite, generatedSite, serveFolder } from './support/sites.mjs'
import { duration, table } from './support/table.mjs'

const CHUNKS = 100_000
const TARGET_MS = 50

const chunksIn = (markdown) => chunk(markdown, { maxTokens: 400 }).length

/** Crawls a site, and gives its pages' Markdown one by one. */
async function* pagesOf(site, options) {
  for await (const event of crawlStream(site.url, { sitemap: false, delay: 0, maxPages: 0, ...options })) {
    if (event.type === 'page' && event.success) yield event.markdown
  }
  site.close()
}

/** The Python and PostgreSQL documentation, in as many editions as it takes. */
async function editionsOfRealDocs() {
  const [root, pages, links] = [scratch(), [], []]
  for (const name of ['python', 'postgresql']) {
    for await (const markdown of pagesOf(await debianSite(name), { links: false })) pages.push(markdown)
  }
  for (let chunks = 0, n = 0; chunks < CHUNKS; n++) {
    const markdown = `${pages[n % pages.length]}\n\nPage ${n}.\n`
    fs.writeFileSync(path.join(root, `${n}.md`), markdown)
    links.push(`<a href="${n}.md">${n}</a>`)
    chunks += chunksIn(markdown)
  }
  fs.writeFileSync(path.join(root, 'index.html'), `<h1>Editions</h1><nav>${links.join(' ')}</nav>`)
  return serveFolder(root)
}

async function timeSearches(name, site, queries) {
  const folder = scratch()
  let chunks = 0
  for await (const markdown of pagesOf(site, { output: folder })) chunks += chunksIn(markdown)
  const time = async (query) => {
    const began = performance.now()
    if ((await search(query, { folder })).length === 0) throw new Error(`Nothing matches ${query}.`)
    return performance.now() - began
  }
  const build = await time(queries[0])
  const times = []
  for (const query of queries) times.push(Math.min(await time(query), await time(query), await time(query)))
  times.sort((a, b) => a - b)
  const [median, slowest] = [times[times.length >> 1], times.at(-1)]
  const row = {
    Text: name,
    Chunks: chunks,
    'First search': duration(build),
    Median: duration(median),
    Slowest: duration(slowest),
  }
  return { row, isMet: chunks >= CHUNKS && slowest < TARGET_MS }
}

export default async function searchSpeed() {
  const questions = [...python, ...postgresql].map(([question]) => question)
  const everywhere = [
    'queue',
    'the',
    'for queue',
    'retry timeout',
    'how to drain a worker queue for a cluster upgrade with backup',
  ]
  const results = [
    await timeSearches('Documentation', await editionsOfRealDocs(), questions),
    await timeSearches('33 words, each in most chunks', await generatedSite(20_000), everywhere),
  ]
  table(results.map(({ row }) => row))
  return results.every(({ isMet }) => isMet)
}
