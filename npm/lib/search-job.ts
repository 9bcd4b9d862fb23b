// A search with its progress, for the CLI and the MCP server.
import type { Hit, SearchOptions, SemanticOptions } from 'cyte'
import { addon } from './addon.js'
import { toCyteError, toJson } from './boundary.js'
import type { Control } from './control.js'
import { events, type Grant, type JobHandle } from './job.js'

export type SearchEvent =
  | { type: 'folder'; path: string }
  | { type: 'download'; model: string; done: number; total: number | null }
  | { type: 'embed'; done: number; total: number }
  | { type: 'note'; text: string }

const native = addon<{
  searchReporting(query: string, isByWords: boolean, options: string, grant: Grant): JobHandle
  checkSemanticOptions(options: string): void
}>()

/** With `isByWords` it waits for no model, and leaves the folder's choice of one as it is. */
export async function searchReporting(
  query: string,
  options: SearchOptions & Control,
  onEvent: (event: SearchEvent) => void,
  isByWords = false,
): Promise<Hit[]> {
  const job = events<SearchEvent, Hit[]>(native.searchReporting.bind(null, query, isByWords), options)
  for (let step = await job.next(); ; step = await job.next()) {
    if (step.done) return step.value
    onEvent(step.value)
  }
}

export function checkSemanticOptions(options: SemanticOptions): void {
  try {
    native.checkSemanticOptions(toJson(options))
  } catch (thrown) {
    throw toCyteError(thrown)
  }
}

/** What a search is busy with, if the event says. */
export function describeProgress(event: SearchEvent): string | undefined {
  if (event.type === 'embed') return `Embedding passages: ${event.done} of ${event.total}`
  if (event.type !== 'download') return
  const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1)
  const of = event.total ? ` of ${megabytes(event.total)}` : ''
  return `Downloading ${event.model}: ${megabytes(event.done)}${of} MB`
}
