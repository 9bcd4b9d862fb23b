// Whole sites from nginx on loopback, converted but not saved. The peers crawl with spider.
import { execFileSync } from 'node:child_process'
import { crawl } from 'cyte'
import { RUST_PEERS } from './support/engines.mjs'
import { rustPeers } from './support/install.mjs'
import { best } from './support/measure.mjs'
import { debianSite } from './support/sites.mjs'
import { duration, table } from './support/table.mjs'

/** How many times as fast as each peer cyte must be. */
const FLOOR = { mdream: 0.5, dom_smoothie: 2, 'rs-trafilatura': 10 }

export default async function () {
  const peers = rustPeers()
  const rows = []
  let isMet = true
  for (const name of ['python', 'postgresql']) {
    const { url, close } = await debianSite(name)
    const time = async (engine) => {
      const began = performance.now()
      const pages =
        engine === 'cyte'
          ? (await crawl(url, { delay: 0, concurrency: 16 })).pagesSucceeded
          : Number(execFileSync(peers, [engine, url], { stdio: ['ignore', 'pipe', 'ignore'] }))
      return { ms: performance.now() - began, pages }
    }
    const ours = await best(5, () => time('cyte'))
    const row = { Site: `${name}, ${ours.pages} pages`, cyte: duration(ours.ms) }
    for (const peer of RUST_PEERS) {
      const { ms, pages } = await best(peer === 'rs-trafilatura' ? 1 : 5, () => time(peer))
      if (ours.pages < pages * 0.99) throw new Error(`cyte reached ${ours.pages} pages, and ${peer} ${pages}`)
      row[peer] = `${duration(ms)} (${(ms / ours.ms).toFixed(2)}×)`
      isMet &&= ms / ours.ms >= FLOOR[peer]
    }
    rows.push(row)
    close()
  }
  table(rows)
  return isMet
}
