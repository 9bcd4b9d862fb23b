// Every extractor behind one call: pages in, `{markdown, ms}` out, in order, on one thread.
import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { extractHtml } from 'cyte'
import { rustPeers } from './install.mjs'

export const RUST_PEERS = ['mdream', 'dom_smoothie', 'rs-trafilatura']
export const ENGINES = ['cyte', ...RUST_PEERS, 'Defuddle']

/** A page that an engine fails on scores as empty. */
export function convertAll(engine, pages) {
  if (engine === 'cyte') return pages.map(convertWithCyte)
  const defuddle = fileURLToPath(new URL('../peers/defuddle.mjs', import.meta.url))
  const [program, argument] = engine === 'Defuddle' ? [process.execPath, defuddle] : [rustPeers(), engine]
  const input = Buffer.concat(pages.map(({ url, html }) => Buffer.from(`${JSON.stringify({ url, html })}\n`)))
  const output = execFileSync(program, [argument], {
    input,
    maxBuffer: 2 ** 30,
    stdio: ['pipe', 'pipe', 'ignore'],
  })
  return String(output)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
}

function convertWithCyte({ html, url }) {
  // UTF-8 is ready before the clock starts, as it is for the Rust peers. The BOM overrides a stale <meta>.
  const bytes = Buffer.from(`\ufeff${html}`)
  const began = performance.now()
  try {
    return { markdown: extractHtml(bytes, { url }).markdown, ms: performance.now() - began }
  } catch {
    return { markdown: '', ms: performance.now() - began }
  }
}
