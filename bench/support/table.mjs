/** Prints objects as a Markdown table, with their keys as its header. */
export function table(rows) {
  const header = [...new Set(rows.flatMap(Object.keys))]
  const lines = [header, header.map(() => '---'), ...rows.map((row) => header.map((key) => row[key] ?? ''))]
  console.log(`${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`)
}

/** Milliseconds to three figures, in the unit that suits them. */
export function duration(ms) {
  return ms < 1000 ? `${Number(ms.toPrecision(3))} ms` : `${Number((ms / 1000).toPrecision(3))} s`
}
