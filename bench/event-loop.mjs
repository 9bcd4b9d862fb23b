// What many `extract` calls cost the program that makes them: its event loop, and its memory.
import { fileURLToPath } from 'node:url'
import { measure } from './support/measure.mjs'
import { debianSite, generatedSite } from './support/sites.mjs'
import { duration, table } from './support/table.mjs'

const MAX_HOLD = 20
/** How much memory may grow after the first third of the calls, by when the heap has found its size. */
const MAX_GROWTH = 1.1

/** V8 enlarges its young generation in steps as a program runs, which would pass for a leak. */
const FIXED_NURSERY = ['--min-semi-space-size=16', '--max-semi-space-size=16']

async function manyCalls(mode, url, calls, flags = []) {
  const script = fileURLToPath(new URL('./support/many-calls.mjs', import.meta.url))
  return JSON.parse((await measure([...flags, script, mode, url, String(calls)])).stdout)
}

export default async function () {
  const [small, python] = [await generatedSite(100), await debianSite('python')]
  const pages = { '5 KB': small.url, '110 KB': `${python.url}library/json.html` }
  const bursts = []
  for (const [page, url] of Object.entries(pages)) {
    const rounds = []
    for (let round = 0; round < 5; round++) rounds.push(await manyCalls('burst', url, 1000))
    rounds.sort((a, b) => a.wall - b.wall)
    bursts.push({ page, ...rounds[2], worst: rounds[4].wall })
  }
  table(
    bursts.map(({ page, wall, worst, own, ms }) => ({
      '1,000 calls at once': page,
      'Longest hold, median of 5': duration(wall),
      'Of which on a core': duration(own),
      'Worst of 5': duration(worst),
      'All done in': duration(ms),
    })),
  )

  const { megabytes, ms } = await manyCalls('stream', small.url, 100_000, FIXED_NURSERY)
  const after = (tenths) => `${Math.round(megabytes[tenths - 1])} MB`
  table([
    {
      Calls: '100,000',
      Time: duration(ms),
      'At 10,000': after(1),
      'At 30,000': after(3),
      'At the end': after(10),
    },
  ])
  small.close()
  python.close()
  return bursts.every(({ wall }) => wall < MAX_HOLD) && megabytes[9] < megabytes[2] * MAX_GROWTH
}
