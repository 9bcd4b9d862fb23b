// Pages whose main content is labelled, and the word F1 of Markdown against those labels.
import fs from 'node:fs'
import path from 'node:path'
import { gunzipSync } from 'node:zlib'
import { overlap, readMarkdown, squash, words } from '../../__test__/support/markdown.mjs'

/** The lines of a .jsonl.gz file. */
export const readPages = (file) =>
  String(gunzipSync(fs.readFileSync(file)))
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))

/** The `{id, url, kind, html, text}` lines of every .jsonl.gz file in a folder. */
export function readCorpus(folder) {
  const files = fs
    .readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl.gz'))
    .sort()
  return files.flatMap((name) => readPages(path.join(folder, name)))
}

/** Averaged over all pages, and over those of each kind. */
export function meanF1(pages, markdowns) {
  const scores = pages.map(({ kind, text }, i) => {
    const [got, want] = [words(readMarkdown(markdowns[i]).text), words(text)]
    const total = got.length + want.length
    return { kind, f1: total ? (2 * overlap(got, want)) / total : 1 }
  })
  const mean = (list) => list.reduce((sum, { f1 }) => sum + f1, 0) / list.length
  const ofKind = (kind) => [kind, mean(scores.filter((score) => score.kind === kind))]
  return {
    f1: mean(scores),
    kinds: Object.fromEntries([...new Set(pages.map(({ kind }) => kind))].sort().map(ofKind)),
  }
}

/** For pages labelled with snippets that must come out (`with`) and must not (`without`). */
export function snippetScores(pages, markdowns) {
  let [kept, wanted, leaked] = [0, 0, 0]
  pages.forEach((page, i) => {
    const { text } = readMarkdown(markdowns[i])
    const found = (snippets) => snippets.filter((snippet) => text.includes(squash(snippet))).length
    kept += found(page.with)
    wanted += page.with.length
    leaked += found(page.without)
  })
  return {
    f: (2 * kept) / (kept + wanted + leaked),
    recall: kept / wanted,
    precision: kept / (kept + leaked),
  }
}
