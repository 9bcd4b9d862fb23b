import type { Command } from 'commander'
import type { Hit, SearchOptions } from 'cyte'
import { describeProgress, searchReporting } from '../../lib/search-job.js'
import { addExamples, declare, declareFormat } from '../flags.js'
import { interruptSignal } from '../interrupt.js'
import { printJson, printText, report } from '../output.js'
import { Progress } from '../progress.js'

const LOG_EVERY_MS = 10_000

export function define(command: Command): void {
  command.usage('<query> [folder] [options]').argument('<query>').argument('[folder]')
  // So that a flag can be looked up like any other word: `cyte search --no-verify`.
  command.allowUnknownOption()
  const format = declareFormat(command)
  const options = declare<SearchOptions>(command, 'SearchOptions')
  addExamples(command, [
    'cyte search "how do I retry a request"',
    'cyte search os.path.join ./cyte/docs.python.org --limit 3 --json',
    'cyte search "delete a folder and everything in it" --semantic --site docs.python.org/3/library',
    'cyte search -- --json',
  ])
  command.allowExcessArguments().action(async (query: string, folder: string | undefined) => {
    checkArguments(command)
    const { hits, searched } = await search(query, { ...options(), ...(folder && { folder }) })
    if (format() !== 'text') return printJson(hits, format())
    if (hits.length === 0) return report(`Nothing matches in ${searched}. Try other words.`)
    await printText(hits.map(describe).join('\n\n'))
  })
}

/** A terminal shows a download or embedding as it goes, and a log gets a line now and then. */
async function search(query: string, options: SearchOptions): Promise<{ hits: Hit[]; searched: string }> {
  let [searched, loggedAt, logged] = ['', 0, '']
  let progress: Progress | undefined
  try {
    const hits = await searchReporting(query, { ...options, signal: interruptSignal() }, (event) => {
      if (event.type === 'folder') searched = event.path
      if (event.type === 'note') report(`cyte: ${event.text}`)
      const status = describeProgress(event)
      if (!status) return
      progress ??= new Progress()
      progress.show(status)
      if (process.stderr.isTTY || (event.type === logged && Date.now() - loggedAt < LOG_EVERY_MS)) return
      report(status)
      logged = event.type
      loggedAt = Date.now()
    })
    return { hits, searched }
  } finally {
    progress?.end()
  }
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
