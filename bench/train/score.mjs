// Scores what `train.py --held-out FILE` wrote, and records the result in held-out.json.
// Usage: node bench/train/score.mjs CORPUS FILE
import fs from 'node:fs'
import path from 'node:path'
import zlib from 'node:zlib'
import { overlap, readMarkdown, words } from '../../__test__/support/markdown.mjs'

const [corpus, file] = process.argv.slice(2)
const lines = (bytes) => bytes.toString().trimEnd().split('\n').map(JSON.parse)
const outputs = new Map(lines(fs.readFileSync(file)).map(({ id, markdown }) => [id, markdown]))
const folds = fs.readdirSync(corpus).filter((name) => name.endsWith('.jsonl.gz'))

const scored = folds.flatMap((name) =>
  lines(zlib.gunzipSync(fs.readFileSync(path.join(corpus, name)))).map(({ id, kind, text }) => {
    const [got, want] = [words(readMarkdown(outputs.get(id)).text), words(text)]
    const total = got.length + want.length
    return { kind, f1: total ? (2 * overlap(got, want)) / total : 1 }
  }),
)
const mean = (pages) => Number((pages.reduce((sum, { f1 }) => sum + f1, 0) / pages.length).toFixed(4))
const kinds = [...new Set(scored.map(({ kind }) => kind))].sort()
const result = {
  pages: scored.length,
  f1: mean(scored),
  kinds: Object.fromEntries(kinds.map((kind) => [kind, mean(scored.filter((page) => page.kind === kind))])),
}
fs.writeFileSync(new URL('held-out.json', import.meta.url), `${JSON.stringify(result, null, 2)}\n`)
console.log(result)
