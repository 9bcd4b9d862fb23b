// Prints a crawl's summary to stderr.
import type { CrawlSummary } from 'cyte'
import type { Format } from './flags.js'
import { interruption } from './interrupt.js'
import { report } from './output.js'

/** With JSON output, which holds all of this, only a limit or an interruption is reported. */
export function reportCrawl(headline: string, summary: CrawlSummary, format: Format): void {
  if (format === 'text') {
    const skipped = Object.entries(summary.skipped).map(([reason, amount]) => `${amount} ${reason}`)
    const facts = {
      Scope: summary.scope,
      Unchanged: summary.pagesReused,
      Failed: summary.pagesFailed,
      Skipped: skipped.join(', '),
    }
    report(headline)
    for (const [name, fact] of Object.entries(facts)) if (fact) report(`  ${`${name}:`.padEnd(11)}${fact}`)
  }
  if (format === 'text' || summary.truncated) for (const note of summary.notes) report(note)
  reportInterruption(format)
}

/** Says how to resume, if a signal stopped the job. */
export function reportInterruption(format: Format): void {
  if (interruption.exitCode && format === 'text')
    report('Stopped. The same command, less any --fresh, carries on from here.')
}
