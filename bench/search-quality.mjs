// How often search puts a page that answers a question among its first five hits.
import { crawl, search } from 'cyte'
import { scratch } from './support/measure.mjs'
import { postgresql, python, rustBook } from './support/questions.mjs'
import { debianSite } from './support/sites.mjs'
import { table } from './support/table.mjs'

const SITES = [
  { name: 'python', start: '', questions: python },
  { name: 'postgresql', start: '', questions: postgresql },
  { name: 'rust', start: 'book/', questions: rustBook },
]
const TARGET = 36

export default async function searchQuality() {
  const rows = []
  for (const { name, start, questions } of SITES) {
    const [site, folder] = [await debianSite(name), scratch()]
    await crawl(site.url + start, { output: folder, sitemap: false, delay: 0 })
    site.close()
    const row = { Site: `${name}/${start}`, Questions: questions.length, First: 0, 'In the top five': 0 }
    for (const [question, ...pages] of questions) {
      const hits = await search(question, { folder, limit: 5 })
      const place = hits.findIndex(({ url }) => pages.some((page) => url.includes(`/${page}.html`)))
      if (place === 0) row.First++
      if (place >= 0) row['In the top five']++
      else console.error(`Missed: ${question}`)
    }
    rows.push(row)
  }
  table(rows)
  return rows[0]['In the top five'] + rows[1]['In the top five'] >= TARGET
}
