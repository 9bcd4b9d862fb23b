import type { ExtractHtmlOptions, Page } from 'cyte'
import { addon } from './addon.js'
import { toCyteError, toJson } from './boundary.js'
import { CyteError } from './error.js'

const native = addon<{ extractHtml(html: string | Uint8Array, options: string): string }>()

/**
 * Gives the main content of HTML that you already have. It does no I/O, and runs on the calling
 * thread. Bytes are decoded as a browser would decode them.
 */
export function extractHtml(html: string | Uint8Array, options?: ExtractHtmlOptions): Page {
  if (typeof html !== 'string' && !(html instanceof Uint8Array)) {
    throw new CyteError('INVALID_OPTION', `Expected HTML as a string or bytes, but got ${typeof html}.`)
  }
  try {
    return JSON.parse(native.extractHtml(html, toJson(options)))
  } catch (thrown) {
    throw toCyteError(thrown)
  }
}
