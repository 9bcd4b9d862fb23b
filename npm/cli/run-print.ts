// Prints runs and their exports, for the sync commands.
import type { Run } from 'cyte'
import { events, type Start } from '../lib/job.js'
import { interruptSignal } from './interrupt.js'
import { report, write } from './output.js'

export function describeRun({
  run_id,
  manifest_id,
  manifest_revision,
  status,
  counters,
  error,
}: Run): string {
  const { fetched, ...counts } = counters
  const tally = Object.entries(counts).map(
    ([name, n]) => `${n} ${n === 1 && name === 'errors' ? 'error' : name}`,
  )
  const outcome = error?.message ?? tally.join(', ')
  return `${run_id} (${manifest_id}, revision ${manifest_revision}) ${status.replaceAll('_', ' ')}: ${outcome}`
}

/** JSON leaves DEL and the C1 controls raw. */
export function printJsonText(piece: string): Promise<void> {
  return write(piece.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`))
}

/** Prints a job's pieces as they come, and gives the run that they are of. */
export async function printPieces(
  start: Start,
  options: object,
  print: (piece: string) => Promise<void>,
): Promise<Run> {
  const pieces = events<string, Run>(start, { ...options, signal: interruptSignal() })
  for (;;) {
    const { done, value } = await pieces.next()
    if (!done) await print(value)
    else {
      if (value.status === 'failed')
        report(`${value.run_id} failed, so its records are the last completed run's.`)
      return value
    }
  }
}
