// Each function of the JS API, in a process of its own. The time is the call's, and the memory the process's.
import fs from 'node:fs'
import { fileURLToPath } from 'node:url'
import * as cyte from 'cyte'
import { best, measure, scratch, timed } from '../support/measure.mjs'

const whole = { sitemap: false, maxPages: 0 }

async function drain(stream) {
  for await (const _ of stream);
}

/** Each is given the input, and returns the call to time. Those that are quick are tried several times. */
const CALLS = {
  extractHtml({ file, page }) {
    const html = fs.readFileSync(file)
    return { rounds: 10, call: () => cyte.extractHtml(html, { url: page }) }
  },
  extract: ({ page }) => ({ rounds: 10, call: () => cyte.extract(page) }),
  links: ({ page }) => ({ rounds: 10, call: () => cyte.links(page) }),
  chunk({ file, page }) {
    const { markdown } = cyte.extractHtml(fs.readFileSync(file), { url: page })
    return { rounds: 10, call: () => cyte.chunk(markdown) }
  },
  extractMany: ({ urls }) => ({ call: () => drain(cyte.extractMany(urls)) }),
  crawl: ({ url }) => ({ call: () => cyte.crawl(url, whole) }),
  crawlStream: ({ url }) => ({ call: () => drain(cyte.crawlStream(url, whole)) }),
  okf: ({ url }) => ({ call: () => cyte.okf(url, whole) }),
  search: ({ query }) => ({ rounds: 5, call: () => cyte.search(query) }),
  sync: ({ manifest }) => ({ call: () => cyte.sync(manifest, { maxPages: 0 }) }),
  exportRun: () => ({ call: () => cyte.exportRun() }),
  exportStream: () => ({ call: () => drain(cyte.exportStream()) }),
  runs: () => ({ rounds: 5, call: () => cyte.runs() }),
}

const self = fileURLToPath(import.meta.url)

export async function* functions(input) {
  const cwd = scratch()
  fs.writeFileSync(`${cwd}/input.json`, JSON.stringify(input))
  for (const name of Object.keys(CALLS)) {
    const { stdout, megabytes } = await measure([self, name], { cwd })
    yield [`\`${name}\``, { ms: Number(stdout), megabytes }]
  }
  fs.rmSync(cwd, { recursive: true })
}

if (process.argv[1] === self) {
  const { rounds = 1, call } = CALLS[process.argv[2]](JSON.parse(fs.readFileSync('input.json')))
  console.log((await best(rounds, () => timed(call))).ms)
}
