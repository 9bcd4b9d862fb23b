import type { Chunk, ChunkOptions, Hit, SearchOptions } from 'cyte'
import { addon } from './addon.js'
import { toCyteError, toJson } from './boundary.js'
import type { Control } from './control.js'
import { CyteError } from './error.js'
import { type Grant, type JobHandle, run } from './job.js'

const native = addon<{
  search(query: string, options: string, grant: Grant): JobHandle
  chunk(markdown: string, options: string): string
  estimateTokens(text: string): number
}>()

/**
 * Finds the passages of a crawl, a bundle or a sync store that match best, offline. Any text is a
 * valid query. The first search of a folder builds its index, and later ones keep it current.
 * With `semantic` it ranks by meaning too, with a local model that it downloads once.
 */
export async function search(query: string, options?: SearchOptions & Control): Promise<Hit[]> {
  return run(native.search.bind(null, text(query, 'the query')), options)
}

/**
 * Splits Markdown at headings and blocks, never inside a code block or table row that fits. A
 * chunk's id comes from its content, so an edit leaves the ids of the others as they were.
 */
export function chunk(markdown: string, options?: ChunkOptions): Chunk[] {
  try {
    return JSON.parse(native.chunk(text(markdown, 'Markdown'), toJson(options)))
  } catch (thrown) {
    throw toCyteError(thrown)
  }
}

/** Estimates a text's length in model tokens, as `tokens` and `maxTokens` count them. */
export function estimateTokens(content: string): number {
  return native.estimateTokens(text(content, 'the text'))
}

function text(value: unknown, name: string): string {
  if (typeof value === 'string') return value
  throw new CyteError('INVALID_OPTION', `Expected ${name} as a string, but got ${typeof value}.`)
}
