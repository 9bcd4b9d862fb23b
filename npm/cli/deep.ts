// `cyte <url> --deep`: a crawl with cautious defaults.
import type { Command } from 'commander'
import type { CrawlOptions } from 'cyte'
import { native } from '../lib/native.js'
import { declare, type Format } from './flags.js'
import { report } from './output.js'

const GROUP = 'With --deep:'

export const DEFAULT_OUTPUT = './cyte'

/** Adds the flags. The function returned runs the crawl if --deep was given, and says if it did. */
export function declareDeep(command: Command): (url: string, format: Format) => Promise<boolean> {
  const defaults = { ...JSON.parse(native.deepDefaults()), output: DEFAULT_OUTPUT }
  const limits = `--delay is then ${defaults.delay} and --concurrency ${defaults.concurrency}`
  command.option('--deep', `Also follow links, and save the pages as files. ${limits}. See also cyte crawl`)
  const options = declare<CrawlOptions>(command, 'CrawlOptions', { defaults, group: GROUP })
  return async (url, format) => {
    if (command.opts().deep) {
      const { runCrawl }: typeof import('./crawl-run.js') = require('./crawl-run.js')
      await runCrawl(url, options(), { format, isSummaryFirst: true })
      return true
    }
    const isIgnored = (option: Command['options'][number]) =>
      option.helpGroupHeading === GROUP &&
      !option.hidden &&
      command.getOptionValueSource(option.attributeName()) === 'cli'
    for (const { long } of command.options.filter(isIgnored))
      report(`cyte: ${long} has no effect without --deep.`)
    return false
  }
}
