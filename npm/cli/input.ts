// What a command was given to read: an address, a file, or `-` for standard input.
import { createReadStream, existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Command } from 'commander'
import { CyteError } from '../lib/error.js'
import { type LocalDocument, native } from '../lib/native.js'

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
  command.option('--name <file>', 'A name for standard input, such as data.csv, that tells its format')
}

export async function readInput(given: string, command: Command): Promise<string | LocalDocument> {
  const path = given.startsWith('file://') ? pathOf(given) : given
  if (given !== '-' && !isLocal(path)) return given
  const { url, name } = command.opts()
  const bytes = await readLocal(path, command)
  return given === '-' ? { bytes, url, name } : { bytes, url, name: name ?? path, path: resolve(path) }
}

/** The start of a job: an address, or a local folder. Its own output may be a folder named after the host. */
export function startOf(given: string, output?: string | null): string {
  if (given.startsWith('file://')) return given
  if (hasPathShape(given)) return resolve(given)
  const folder = resolve(given.split('/')[0] ?? '')
  const isOutput = output && [folder, dirname(folder)].includes(resolve(output))
  if (isOutput || !isLocal(given)) return given
  const advice = 'Put ./ before it for the one here, or https:// for the site.'
  throw new CyteError('INVALID_URL', `"${given}" is both a path and a web address. ${advice}`)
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

export function isLocal(given: string): boolean {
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
    const reason =
      code === 'EISDIR'
        ? 'it is a folder, which cyte crawl reads'
        : message.replace(/^\w+: |, \w+( '.*)?$/g, '')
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
