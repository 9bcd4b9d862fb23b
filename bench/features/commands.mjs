// Each command, timed from its start to its end.
import fs from 'node:fs'
import path from 'node:path'
import { best, bin, measure, scratch } from '../support/measure.mjs'

export async function* commands({ url, page, query, manifest, urls }) {
  const cwd = scratch()
  fs.writeFileSync(path.join(cwd, 'manifest.json'), JSON.stringify(manifest))
  fs.writeFileSync(path.join(cwd, 'list.txt'), urls.join('\n'))
  const env = { ...process.env, CYTE_SITEMAP: 'false', CYTE_MAX_PAGES: '0' }
  const once = (...args) => measure([bin, ...args], { cwd, env })
  const fastest = (...args) => best(5, () => once(...args))

  yield ['`cyte <url>`', await fastest(page)]
  yield ['`cyte <url> --query`', await fastest(page, '--query', 'value of an array')]
  yield ['`cyte links`', await fastest('links', page)]
  yield ['`cyte --urls`', await once('--urls', 'list.txt')]
  yield ['`cyte crawl`', await once('crawl', url)]
  yield ['`cyte crawl`, unchanged', await once('crawl', url)]
  yield ['`cyte search`, first', await once('search', query)]
  yield ['`cyte search`', await fastest('search', query)]
  yield ['`cyte okf`', await once('okf', url)]
  yield ['`cyte okf`, unchanged', await once('okf', url)]
  yield ['`cyte sync`', await once('sync', 'manifest.json')]
  yield ['`cyte diff`', await once('diff')]
  yield ['`cyte sync`, unchanged', await once('sync', 'manifest.json')]
  yield ['`cyte export`', await once('export')]
  yield ['`cyte export --chunks`', await once('export', '--chunks', '--format', 'jsonl')]
  yield ['`cyte runs`', await fastest('runs')]
  fs.rmSync(cwd, { recursive: true })
}
