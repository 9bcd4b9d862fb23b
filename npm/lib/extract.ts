import type { ExtractManyOptions, ExtractOptions, ExtractOutcome, Link, LinksOptions, Reading } from 'cyte'
import { addressOf } from './boundary.js'
import type { FetchControl } from './control.js'
import { CyteError } from './error.js'
import { events, run } from './job.js'
import { native } from './native.js'

/** Fetches one page and gives its main content as Markdown. A bare domain is tried over https. */
export async function extract(url: string | URL, options?: ExtractOptions & FetchControl): Promise<Reading> {
  const address = addressOf(url)
  return run(native.extract.bind(null, address), options, address)
}

/**
 * Fetches many pages at once, paced for each host, and yields one outcome for each, in the order
 * given. A page that fails is an outcome too. Leaving the loop stops the rest. With `header` or
 * `cookie`, all the addresses must have one origin.
 */
export async function* extractMany(
  urls: Iterable<string | URL>,
  options?: ExtractManyOptions & FetchControl,
): AsyncGenerator<ExtractOutcome, void> {
  if (typeof urls === 'string' || typeof urls?.[Symbol.iterator] !== 'function') {
    throw new CyteError('INVALID_URL', `Expected a list of addresses, but got ${typeof urls}.`)
  }
  yield* events<ExtractOutcome>(native.extractMany.bind(null, Array.from(urls, addressOf), true), options)
}

/** Fetches one page and gives its links, navigation too, in order, each once. */
export async function links(url: string | URL, options?: LinksOptions & FetchControl): Promise<Link[]> {
  const address = addressOf(url)
  return run(native.links.bind(null, address), options, address)
}
