import type { ExtractHtmlOptions, Link, Page } from 'cyte'
import { addon } from './addon.js'
import { toCyteError, toJson } from './boundary.js'
import { CyteError } from './error.js'

const native = addon<{ extractHtml(html: string | Uint8Array, options: string): [string, string, string] }>()

/** Each link is three lines: its title, its address, and one that is empty if it is internal. */
function readLinks(text: string): Link[] {
  const lines = text.split('\n')
  const links: Link[] = []
  for (let at = 0; at + 2 < lines.length; at += 3) {
    links.push({
      title: lines[at] ?? '',
      url: lines[at + 1] ?? '',
      type: lines[at + 2] ? 'external' : 'internal',
    })
  }
  return links
}

/**
 * Gives the main content of HTML that you already have. It does no I/O, and runs on the calling
 * thread. Bytes are decoded as a browser would decode them.
 */
export function extractHtml(html: string | Uint8Array, options?: ExtractHtmlOptions): Page {
  if (typeof html !== 'string' && !(html instanceof Uint8Array)) {
    throw new CyteError('INVALID_OPTION', `Expected HTML as a string or bytes, but got ${typeof html}.`)
  }
  try {
    const [json, markdown, links] = native.extractHtml(html, toJson(options))
    return Object.assign(JSON.parse(json), { markdown, links: readLinks(links) })
  } catch (thrown) {
    throw toCyteError(thrown)
  }
}
