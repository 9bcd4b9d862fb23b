import { buffer } from 'node:stream/consumers'
import type { Command } from 'commander'
import type { Run, SyncOptions } from 'cyte'
import { runSyncJob } from '../../lib/sync-job.js'
import { manifestOf, syncNative } from '../../lib/sync-native.js'
import { addExamples, declare, declareFormat } from '../flags.js'
import { interruptSignal } from '../interrupt.js'
import { count, printJson, printText, report } from '../output.js'
import { Progress } from '../progress.js'
import { describeRun } from '../run-print.js'

const MAX_FAILURES_SHOWN = 10

export function define(command: Command): void {
  command.usage('<manifest | url | folder | -> [options]').argument('<manifest>')
  const format = declareFormat(command)
  const options = declare<SyncOptions>(command, 'SyncOptions')
  addExamples(command, [
    'cyte sync https://docs.example.com/guide/',
    'cyte sync manifest.json && cyte export --changed --chunks --format jsonl',
  ])
  command.action(async (given: string) => {
    const manifest = await (given === '-' ? buffer(process.stdin) : manifestOf(given))
    const progress = new Progress()
    const start = syncNative.sync.bind(null, manifest)
    const run = await runSyncJob<Run>(start, { ...options(), signal: interruptSignal() }, (event) => {
      if (event.type === 'note') report(event.text)
      if (event.type === 'progress') progress.show(count(event.pages, 'page'))
      if (event.type === 'rewriting') progress.show(`the model has done ${event.pages} of ${event.total}`)
    }).finally(() => progress.end())
    const { fetched, deleted, errors } = run.counters
    if (errors > 0 && fetched + deleted === 0) process.exitCode = 1
    if (format() !== 'text') return printJson(run, format())
    for (const { message } of run.failures.slice(0, MAX_FAILURES_SHOWN)) report(message)
    if (errors > MAX_FAILURES_SHOWN)
      report(`... and ${errors - MAX_FAILURES_SHOWN} more. See cyte runs --json.`)
    run.notes.forEach(report)
    await printText(describeRun(run))
  })
}
