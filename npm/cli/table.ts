// Text that fits the terminal, counting wide characters as two columns.
import stringWidth from 'string-width'
import { printable } from './output.js'

const GAP = '  '

export function fit(text: string, width: number): string {
  const line = printable(text).replace(/\s+/g, ' ')
  if (stringWidth(line) <= width) return line
  let kept = ''
  for (const character of line) {
    if (stringWidth(kept + character) >= width) break
    kept += character
  }
  return `${kept}…`
}

/** Cuts the widest columns until the table fits the terminal. Into a pipe, nothing is cut. */
export function table(header: string[], body: string[][]): string {
  const rows = [header, ...body].map((row) => row.map((cell) => fit(cell, Infinity)))
  const widths = header.map((_, i) => rows.reduce((max, row) => Math.max(max, stringWidth(row[i] ?? '')), 0))
  const columns = (process.stdout.isTTY && process.stdout.columns) || Infinity
  const total = () => widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length)
  while (total() > columns && Math.max(...widths) > 1) {
    const widest = Math.max(...widths)
    widths[widths.indexOf(widest)] = Math.min(widest - 1, columns)
  }
  const cell = (text: string, i: number) => {
    const shown = columns === Infinity ? text : fit(text, widths[i] ?? 0)
    // One very long cell must not pad every other row to its length.
    return (
      shown +
      ' '.repeat(
        Math.max(0, Math.min(widths[i] ?? 0, columns === Infinity ? 60 : columns) - stringWidth(shown)),
      )
    )
  }
  return rows.map((row) => row.map(cell).join(GAP).trimEnd()).join('\n')
}
