import type { ExtractOptions, Link, LinksOptions, Page } from 'cyte'
import { addressOf } from './boundary.js'
import type { FetchControl } from './control.js'
import { run } from './job.js'
import { native } from './native.js'

/** Fetches one page and gives its main content as Markdown. A bare domain is tried over https. */
export async function extract(url: string | URL, options?: ExtractOptions & FetchControl): Promise<Page> {
  return run(native.extract.bind(null, addressOf(url)), options)
}

/** Fetches one page and gives its links, navigation too, in order, each once. */
export async function links(url: string | URL, options?: LinksOptions & FetchControl): Promise<Link[]> {
  return run(native.links.bind(null, addressOf(url)), options)
}
