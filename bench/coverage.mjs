// Whether a crawl with no flags finds the pages that `wget -r` finds, less duplicates and noindex pages.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { crawl } from 'cyte'
import { fromDebian } from './support/install.mjs'
import { scratch } from './support/measure.mjs'
import { debianSite } from './support/sites.mjs'
import { table } from './support/table.mjs'

const SITES = { Python: ['python', ''], PostgreSQL: ['postgresql', ''], 'The Rust book': ['rust', 'book/'] }

export default async function () {
  const rows = []
  for (const [Site, [name, start]] of Object.entries(SITES)) {
    const site = await debianSite(name)
    const folder = scratch()
    spawnSync(fromDebian('wget', 'bin/wget'), [
      '-q',
      '-r',
      '-l',
      'inf',
      '-np',
      '-nH',
      '-P',
      folder,
      site.url + start,
    ])
    const theirs = fs.readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.html'))
    // The Rust documentation's robots.txt names a sitemap on the public web.
    const { pages, skippedUrls } = await crawl(site.url + start, { verbose: true, sitemap: name !== 'rust' })
    const fileOf = ({ url }) => decodeURI(url.slice(site.url.length)).replace(/(^|\/)$/, '$1index.html')
    const ours = new Set(pages.filter(({ success }) => success).map(fileOf))
    const isCopy = ({ reason }) => reason === 'duplicate' || reason === 'noindex'
    const duplicates = new Set(skippedUrls.filter(isCopy).map(fileOf))
    const missed = theirs.filter((file) => !ours.has(file) && !duplicates.has(file))
    const extra = [...ours].filter((file) => !fs.existsSync(path.join(folder, file)))
    for (const file of [...missed, ...extra]) console.error(`${Site} differs in ${file}`)
    const Duplicates = theirs.filter((file) => !ours.has(file)).length - missed.length
    rows.push({
      Site,
      wget: theirs.length,
      cyte: ours.size,
      'Duplicate or noindex': Duplicates,
      Missed: missed.length,
      Extra: extra.length,
    })
    site.close()
  }
  table(rows)
  return rows.every(({ Missed, Extra }) => Missed + Extra === 0)
}
