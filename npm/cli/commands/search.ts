import type { Command } from 'commander'
import type { Hit, SearchOptions } from 'cyte'
import { search } from '../../lib/search.js'
import { addExamples, declare, declareFormat } from '../flags.js'
import { interruptSignal } from '../interrupt.js'
import { printJson, printText, report } from '../output.js'

export function define(command: Command): void {
  command.usage('<query> [folder] [options]').argument('<query>').argument('[folder]')
  // So that a flag can be looked up like any other word: `cyte search --no-verify`.
  command.allowUnknownOption()
  const format = declareFormat(command)
  const options = declare<SearchOptions>(command, 'SearchOptions')
  addExamples(command, [
    'cyte search "how do I retry a request"',
    'cyte search os.path.join ./cyte/docs.python.org --limit 3 --json',
    'cyte search -- --json',
  ])
  command.allowExcessArguments().action(async (query: string, folder: string | undefined) => {
    checkArguments(command)
    const hits = await search(query, { ...options(), ...(folder && { folder }), signal: interruptSignal() })
    if (format() !== 'text') return printJson(hits, format())
    if (hits.length === 0) return report('Nothing matches. Try other words.')
    await printText(hits.map(describe).join('\n\n'))
  })
}

function checkArguments(command: Command): void {
  const flag = command.args.slice(1).find((word) => word.startsWith('--'))
  if (flag) command.error(`unknown option '${flag}'`)
  if (command.args.length > 2) command.error('a query of several words needs quotes around it')
}

function describe({ url, title, headingPath, text }: Hit, index: number): string {
  const path = headingPath[0] === title ? headingPath : [title, ...headingPath]
  return `${index + 1}. ${path.join(' > ')}\n   ${url}\n\n${text.replace(/^(?=.)/gm, '   ')}`
}
