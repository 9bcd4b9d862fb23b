// A flag whose value is JSON, or `@` and the path of a file that holds it.
import { CyteError } from '../lib/error.js'
import { readText } from './text-file.js'

/** The title by which Rust marks such an option. */
export const JSON_TITLE = 'json or @file'

export function readJsonFlag(flag: string, given: string): unknown {
  const path = given.startsWith('@') ? given.slice(1) : undefined
  const text = path === undefined ? given : readText(path)
  try {
    return JSON.parse(text)
  } catch {
    // The parser's message quotes the text, which may hold a password.
    const problem =
      path === undefined ? 'expected JSON, or @ and the path of a file' : `${path} is not valid JSON`
    throw new CyteError('INVALID_OPTION', `Invalid --${flag}: ${problem}.`)
  }
}
