import type { Command } from 'commander'
import type { WorkerOptions } from 'cyte'
import { CyteError } from '../../lib/error.js'
import { runWorker } from '../../queue/worker.js'
import { declareAllowPrivate } from '../allow-private.js'
import { addExamples, declare } from '../flags.js'
import { interruption, interruptSignal } from '../interrupt.js'
import { report } from '../output.js'

export function define(command: Command): void {
  command
    .usage('--queue <url> [options]')
    .option('--queue <url>', 'The Redis or Valkey server that sync or serve hands its work to')
  const allowsPrivate = declareAllowPrivate(command)
  const options = declare<WorkerOptions>(command, 'WorkerOptions')
  addExamples(command, [
    'cyte worker --queue redis://queue.example.com',
    'CYTE_QUEUE=rediss://:password@queue.example.com/1 cyte worker --concurrency 32',
  ])
  command.action(async () => {
    // Commander's own check would come before CYTE_QUEUE is read.
    const { queue } = command.opts()
    const allowPrivate = allowsPrivate()
    if (!queue) throw new CyteError('INVALID_OPTION', 'Name the queue, as in --queue redis://localhost.')
    await runWorker(queue, { ...options(), allowPrivate, signal: interruptSignal() }, report)
    // BullMQ's own connection keeps retrying a server that is away.
    process.exit(interruption.exitCode)
  })
}
