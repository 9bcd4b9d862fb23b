import type { Command } from 'commander'
import type { ExtractOptions, Page } from 'cyte'
import { run } from '../../lib/job.js'
import { native } from '../../lib/native.js'
import { declareDeep } from '../deep.js'
import { addExamples, declare, declareFormat } from '../flags.js'
import { declareInput, readInput } from '../input.js'
import { interruptSignal } from '../interrupt.js'
import { count, printJson, printText, report } from '../output.js'

export function define(command: Command): void {
  command.description('Turn a page into clean Markdown').usage('<url | file | -> [options]').argument('<url>')
  const format = declareFormat(command)
  declareInput(command)
  const options = declare<ExtractOptions>(command, 'ExtractOptions')
  const crawlIfDeep = declareDeep(command)
  addExamples(command, [
    'cyte example.com',
    'cyte https://example.com/docs/intro --json',
    'curl -s https://example.com | cyte - --url https://example.com',
    'cyte example.com --deep --depth 2',
  ])
  command.action(async (given: string) => {
    if (await crawlIfDeep(given, format())) return
    const start = native.extract.bind(null, await readInput(given, command))
    const page = await run<Page>(start, { ...options(), signal: interruptSignal() })
    if (format() !== 'text') return printJson(page, format())
    await printText(page.markdown)
    for (const { element, reason, text } of page.dropped ?? [])
      report(`Dropped ${element}, ${reason}: ${text}`)
    report(`${page.url || given}: ${count(page.links.length, 'link')}, about ${count(page.tokens, 'token')}`)
  })
}
