// Search by meaning: indexing beside the bare model, and a warm query of 100,000 chunks beside one by words.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { chunk, crawl, search } from 'cyte'
import { root } from '../__test__/support/cli.mjs'
import { modelFolder, serveEmbeddings } from '../__test__/support/embeddings.mjs'
import { measure, scratch, timed } from './support/measure.mjs'
import { debianSite } from './support/sites.mjs'
import { duration, table } from './support/table.mjs'

const SAMPLE_CHUNKS = 2500
const CHUNKS = 100_000
const [MIN_SPEED_SHARE, MAX_TIME_RATIO, MAX_MEGABYTES] = [0.85, 5, 500]

/** Pages from all over the Python documentation. With no links, every chunk has a vector. */
async function samplePages() {
  const site = await debianSite('python')
  const { pages } = await crawl(site.url, { sitemap: false, delay: 0, links: false, exclude: '/genindex*' })
  site.close()
  const sample = { pages: [], chunks: 0 }
  for (const { markdown } of pages.filter((page, n) => page.success && n % 5 === 4)) {
    if (sample.chunks >= SAMPLE_CHUNKS) break
    sample.pages.push(markdown)
    sample.chunks += chunk(markdown, { maxTokens: 400 }).length
  }
  return sample
}

function write(folder, pages, edition) {
  for (const [n, markdown] of pages.entries())
    fs.writeFileSync(path.join(folder, `${edition}-${n}.md`), markdown)
  return folder
}

/** Exactly what the model is given, as an endpoint receives it. */
async function textsOf(pages) {
  const api = await serveEmbeddings({ after() {} })
  await search('', { folder: write(scratch(), pages, 0), embeddingUrl: api.base })
  api.close()
  return api.texts
}

function bareModelMs(texts) {
  const file = path.join(scratch(), 'texts.json')
  fs.writeFileSync(file, JSON.stringify(texts))
  const profile = process.env.CYTE_BENCH_PROFILE ?? 'release'
  const args = ['run', '--quiet', '--profile', profile, '--example', 'bare-model', '--', modelFolder, file]
  return Number(execFileSync('cargo', args, { cwd: root, stdio: ['ignore', 'pipe', 2] }))
}

async function indexing(pages, folder) {
  const texts = await textsOf(pages)
  // This downloads the model if need be, and loads it.
  await search('', { folder: write(scratch(), ['# Hello'], 0), semantic: true })
  const bare = bareModelMs(texts)
  const { ms } = await timed(() => search('', { folder: write(folder, pages, 0), semantic: true }))
  const share = bare / ms
  table([
    {
      Chunks: texts.length,
      'The bare model': duration(bare),
      'First search': duration(ms),
      Share: `${Math.round(100 * share)}%`,
    },
  ])
  return share >= MIN_SPEED_SHARE
}

/** Further editions need no embedding, and each of their chunks is still compared with the query. */
async function querying({ pages, chunks }, folder) {
  const editions = Math.ceil(CHUNKS / chunks)
  for (let edition = 1; edition < editions; edition++) write(folder, pages, edition)
  await search('', { folder, semantic: true })
  const script = fileURLToPath(new URL('./support/time-queries.mjs', import.meta.url))
  const runs = []
  for (const semantic of [false, true]) {
    const { stdout, megabytes } = await measure([script, folder, String(semantic)])
    runs.push({ ...JSON.parse(stdout), megabytes, semantic })
  }
  const [words, meaning] = runs
  table(
    runs.map(({ semantic, first, median, megabytes }) => ({
      Ranking: semantic ? 'By meaning too' : 'By words',
      Chunks: editions * chunks,
      'First query': duration(first),
      'Warm median': duration(median),
      Ratio: (median / words.median).toFixed(2),
      Memory: `${Math.round(megabytes)} MB`,
    })),
  )
  return meaning.median <= MAX_TIME_RATIO * words.median && meaning.megabytes <= MAX_MEGABYTES
}

export default async function searchSemantic() {
  const [sample, folder] = [await samplePages(), scratch()]
  return [await indexing(sample.pages, folder), await querying(sample, folder)].every(Boolean)
}
