import type { Command } from 'commander'
import type { PruneOptions, Run } from 'cyte'
import { CyteError } from '../../lib/error.js'
import { pruneRuns, runs } from '../../lib/sync.js'
import { addExamples, declare, declareFormat } from '../flags.js'
import { count, printJson, printText, report } from '../output.js'
import { table } from '../table.js'

const COUNTERS = ['new', 'updated', 'deleted', 'unchanged', 'errors'] as const

export function define(command: Command): void {
  const format = declareFormat(command)
  command.option('--prune', 'Remove old runs, in place of listing them')
  const options = declare<PruneOptions>(command, 'PruneOptions')
  addExamples(command, ['cyte runs', 'cyte runs --manifest-id docs --json', 'cyte runs --prune --keep 30'])
  command.action(async () => {
    if (command.opts().prune) {
      const pruned = await pruneRuns(options())
      if (format() !== 'text') return printJson(pruned, format())
      return report(`Removed ${count(pruned.runs, 'run')} and ${count(pruned.versions, 'old version')}.`)
    }
    if (command.getOptionValueSource('keep') === 'cli') {
      throw new CyteError('INVALID_OPTION', 'Invalid --keep: it needs --prune.')
    }
    const { keep, ...listing } = options()
    const found = await runs(listing)
    if (format() !== 'text') return printJson(found, format())
    if (found.length === 0) return report('No runs yet. cyte sync makes one.')
    const header = ['run', 'manifest', 'rev', 'started', 'status', ...COUNTERS].map((name) =>
      name.toUpperCase(),
    )
    await printText(table(header, found.map(row)))
  })
}

function row({ run_id, manifest_id, manifest_revision, started_at, status, counters }: Run): string[] {
  const started = started_at.replace(/\.\d+/, '')
  return [
    run_id,
    manifest_id,
    manifest_revision,
    started,
    status,
    ...COUNTERS.map((name) => counters[name]),
  ].map(String)
}
