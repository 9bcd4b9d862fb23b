// What a command was given to read: an address, a file, or `-` for standard input.
import { createReadStream, statSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import type { Command } from 'commander'
import { CyteError } from '../lib/error.js'
import { type LocalDocument, native } from '../lib/native.js'

const TEXT_TYPES: Record<string, string> = {
  md: 'text/markdown',
  markdown: 'text/markdown',
  txt: 'text/plain',
}

/** A path that cannot be a host, so that a missing file is reported as that. */
const CLEARLY_A_FILE = /^(\.{0,2}[\\/](?![\\/])|[a-z]:[\\/]|[^/:]*\.(x?html?|txt|markdown)$)/i

export function declareInput(command: Command): void {
  command.option('--url <address>', 'Where a file or standard input came from, so that its links resolve')
}

export async function readInput(given: string, command: Command): Promise<string | LocalDocument> {
  const path = given.startsWith('file://') ? pathOf(given) : given
  if (given !== '-' && !isFile(path) && !CLEARLY_A_FILE.test(path)) return given
  const contentType = TEXT_TYPES[path.split('.').pop()?.toLowerCase() ?? '']
  return { bytes: await readLocal(path, command), url: command.opts().url, contentType }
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

function isFile(path: string): boolean {
  try {
    return !path.includes('://') && !statSync(path).isDirectory()
  } catch {
    return false
  }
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
    const reason = (cause as Error).message.replace(/^\w+: |, \w+( '.*)?$/g, '')
    throw new CyteError('IO', `Cannot read ${name}: ${reason}. Give a file, or an address.`, { cause })
  }
  if (size <= maxBytes) return Buffer.concat(chunks)
  throw new CyteError(
    'TOO_LARGE',
    `${name} is larger than ${maxBytes} bytes. A higher --max-bytes admits it.`,
  )
}
