// What a browser costs: one page from a cold start, and a crawl of a docsify site.
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { extractHtml } from 'cyte'
import { best, bin, measure, scratch } from './support/measure.mjs'
import { generatedPage, serveFolder } from './support/sites.mjs'
import { duration, table } from './support/table.mjs'

const PAGES = 60

function docsifySite() {
  const root = scratch()
  const write = (name, text) => fs.writeFileSync(path.join(root, name), text)
  const names = Array.from({ length: PAGES }, (_, n) => (n ? `page-${n}.md` : 'README.md'))
  for (const [n, name] of names.entries()) write(name, extractHtml(generatedPage(n, 0)).markdown)
  write('_sidebar.md', names.map((name) => `- [${name}](${name})\n`).join(''))
  write('docsify.js', fs.readFileSync(createRequire(import.meta.url).resolve('docsify/dist/docsify.min.js')))
  write(
    'index.html',
    `<!doctype html><meta charset="utf-8"><div id="app"></div>
    <script>$docsify = { loadSidebar: true }</script><script src="docsify.js"></script>`,
  )
  return serveFolder(root)
}

export default async function () {
  const site = await docsifySite()
  const one = await best(3, () => measure([bin, site.url]))
  const all = await measure([bin, 'crawl', site.url, '--format', 'jsonl', '-o', scratch()])
  site.close()
  const { pagesSucceeded } = JSON.parse(all.stdout.trimEnd().split('\n').at(-1))
  const row = (Job, pages, { ms, megabytes }) => ({
    Job,
    Time: duration(ms),
    'Pages a second': ((1000 * pages) / ms).toFixed(1),
    'Peak memory, less the browser': `${Math.round(megabytes)} MB`,
  })
  table([row('One page, starting the browser', 1, one), row(`${pagesSucceeded} routes`, pagesSucceeded, all)])
  return pagesSucceeded === PAGES
}
