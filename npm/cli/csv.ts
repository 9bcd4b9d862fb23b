// CSV as RFC 4180 quotes it, with no cell that a spreadsheet would run as a formula.

/** The full-width signs start a formula in some locales. */
const FORMULA_START = /^\s*[=+\-@＝＋－＠]|^[\t\r]/
/** A signed figure, or a dash alone, can run nothing. */
const HARMLESS = /^([+-]\p{Sc}?\d[\d.,]*(e[+-]?\d+)?%?|-)$/iu

export function csv(rows: string[][]): string {
  return rows.map((row) => `${row.map(cell).join(',')}\n`).join('')
}

function cell(text: string): string {
  const safe = FORMULA_START.test(text) && !HARMLESS.test(text) ? `'${text}` : text
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe
}
