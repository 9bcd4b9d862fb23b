// Data goes to stdout and status to stderr, with nothing in either that could drive a terminal.
import type { Format } from './flags.js'
import { send } from './streams.js'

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

export function write(data: string | Uint8Array): Promise<void> {
  return send('stdout', data)
}

export function printText(text: string): Promise<void> {
  return write(printable(text.endsWith('\n') || text === '' ? text : `${text}\n`))
}

/** As JSONL, a list is one item a line. */
export function printJson(value: unknown, format: Format): Promise<void> {
  return write(format === 'jsonl' ? [value].flat().map(jsonLine).join('') : `${json(value, 2)}\n`)
}

const ERASE_LINE = '\r\x1b[K'
let hasProgressLine = false

/** A line of status. */
export function report(line: string): void {
  send('stderr', `${hasProgressLine ? ERASE_LINE : ''}${printable(line)}\n`)
  hasProgressLine = false
}

/** A line of status that the next one replaces. An empty one just erases the last. */
export function reportProgress(line: string): void {
  if (hasProgressLine || line) send('stderr', ERASE_LINE + printable(line))
  hasProgressLine = line !== ''
}

/** `count(1, 'page')` is "1 page", and `count(1200, 'page')` is "1,200 pages". */
export function count(amount: number, noun: string): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${amount === 1 ? '' : 's'}`
}
