// Pages that are empty until their scripts run, and a way to watch the browser that runs them.
import fs from 'node:fs'
import { createRequire } from 'node:module'
import { findBrowser } from '../../dist/browser/find.js'
import { scratch } from './files.mjs'
import { processesWith, skipWithout } from './programs.mjs'
import { typed } from './site.mjs'

export const chromium = findBrowser()
export const skip = skipWithout({ Chromium: chromium })

export const script = (source) => typed('text/javascript', source)

/** A shell whose module `source` may call `show(html)` and `sleep(ms)`. */
export const app = (
  source,
  head = '',
) => `<!doctype html><html lang="en"><head><title>App</title>${head}</head>
<body><noscript>Please enable JavaScript.</noscript><div id="app"></div><script type="module">
const show = (html) => { document.getElementById('app').innerHTML = html }
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
${source}
</script></body></html>`

/** An app that shows a page of its own, with links. */
export function appPage(title, links = []) {
  const menu = links.map((link) => `<a href="${link}">${link}</a>`).join(' ')
  return app(`show('<nav>${menu}</nav><main><h1>${title}</h1><p>All about ${title}.</p></main>')`)
}

export const LONG_TEXT = 'This sentence is here to make the page look like it has content. '.repeat(5)

/** The routes of a docsify site with these Markdown files. */
export function docsify(files) {
  const library = fs.readFileSync(createRequire(import.meta.url).resolve('docsify/dist/docsify.min.js'))
  const markdown = Object.entries(files).map(([name, text]) => [`/${name}`, typed('text/markdown', text)])
  return {
    '/': `<!doctype html><html><head><meta charset="utf-8"></head><body><div id="app"></div>
<script>window.$docsify = { name: 'Manual', loadSidebar: true, subMaxLevel: 2 }</script>
<script src="/docsify.js"></script></body></html>`,
    '/docsify.js': script(library),
    ...Object.fromEntries(markdown),
  }
}

/** A browser started with this `env` keeps its profile in a folder by which it can be told. */
export function watchBrowser(t) {
  const folder = scratch(t)
  const processes = () => processesWith(`--user-data-dir=${folder}`)
  return {
    env: { TMPDIR: folder },
    processes,
    mains: () => processes().filter(({ command }) => !command.includes('--type=')),
    files: () => fs.readdirSync(folder).filter((name) => name.startsWith('playwright')),
  }
}
