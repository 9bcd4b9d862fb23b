// Scores what `train.py --held-out FILE` wrote, and records the result in held-out.json.
// Usage: node bench/train/score.mjs CORPUS SNIPPETS FILE
import fs from 'node:fs'
import { meanF1, readCorpus, readPages, snippetScores } from '../extraction/corpus.mjs'

const [corpus, snippets, file] = process.argv.slice(2)
const lines = fs.readFileSync(file, 'utf8').trimEnd().split('\n').map(JSON.parse)
const outputs = new Map(lines.map(({ id, markdown }) => [id, markdown]))
const scored = (score, pages) => ({
  pages: pages.length,
  ...score(
    pages,
    pages.map(({ id }) => outputs.get(id)),
  ),
})
const result = { ...scored(meanF1, readCorpus(corpus)), snippets: scored(snippetScores, readPages(snippets)) }
const text = JSON.stringify(
  result,
  (_, value) => (typeof value === 'number' ? Number(value.toFixed(4)) : value),
  2,
)
fs.writeFileSync(new URL('held-out.json', import.meta.url), `${text}\n`)
console.log(text)
