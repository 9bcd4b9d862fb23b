// Data goes to stdout and status to stderr, with nothing in either that could drive a terminal.
import { once } from 'node:events'
import type { Format } from './flags.js'

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const CONTROLS = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)/g

export function printable(text: string): string {
  return text.replace(CONTROLS, '\ufffd')
}

/** JSON leaves DEL and the C1 controls raw. */
export function json(value: unknown, indent?: number): string {
  const escaped = (control: string) => `\\u00${control.charCodeAt(0).toString(16)}`
  return JSON.stringify(value, null, indent).replace(/[\x7f-\x9f]/g, escaped)
}

export function jsonLine(value: unknown): string {
  return `${json(value)}\n`
}

let isWatched = false

/** Waits while the reader is behind. A reader that leaves, as `head` does, ends the process quietly. */
export async function write(data: string | Uint8Array): Promise<void> {
  if (!isWatched) {
    isWatched = true
    process.stdout.on('error', (error: NodeJS.ErrnoException) => {
      const hasLeft = error.code === 'EPIPE' || error.code === 'ECONNRESET'
      if (!hasLeft) report(`cyte: Cannot write the output: ${error.message}.`)
      process.exit(hasLeft ? 0 : 1)
    })
  }
  if (!process.stdout.write(data)) await once(process.stdout, 'drain')
}

export function printText(text: string): Promise<void> {
  return write(printable(text.endsWith('\n') || text === '' ? text : `${text}\n`))
}

/** As JSONL, a list is one item a line. */
export function printJson(value: unknown, format: Format): Promise<void> {
  return write(format === 'jsonl' ? [value].flat().map(jsonLine).join('') : `${json(value, 2)}\n`)
}

/** A line of status. */
export function report(line: string): void {
  console.error(`${process.stderr.isTTY ? '\r\x1b[K' : ''}${printable(line)}`)
}

/** `count(1, 'page')` is "1 page", and `count(1200, 'page')` is "1,200 pages". */
export function count(amount: number, noun: string): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${amount === 1 ? '' : 's'}`
}
