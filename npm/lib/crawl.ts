import type { CrawlEvent, CrawledPage, CrawlOptions, CrawlSummary, SkipReason } from 'cyte'
import { addressOf } from './boundary.js'
import type { FetchControl } from './control.js'
import { events, throwIfAborted } from './job.js'
import { native } from './native.js'

/** A whole crawl. */
export interface CrawlResult extends CrawlSummary {
  /** Every page that succeeded or failed, in the order found. */
  pages: CrawledPage[]
  /** With `dryRun`: the addresses that a real run would begin with. */
  found?: { url: string; depth: number }[]
  /** With `verbose`: the addresses that `skipped` counts. */
  skippedUrls?: { url: string; reason: SkipReason }[]
}

/**
 * Crawls a site and gives all its pages at the end. It writes files only when given `output`.
 * A page that fails is a result; only a job that fails throws.
 */
export async function crawl(url: string | URL, options?: CrawlOptions & FetchControl): Promise<CrawlResult> {
  const lists: { pages: object[]; [name: string]: object[] } = { pages: [] }
  const listNames = { page: 'pages', found: 'found', skipped: 'skippedUrls' }
  let summary: object | undefined
  if (options?.dryRun) lists.found = []
  if (options?.verbose) lists.skippedUrls = []
  for await (const { type, ...entry } of crawlStream(url, options)) {
    if (type === 'summary') summary = entry
    else lists[listNames[type]]?.push(entry)
  }
  return { ...(summary as CrawlSummary), ...(lists as Pick<CrawlResult, 'pages'>) }
}

/**
 * Crawls a site, yielding each page as it is ready and a summary last. A slow reader slows the
 * crawl, and leaving the loop stops it.
 */
export async function* crawlStream(
  url: string | URL,
  options?: CrawlOptions & FetchControl,
): AsyncGenerator<CrawlEvent, void> {
  for await (const event of events<CrawlEvent>(native.crawl.bind(null, addressOf(url)), options)) {
    if (!options?.signal?.aborted) yield event
  }
  throwIfAborted(options?.signal)
}
