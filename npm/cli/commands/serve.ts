import type { Command } from 'commander'
import type { ServeOptions } from 'cyte'
import { runSyncJob } from '../../lib/sync-job.js'
import { syncNative } from '../../lib/sync-native.js'
import { declareAllowPrivate } from '../allow-private.js'
import { addExamples, declare } from '../flags.js'
import { interruption, interruptSignal } from '../interrupt.js'
import { report } from '../output.js'
import { describeRun } from '../run-print.js'

const CTRL_C = 130

export function define(command: Command): void {
  const allowsPrivate = declareAllowPrivate(command)
  const options = declare<ServeOptions>(command, 'ServeOptions')
  addExamples(command, ['cyte serve', 'CYTE_TOKEN=secret cyte serve --host 0.0.0.0 --port 8080'])
  command.action(async () => {
    const control = { allowPrivate: allowsPrivate(), signal: interruptSignal() }
    await runSyncJob(syncNative.serve, { ...options(), ...control }, (event) => {
      if (event.type === 'listening') report(`Listening on ${event.url}`)
      if (event.type === 'note') report(event.text)
      if (event.type === 'ended') report(describeRun(event.run))
    })
    // A service manager takes any code but 0 after its SIGTERM for a failure.
    if (interruption.exitCode === CTRL_C) process.exitCode = CTRL_C
  })
}
