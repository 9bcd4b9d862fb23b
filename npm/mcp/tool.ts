// What the tools have in common: their shape, and keeping an answer within its budget.
import type { JsonSchemaType, ToolAnnotations } from '@modelcontextprotocol/server'
import type { ExtractOptions, SemanticOptions } from 'cyte'
import { onAbort } from '../lib/abort.js'
import { estimateTokens, type FetchControl } from '../lib/index.js'
import type { Crawls } from './crawls.js'
import type { Indexer } from './indexer.js'

export interface Settings {
  /** The one folder that the server writes in. */
  sites: string
  /** The operator's options for every request. */
  requests: Pick<
    ExtractOptions,
    'userAgent' | 'timeout' | 'retries' | 'maxBytes' | 'proxy' | 'caFile' | 'render' | 'browser'
  > &
    FetchControl
  semantic: SemanticOptions
  /** How long a call waits for work that can carry on without it. */
  answerWithinMs: number
}

/** What the calls to one server share. */
export interface Shared extends Settings {
  crawls: Crawls
  indexer: Indexer
}

export interface Call extends Shared {
  signal: AbortSignal
  /** Tells the client how far the call has come, if it asked to know. */
  progress(message: string): void
}

export interface Tool<Input> {
  name: string
  title: string
  description: string
  annotations: ToolAnnotations
  required?: keyof Input & string
  parameters: Record<keyof Input, JsonSchemaType>
  answer(input: Input, call: Call): Promise<string>
}

/** Keeps an answer under 10,000 tokens, allowing for the estimate's error and a closing note. */
export const DEFAULT_MAX_TOKENS = 8000

export const maxTokens: JsonSchemaType = {
  type: 'integer',
  minimum: 100,
  default: DEFAULT_MAX_TOKENS,
  description: 'The most tokens to return.',
}

export const offset: JsonSchemaType = {
  type: 'integer',
  minimum: 0,
  description: 'To continue an answer that was cut short: the offset that it gave. Keep the other arguments.',
}

export function text(description: string): JsonSchemaType {
  return { type: 'string', minLength: 1, maxLength: 2000, description }
}

/** Whether `work` settles within a share of the call's time. It is not stopped either way. */
export function inTime(
  work: Promise<unknown>,
  { answerWithinMs, signal }: Call,
  share = 1,
): Promise<boolean> {
  return new Promise((resolve) => {
    const end = (isInTime: boolean) => () => {
      clearTimeout(timer)
      removeListener()
      resolve(isInTime)
    }
    const timer = setTimeout(end(false), signal.aborted ? 0 : answerWithinMs * share)
    const removeListener = onAbort(signal, end(false))
    work.then(end(true), end(true))
  })
}

/** The leading items that fit the budget, and at least one. */
export function withinBudget(items: string[], budget = DEFAULT_MAX_TOKENS): string[] {
  let spent = 0
  const firstOver = items.findIndex((item) => {
    spent += estimateTokens(item) + 1
    return spent > budget
  })
  return firstOver < 0 ? items : items.slice(0, Math.max(firstOver, 1))
}

/** Text from a page, on one line and of bounded length. */
export function truncate(line: string, maxChars = 200): string {
  const characters = [...line.slice(0, 4 * maxChars).replace(/\s+/g, ' ')]
  return characters.length > maxChars ? `${characters.slice(0, maxChars).join('')}…` : characters.join('')
}

/** Truncates an address, whose length the page controls. */
export const truncateUrl = (url: string): string => truncate(url, 1000)
