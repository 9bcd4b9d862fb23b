// Reads a PDF through the command or the library, and has some prose to put in one.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { extractBytes } from 'cyte'
import { cyte } from './cli.mjs'
import { scratch } from './files.mjs'
import { readMarkdown } from './markdown.mjs'
import { lines, pdf } from './pdf.mjs'

export function run(t, bytes, ...args) {
  const cwd = scratch(t)
  fs.writeFileSync(path.join(cwd, 'a.pdf'), bytes)
  return cyte(['a.pdf', ...args], { cwd })
}

export async function convert(t, pages, options) {
  const { code, stdout, stderr } = await run(t, pdf(pages, options))
  assert.equal(code, 0, stderr)
  return readMarkdown(stdout.trim())
}

export const read = (bytes) => extractBytes(bytes, { name: 'a.pdf' })
export const FULL = 'The quick brown fox jumps over the lazy dog and then runs'
export const prose = (y, x = 72) => lines(x, y, [FULL, FULL, 'home again.'])
export const PROSE = `${FULL} ${FULL} home again.`
