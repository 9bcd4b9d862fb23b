// Has a release write the stores that upgrade.test.mjs opens:
//   node __test__/released/write.mjs <folder of that release, built>
import fs from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { gzipSync } from 'node:zlib'
import { threeJobs } from '../support/jobs.mjs'
import { serve } from '../support/site.mjs'
import { article, at, MODEL, pastOf, routes, SITE } from './site.mjs'

const release = await import(pathToFileURL(path.resolve(process.argv[2], 'dist/lib/index.js')))
const { version } = JSON.parse(fs.readFileSync(path.join(process.argv[2], 'package.json')))
const cleanUps = []
const t = { after: (cleanUp) => cleanUps.push(cleanUp) }
const proxy = await serve(t, routes())
const jobs = threeJobs(t, SITE, { proxy: proxy.url }, release)

const earlier = { [at('p1')]: article(1), [at('p2')]: article(2) }
for (const change of [earlier, { ...routes(), [at('p2')]: undefined }, { [at('p3')]: { status: 500 } }]) {
  Object.assign(proxy.routes, change)
  await jobs.crawl({ downloadMedia: true })
  await jobs.okf(MODEL)
  await jobs.sync()
}

const past = await pastOf(release, jobs.store, 3)
const isFile = (file) => fs.statSync(path.join(jobs.cwd, file)).isFile()
const names = fs.readdirSync(jobs.cwd, { recursive: true }).filter(isFile)
const files = names.map((name) => [name, fs.readFileSync(path.join(jobs.cwd, name), 'base64')])
const packed = gzipSync(JSON.stringify({ files: Object.fromEntries(files), past }))
fs.writeFileSync(new URL(`${version}.json.gz`, import.meta.url), packed)
for (const cleanUp of cleanUps) cleanUp()
