import type { Command } from 'commander'
import type { ExportOptions } from 'cyte'
import { syncNative } from '../../lib/sync-native.js'
import { addExamples, declare, declareFormat } from '../flags.js'
import { printJsonText, printPieces } from '../run-print.js'

export function define(command: Command): void {
  command.usage('[run_id] [options]').argument('[run_id]', 'The run to export (default: the latest)')
  const format = declareFormat(command)
  const options = declare<ExportOptions>(command, 'ExportOptions')
  addExamples(command, [
    'cyte export crawl_5f0c2a9b71de',
    'cyte export --changed --chunks --format jsonl',
    'cyte export --since crawl_5f0c2a9b71de --format jsonl',
  ])
  command.action(async (runId?: string) => {
    const start = syncNative.exportRun.bind(null, runId ?? null, format() === 'jsonl')
    await printPieces(start, options(), printJsonText)
  })
}
