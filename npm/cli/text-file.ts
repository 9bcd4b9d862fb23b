// A file of settings, in whichever encoding the user's editor saved it.
import { readFileSync } from 'node:fs'
import { CyteError } from '../lib/error.js'
import { native } from '../lib/native.js'

export function readText(path: string): string {
  try {
    return native.decodeText(readFileSync(path))
  } catch (cause) {
    throw new CyteError('IO', `Cannot read ${path}: ${(cause as Error).message}.`, { cause })
  }
}
