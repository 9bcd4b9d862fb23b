import type { Command } from 'commander'
import type { Link, LinksOptions } from 'cyte'
import { run } from '../../lib/job.js'
import { native } from '../../lib/native.js'
import { addExamples, declare, declareFormat } from '../flags.js'
import { declareInput, readInput } from '../input.js'
import { interruptSignal } from '../interrupt.js'
import { printJson, printText, report } from '../output.js'
import { table } from '../table.js'

export function define(command: Command): void {
  command.usage('<url | file | -> [options]').argument('<url>')
  const format = declareFormat(command)
  declareInput(command)
  const options = declare<LinksOptions>(command, 'LinksOptions')
  addExamples(command, [
    'cyte links example.com',
    'cyte links docs.example.com --internal --match auth --json',
  ])
  command.action(async (given: string) => {
    const start = native.links.bind(null, await readInput(given, command))
    const links = await run<Link[]>(start, { ...options(), signal: interruptSignal() })
    if (format() !== 'text') return printJson(links, format())
    if (links.length === 0) return report('No links found.')
    await printText(
      table(
        ['TYPE', 'TITLE', 'URL'],
        links.map(({ type, title, url }) => [type, title, url]),
      ),
    )
  })
}
