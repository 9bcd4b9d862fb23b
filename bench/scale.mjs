// A crawl to disk of 10,000 pages and of 100,000: time must grow with the site, and memory must not.
import { bin, measure, scratch } from './support/measure.mjs'
import { generatedSite } from './support/sites.mjs'
import { duration, table } from './support/table.mjs'

export default async function () {
  const sites = [await generatedSite(10_000), await generatedSite(100_000)]
  const rows = []
  for (const flags of [[], ['--json']]) {
    const runs = []
    for (const { url } of sites) {
      runs.push(await measure([bin, 'crawl', url, '--max-pages', '0', '-o', scratch(), ...flags]))
    }
    const [small, large] = runs
    if (!`${large.stdout}${large.stderr}`.match(/Saved 100,000 pages|"Page 99999"/))
      throw new Error(large.stderr)
    rows.push({ name: ['cyte crawl', ...flags].join(' '), small, large, growth: large.ms / small.ms })
  }
  const show = ({ ms, megabytes }) => `${duration(ms)}, ${megabytes.toFixed(0)} MB`
  table(
    rows.map(({ name, small, large, growth }) => ({
      Command: `\`${name}\``,
      '10,000 pages': show(small),
      '100,000 pages': show(large),
      'Time grows by': growth.toFixed(1),
    })),
  )
  return rows.every(({ large, growth }) => large.megabytes < 250 && growth <= 13)
}
