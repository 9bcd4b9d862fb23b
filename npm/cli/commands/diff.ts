import type { Command } from 'commander'
import type { DeltaClass, DiffOptions, UpdateCause } from 'cyte'
import { parseLines, syncNative } from '../../lib/sync-native.js'
import { addExamples, declare, declareFormat } from '../flags.js'
import { printable, report, write } from '../output.js'
import { printJsonText, printPieces } from '../run-print.js'

interface PageDiff {
  delta_class: DeltaClass
  canonical_url: string
  title: string
  cause?: UpdateCause
  diff?: string
}

const REMARKS: Partial<Record<UpdateCause, string>> = {
  extractor: "cyte's extractor or its options changed",
  model: 'only the model changed',
  manifest: 'only its source changed',
}

const LINE_COLOURS: Record<string, number> = { '+': 32, '-': 31, '@': 36 }
const BOLD = 1

export function define(command: Command): void {
  command.usage('[run_id] [options]').argument('[run_id]', 'The run to show (default: the latest)')
  const format = declareFormat(command)
  const options = declare<DiffOptions>(command, 'DiffOptions')
  addExamples(command, ['cyte diff', 'cyte diff crawl_5f0c2a9b71de', 'cyte diff --since crawl_5f0c2a9b71de'])
  command.action(async (runId?: string) => {
    const start = syncNative.diffRun.bind(null, runId ?? null, format() !== 'json')
    if (format() !== 'text') return void (await printPieces(start, options(), printJsonText))
    let hasChanges = false
    const run = await printPieces(start, options(), (piece) => {
      hasChanges = true
      return write([...parseLines<PageDiff>(piece)].map(show).join(''))
    })
    if (!hasChanges) report(`No changes in ${run.run_id}.`)
  })
}

function show({ delta_class, canonical_url, title, cause, diff }: PageDiff): string {
  const remark = cause && REMARKS[cause] ? ` (${REMARKS[cause]})` : ''
  const heading = styled(`${delta_class.padEnd(7)} ${canonical_url}  ${title}${remark}`, BOLD)
  const lines = diff ? diff.split('\n').map((line) => styled(line, LINE_COLOURS[line.charAt(0)])) : []
  return `${[heading, ...lines].join('\n')}\n`
}

function styled(text: string, style: number | undefined): string {
  const hasColours = process.stdout.isTTY && process.stdout.hasColors()
  return style && hasColours ? `\x1b[${style}m${printable(text)}\x1b[0m` : printable(text)
}
