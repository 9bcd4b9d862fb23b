// What a command was given to read: an address, a file, or `-` for standard input.
import { createReadStream, existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Command } from 'commander'
import { CyteError } from '../lib/error.js'
import { type LocalDocument, native } from '../lib/native.js'

const TEXT_TYPES: Record<string, string> = {
  md: 'text/markdown',
  markdown: 'text/markdown',
  txt: 'text/plain',
}

const FILE_ENDINGS =
  'csv|docx?|epub|gz|ipynb|jsonl?|markdown|mdx?|mhtml?|od[pst]|pdf|php|pptx?|rst|rtf|tsv|txt|xlsx?|xml|[sx]?html?|ya?ml'

/** What cannot be meant as a host, so that a missing file is reported as that. */
const PATH_SHAPES = [
  /^([.~]|[\\/](?![\\/])|[a-z]:[\\/])/i,
  /^[^/:]+\\/,
  new RegExp(`^[^/:?#]*\\.(${FILE_ENDINGS})$`, 'i'),
  // The first part has no dot and no port, as in `README` and `saved/page.html`.
  /^(?!localhost([/?#]|$))[^/.:]+(\/|$)/i,
]

export function declareInput(command: Command): void {
  command.option('--url <address>', 'Where a file or standard input came from, so that its links resolve')
}

export async function readInput(given: string, command: Command): Promise<string | LocalDocument> {
  const path = given.startsWith('file://') ? pathOf(given) : given
  if (given !== '-' && !isLocal(path)) return given
  const contentType = TEXT_TYPES[path.split('.').pop()?.toLowerCase() ?? '']
  return { bytes: await readLocal(path, command), url: command.opts().url, contentType }
}

/** For a job that starts from an address. Its own output may be a folder named after the host. */
export function checkStart(given: string, output?: string | null): void {
  const folder = resolve(given.split('/')[0] ?? '')
  const isOutput = output && [folder, dirname(folder)].includes(resolve(output))
  if (!(isOutput ? hasPathShape(given) : isLocal(given))) return
  throw new CyteError(
    'INVALID_URL',
    `"${given}" is a path, not a web address. If it is a host, put https:// before it.`,
  )
}

/** A file, or standard input for `-`, within --max-bytes. */
export function readLocal(path: string, command: Command): Promise<Buffer> {
  const defaultMaxBytes = () => JSON.parse(native.optionsSchema('ExtractOptions')).properties.maxBytes.default
  const maxBytes = Number(command.opts().maxBytes) || defaultMaxBytes()
  return readAll(path === '-' ? process.stdin : createReadStream(path), path, maxBytes)
}

function pathOf(url: string): string {
  try {
    return fileURLToPath(url)
  } catch (cause) {
    throw new CyteError('INVALID_URL', `"${url}" is not the address of a local file.`, { cause })
  }
}

function isLocal(given: string): boolean {
  return hasPathShape(given) || (!given.includes('://') && existsSync(given))
}

export function hasPathShape(given: string): boolean {
  return PATH_SHAPES.some((shape) => shape.test(given))
}

async function readAll(stream: AsyncIterable<Buffer>, name: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  try {
    for await (const chunk of stream) {
      chunks.push(chunk)
      size += chunk.length
      if (size > maxBytes) break
    }
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException
    const reason = code === 'EISDIR' ? 'it is a folder' : message.replace(/^\w+: |, \w+( '.*)?$/g, '')
    throw new CyteError(
      'IO',
      `Cannot read ${name}: ${reason}. Give a file, or an address with its https://.`,
      { cause },
    )
  }
  if (size <= maxBytes) return Buffer.concat(chunks)
  throw new CyteError(
    'TOO_LARGE',
    `${name} is larger than ${maxBytes} bytes. A higher --max-bytes admits it.`,
  )
}
