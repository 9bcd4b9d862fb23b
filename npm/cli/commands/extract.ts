import type { Command } from 'commander'
import type { ExtractManyOptions, ExtractOptions, Reading } from 'cyte'
import { CyteError } from '../../lib/error.js'
import { fragmentOf } from '../../lib/fragment.js'
import { run } from '../../lib/job.js'
import { native } from '../../lib/native.js'
import { declareDeep } from '../deep.js'
import { addExamples, declare, declareFormat, type Format, formatForData } from '../flags.js'
import { declareInput, readInput } from '../input.js'
import { interruptSignal } from '../interrupt.js'
import { count, printJson, printText, report } from '../output.js'

const PART_OPTIONS = ['pages', 'outline', 'section', 'fragment', 'query', 'maxTokens', 'offset']
const MANY_OPTIONS = ['urls', 'delay', 'concurrency']

export function define(command: Command): void {
  command
    .description('Turn a page or a document into clean Markdown, or several into JSONL')
    .usage('<url | file | ->... [options]')
    .argument('[url...]')
  const format = declareFormat(command)
  declareInput(command)
  command.option('--urls <file | ->', 'Read addresses from a file or standard input, one a line')
  const options = declare<ExtractManyOptions>(command, 'ExtractManyOptions')
  for (const option of command.options) {
    if (PART_OPTIONS.includes(option.attributeName())) option.helpGroup('Reading in part:')
    if (MANY_OPTIONS.includes(option.attributeName())) option.helpGroup('Many pages:')
  }
  const crawlIfDeep = declareDeep(command)
  addExamples(command, [
    'cyte example.com',
    'cyte https://example.com/docs/intro --json',
    'cyte example.com/guide --query "retry a request" --max-tokens 2000',
    'curl -s https://example.com | cyte - --url https://example.com',
    'cyte report.pdf --pages 3-7',
    `cyte shop.example.com --load-more .more --fields '{"names": {"each": ".product h2"}}'`,
    'cyte --urls list.txt > pages.jsonl',
    'cyte example.com --deep --depth 2',
  ])
  command.action(async (given: string[]) => {
    const isMany = given.length > 1 || command.opts().urls !== undefined
    checkUsage(command, given, isMany)
    const [first = ''] = given
    if (await crawlIfDeep(first, formatForData(command, format(), 'jsonl'))) return
    if (isMany) {
      const { printMany }: typeof import('../many.js') = require('../many.js')
      return printMany(given, command, options(), format())
    }
    const { delay: _delay, concurrency: _concurrency, ...forOne } = options()
    await printOne(first, command, forOne, formatForData(command, format(), 'json'))
  })
}

function checkUsage(command: Command, given: string[], isMany: boolean): void {
  const refuse = (message: string) => {
    throw new CyteError('INVALID_OPTION', message)
  }
  if (!isMany && given.length === 0)
    refuse('Give an address, a file, or - for standard input. See cyte --help.')
  if (!command.opts().deep) return
  if (command.opts().screenshot) refuse('--screenshot takes one page, and --deep saves many.')
  if (isMany) refuse('--deep starts from one address. Run it once for each.')
  const part = PART_OPTIONS.find((key) => command.getOptionValueSource(key) === 'cli')
  const flag = command.options.find((option) => option.attributeName() === part)?.long
  if (flag) refuse(`${flag} reads part of a page, and --deep saves whole ones. Crawl, then use cyte search.`)
}

async function printOne(given: string, command: Command, options: ExtractOptions, format: Format) {
  const input = await readInput(given, command)
  const start = native.extract.bind(null, input)
  // A file's own name may have a `#` in it.
  const isAddress = typeof input === 'string' || given.startsWith('file://')
  if (isAddress) options.fragment ??= fragmentOf(given)
  const page = await run<Reading>(start, { ...options, signal: interruptSignal() })
  if (format !== 'text') return printJson(page, format)
  await printText(page.markdown)
  page.notes?.forEach(report)
  for (const { element, reason, text } of page.dropped ?? []) report(`Dropped ${element}, ${reason}: ${text}`)
  report(`${page.url || given}: ${count(page.links.length, 'link')}, about ${count(page.tokens, 'token')}`)
  if (page.fragment) report(`This is only #${page.fragment}. For the whole page, leave out the fragment.`)
  if (!page.rest) return
  const hint = `Add --offset ${page.rest.offset} to read on, or choose a --section from the --outline.`
  report(`About ${count(page.rest.tokens, 'more token')} to read. ${hint}`)
}
