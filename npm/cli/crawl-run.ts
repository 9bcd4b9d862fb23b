// Runs a crawl for `cyte crawl` and `--deep`, and tells the user how it goes.
import type { CrawlEvent, CrawlOptions } from 'cyte'
import { CyteError } from '../lib/error.js'
import { events } from '../lib/job.js'
import { native } from '../lib/native.js'
import { crawlPrinter, type Layout } from './crawl-print.js'
import { reportCrawl } from './crawl-summary.js'
import { startOf } from './input.js'
import { interruption, interruptSignal } from './interrupt.js'
import { count, report } from './output.js'
import { Progress } from './progress.js'

export async function runCrawl(given: string, options: CrawlOptions, layout: Layout): Promise<void> {
  const url = startOf(given, options.output)
  const print = crawlPrinter(layout, options)
  const progress = new Progress()
  const began = performance.now()
  /** The start's failure is mostly the job's own error, so it waits to be said once. */
  let startFailure: string | undefined
  let pages = 0
  let found = 0
  try {
    const markdown = layout.format !== 'text' && options.markdown !== false
    const settings = { ...options, markdown, signal: interruptSignal() }
    const job = events<CrawlEvent>(native.crawl.bind(null, url), settings)
    for await (const event of job) {
      if (event.type === 'summary') progress.end()
      await print(event)
      if (event.type === 'found') found++
      if (event.type === 'skipped') report(`Skipped (${event.reason}): ${event.url}`)
      if (event.type === 'page') {
        progress.show(`${count(++pages, 'page')}, ${event.url}`)
        if (event.success && layout.format === 'text') {
          for (const { element, reason } of event.dropped ?? [])
            report(`${event.url}: dropped ${element}, ${reason}`)
        }
        if (event.success || layout.format !== 'text') continue
        if (event.depth === 0) startFailure = event.error
        else report(`Failed: ${event.error}`)
      }
      if (event.type !== 'summary') continue
      if (event.error && !interruption.exitCode) throw new CyteError(event.error.code, event.error.message)
      if (startFailure) report(`Failed: ${startFailure}`)
      const seconds = ((performance.now() - began) / 1000).toFixed(1)
      const done = options.dryRun
        ? `Found ${count(found + pages, 'page')}`
        : `Saved ${count(event.pagesSucceeded, 'page')} to ${options.output}`
      reportCrawl(`${done} in ${seconds} s.`, event, layout.format)
    }
  } finally {
    progress.end()
  }
}
