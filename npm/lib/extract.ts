import { isArrayBuffer, isUint8Array } from 'node:util/types'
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

/** What is known of some bytes. Their format is told from these and from how they begin. */
export interface BytesOptions {
  /** The file's name, such as `report.csv`. */
  name?: string
  /** The `Content-Type` that came with them. */
  contentType?: string
  /** Where they came from, so that their links and references resolve. */
  url?: string | URL
}

/** Gives any format that cyte reads as Markdown: HTML, PDF, office files, CSV, notebooks, OpenAPI and text. */
export async function extractBytes(
  bytes: Uint8Array | ArrayBuffer,
  options?: BytesOptions & ExtractOptions & FetchControl,
): Promise<Reading> {
  const { name, contentType, url, ...rest } = options ?? {}
  if (!(isUint8Array(bytes) || isArrayBuffer(bytes))) {
    throw new CyteError('INVALID_OPTION', `Expected bytes, but got ${typeof bytes}.`)
  }
  if ([name, contentType].some((text) => typeof (text ?? '') !== 'string')) {
    throw new CyteError('INVALID_OPTION', 'The name and the contentType must be strings.')
  }
  const document = {
    // A copy, since the job may start after the caller has reused its buffer.
    bytes: Buffer.from(isArrayBuffer(bytes) ? new Uint8Array(bytes) : bytes),
    name: name ?? undefined,
    contentType: contentType ?? undefined,
    url: url == null ? undefined : addressOf(url),
  }
  return run(native.extract.bind(null, document), rest)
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
