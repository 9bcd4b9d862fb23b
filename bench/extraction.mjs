// Accuracy and speed of extraction beside the peers. With --corpus, it also draws the README's chart.
import fs from 'node:fs'
import { cases, misses } from '../__test__/support/cases.mjs'
import { chart } from './extraction/chart.mjs'
import { meanF1, readCorpus } from './extraction/corpus.mjs'
import { documentationPages, fidelity } from './extraction/fidelity.mjs'
import { convertAll, ENGINES } from './support/engines.mjs'
import { duration, table } from './support/table.mjs'

/** How many times as fast as each peer cyte must be. */
const SPEED_FLOOR = { mdream: 0.5, dom_smoothie: 3, 'rs-trafilatura': 15 }
const FIDELITY_FLOOR = { words: 0.99, clean: 0.98, code: 0.995, headings: 0.99 }
const SLOW = ['rs-trafilatura', 'Defuddle']

/** The Markdown of each page, and the mean time a page in the quickest round. */
function convert(engine, pages) {
  const mean = (results) => results.reduce((sum, { ms }) => sum + ms, 0) / pages.length
  const results = convertAll(engine, pages)
  const again = Array.from({ length: SLOW.includes(engine) ? 0 : 2 }, () => mean(convertAll(engine, pages)))
  return { markdowns: results.map(({ markdown }) => markdown), ms: Math.min(mean(results), ...again) }
}

function onDocumentation() {
  const pages = documentationPages()
  const results = ENGINES.map((engine) => {
    const passed = convertAll(engine, cases).filter(
      ({ markdown }, i) => misses(cases[i], markdown).length === 0,
    )
    const { markdowns, ms } = convert(engine, pages)
    return { engine, passed: passed.length, shares: fidelity(pages, markdowns), ms }
  })
  const percents = (shares) =>
    Object.entries(shares).map(([name, share]) => [name, `${(100 * share).toFixed(1)}%`])
  table(
    results.map(({ engine, passed, shares, ms }) => ({
      Engine: engine,
      [`Of ${cases.length} cases`]: passed,
      ...Object.fromEntries(percents(shares)),
      [`Time a page (${pages.length})`]: duration(ms),
    })),
  )
  const [{ passed, shares }] = results
  return (
    passed === cases.length && Object.entries(FIDELITY_FLOOR).every(([name, floor]) => shares[name] >= floor)
  )
}

function onCorpus(folder) {
  const pages = readCorpus(folder)
  const results = ENGINES.map((engine) => {
    const { markdowns, ms } = convert(engine, pages)
    // cyte's model was trained on these pages, so its score is the training script's, from held-out folds.
    const score =
      engine === 'cyte'
        ? JSON.parse(fs.readFileSync(new URL('train/held-out.json', import.meta.url)))
        : meanF1(pages, markdowns)
    return { engine, ms, ...score }
  })
  const [ours] = results
  table(
    results.map(({ engine, ms, f1, kinds }) => ({
      Engine: engine,
      F1: f1.toFixed(3),
      ...Object.fromEntries(
        Object.keys(kinds)
          .sort()
          .map((kind) => [kind, kinds[kind].toFixed(3)]),
      ),
      [`Time a page (${pages.length})`]: `${duration(ms)} (${(ms / ours.ms).toFixed(2)}×)`,
    })),
  )
  fs.writeFileSync(new URL('../docs/accuracy-speed.svg', import.meta.url), chart(results))
  return ours.f1 >= 0.88 && results.every(({ engine, ms }) => ms / ours.ms >= (SPEED_FLOOR[engine] ?? 0))
}

export default function ({ corpus }) {
  const isFaithful = onDocumentation()
  if (!corpus) console.log('For F1 and the chart, pass --corpus: see docs/benchmarks.md.\n')
  return (!corpus || onCorpus(corpus)) && isFaithful
}
