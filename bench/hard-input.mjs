// Pages made to be slow: each must end within two seconds, and take time in proportion to its size.
import { extractHtml } from 'cyte'
import { hardInputs } from './fuzz/hard-inputs.mjs'
import { best, timed } from './support/measure.mjs'
import { duration, table } from './support/table.mjs'

const MAX_MS = 2000
/** For ten times the input. It leaves room for a cache that the smaller one fits in. */
const MAX_GROWTH = 25

export default async function () {
  const results = []
  for (const [name, make] of hardInputs) {
    const time = (html) => best(2, () => timed(() => extractHtml(html, { url: 'https://example.com/a/' })))
    const [small, large] = [await time(make(10_000)), await time(make(100_000))]
    results.push({ name, ms: large.ms, growth: large.ms / small.ms })
  }
  results.sort((a, b) => b.ms - a.ms)
  table(
    results.map(({ name, ms, growth }) => ({
      '100,000 of': name,
      Time: duration(ms),
      'Times that of 10,000': growth.toFixed(1),
    })),
  )
  return results.every(({ ms, growth }) => ms < MAX_MS && growth < MAX_GROWTH)
}
