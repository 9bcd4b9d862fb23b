import type { Command } from 'commander'
import type { CrawlOptions } from 'cyte'
import { runCrawl } from '../crawl-run.js'
import { DEFAULT_OUTPUT } from '../deep.js'
import { addExamples, declare, declareFormat, formatForData } from '../flags.js'

export function define(command: Command): void {
  command.usage('<url | folder> [options]').argument('<url>')
  const format = declareFormat(command)
  const options = declare<CrawlOptions>(command, 'CrawlOptions', { defaults: { output: DEFAULT_OUTPUT } })
  addExamples(command, [
    'cyte crawl https://docs.python.org/3/tutorial/',
    "cyte crawl example.com --include '/docs/**' --exclude '/docs/v1/**' -o site",
    'cyte crawl ./handbook',
    'cyte crawl example.com --dry-run',
    'cyte crawl example.com --format jsonl',
  ])
  command.action((url: string) =>
    runCrawl(url, options(), { format: formatForData(command, format(), 'jsonl'), isSummaryFirst: false }),
  )
}
