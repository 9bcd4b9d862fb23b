// What a sync costs when nothing has changed, and the memory that a large sync and its export take.
import fs from 'node:fs'
import path from 'node:path'
import { best, bin, measure, scratch } from './support/measure.mjs'
import { debianSite, generatedSite } from './support/sites.mjs'
import { duration, table } from './support/table.mjs'

const PAGES = 10_000
const COPIES = 10
const MIN_GAIN = 3
const MAX_MEGABYTES = 250

export default async function () {
  const site = await generatedSite(PAGES)
  const pages = (query) => Array.from({ length: PAGES - 1 }, (_, n) => `${site.url}p/${n + 1}.html${query}`)
  const source = (source_id, seed_url, allowed_prefixes, follow) => {
    return { source_id, seed_url, allowed_prefixes, extractor: 'html_main', priority_tier: 1, follow }
  }
  const listed = (query) => source(`listed${query}`, `${site.url}index.html${query}`, pages(query))
  const followed = source('followed', site.url, [], true)
  const manual = await debianSite('postgresql')
  const files = fs.readdirSync(manual.root).filter((file) => file.endsWith('.html'))
  // A query makes another address of the same page.
  const [seed, ...rest] = Array.from(
    { length: PAGES },
    (_, n) => `${manual.url}${files[n % files.length]}?n=${n}`,
  )
  const areCheap = await resync({
    "PostgreSQL's manual, listed": source('manual', seed, rest),
    'Generated, 5 KB each, listed': listed(''),
    'Generated, 5 KB each, followed': followed,
  })
  manual.close()
  const isSmall = await exportAll(Array.from({ length: COPIES }, (_, n) => listed(`?copy=${n}`)))
  site.close()
  return areCheap && isSmall
}

/** A new store, and a function that syncs `sources` into it and checks one of the run's counters. */
function newStore(sources) {
  const cwd = scratch()
  fs.writeFileSync(
    path.join(cwd, 'manifest.json'),
    JSON.stringify({ manifest_id: 'bench', revision: 1, sources }),
  )
  async function sync(counter, expected) {
    const measured = await measure([bin, 'sync', 'manifest.json', '--json', '--delay', '0'], { cwd })
    const { counters } = JSON.parse(measured.stdout)
    if (counters[counter] !== expected) throw new Error(`Expected ${expected} ${counter}: ${measured.stdout}`)
    return measured
  }
  return { cwd, sync }
}

async function resync(sources) {
  const rows = []
  for (const [name, source] of Object.entries(sources)) {
    let store
    const first = await best(2, () => {
      store = newStore([source])
      return store.sync('new', PAGES)
    })
    const again = await best(2, () => store.sync('unchanged', PAGES))
    rows.push({ name, first, again, gain: first.ms / again.ms })
  }
  table(
    rows.map(({ name, first, again, gain }) => ({
      '10,000 pages': name,
      'First run': duration(first.ms),
      Unchanged: duration(again.ms),
      [`Times faster (target ${MIN_GAIN})`]: gain.toFixed(1),
      'Peak memory': `${Math.round(Math.max(first.megabytes, again.megabytes))} MB`,
    })),
  )
  return rows.every(({ gain }) => gain >= MIN_GAIN)
}

async function exportAll(sources) {
  const { cwd, sync } = newStore(sources)
  const measured = { sync: await sync('new', PAGES * COPIES) }
  const commands = ['export', 'export --format jsonl', 'export --changed --chunks --format jsonl']
  for (const command of commands) measured[command] = await measure([bin, ...command.split(' ')], { cwd })
  table(
    Object.entries(measured).map(([command, { ms, megabytes }]) => ({
      '100,000 records': command,
      Time: duration(ms),
      [`Peak memory (target ${MAX_MEGABYTES} MB)`]: `${Math.round(megabytes)} MB`,
    })),
  )
  return Object.values(measured).every(({ megabytes }) => megabytes < MAX_MEGABYTES)
}
