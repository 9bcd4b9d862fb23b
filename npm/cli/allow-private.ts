// --allow-private, for the commands that take their addresses from others.
import type { Command } from 'commander'
import { native } from '../lib/native.js'

/**
 * Adds the flag. The function returned puts its ranges in force for the process, and says whether
 * every private address is admitted.
 */
export function declareAllowPrivate(command: Command): () => boolean {
  command.option(
    '--allow-private [ranges]',
    'Admit loopback, private and link-local addresses, or only these, as in 10.0.0.5,198.18.0.0/15',
    (ranges, earlier: unknown) => (typeof earlier === 'string' ? `${earlier},${ranges}` : ranges),
  )
  return () => {
    const given: string | boolean | undefined = command.opts().allowPrivate
    if (typeof given === 'string') native.allowPrivateRanges(given.split(/[\s,]+/).filter(Boolean))
    return given === true
  }
}
