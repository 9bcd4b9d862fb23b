// A crawl's data on stdout. No format holds the pages in memory.
import { createReadStream, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { CrawlEvent, CrawlOptions } from 'cyte'
import { CyteError } from '../lib/error.js'
import type { Format } from './flags.js'
import { json, jsonLine, printText, write } from './output.js'

export interface Layout {
  format: Format
  isSummaryFirst: boolean
}

type Printer = (event: CrawlEvent) => Promise<void>

export function crawlPrinter({ format, isSummaryFirst }: Layout, options: CrawlOptions): Printer {
  if (format === 'json') return asJson(options)
  if (format === 'jsonl') return isSummaryFirst ? asLinesAfterSummary() : (event) => write(jsonLine(event))
  return async (event) => {
    const isListed = event.type === 'found' || (event.type === 'page' && event.success)
    if (options.dryRun && isListed) await printText(event.url)
  }
}

function asLinesAfterSummary(): Printer {
  const lines = new Spool()
  return async (event) => {
    if (event.type !== 'summary') return lines.add(jsonLine(event))
    await write(jsonLine(event))
    await lines.print()
  }
}

function asJson({ dryRun, verbose }: CrawlOptions): Printer {
  const lists = {
    page: { name: 'pages', isWanted: true, spool: new Spool() },
    found: { name: 'found', isWanted: dryRun, spool: new Spool() },
    skipped: { name: 'skippedUrls', isWanted: verbose, spool: new Spool() },
  }
  return async ({ type, ...entry }) => {
    if (type !== 'summary') {
      const { spool } = lists[type]
      return spool.add(`${spool.isEmpty ? '' : ','}\n    ${json(entry)}`)
    }
    await write(json(entry, 2).slice(0, -'\n}'.length))
    for (const { name, spool } of Object.values(lists).filter(({ isWanted }) => isWanted)) {
      await write(`,\n  "${name}": [`)
      await spool.print()
      await write(spool.isEmpty ? ']' : '\n  ]')
    }
    await write('\n}\n')
  }
}

/** Buffers text on disk until the summary is printed. The file is unlinked, so a killed run leaves none. */
class Spool {
  private file?: number

  get isEmpty(): boolean {
    return this.file === undefined
  }

  add(text: string): void {
    try {
      this.file ??= openUnlinked()
      writeFileSync(this.file, text)
    } catch (cause) {
      const advice = 'Free some space there, or set TMPDIR.'
      throw new CyteError('IO', `Cannot write to ${tmpdir()}: ${(cause as Error).message}. ${advice}`, {
        cause,
      })
    }
  }

  async print(): Promise<void> {
    if (this.file === undefined) return
    for await (const chunk of createReadStream('', { fd: this.file, start: 0 })) await write(chunk)
  }
}

function openUnlinked(): number {
  const folder = mkdtempSync(join(tmpdir(), 'cyte-'))
  const file = openSync(join(folder, 'spool'), 'w+')
  try {
    rmSync(folder, { recursive: true })
  } catch {
    // Some systems keep an open file's name until it is closed.
    process.on('exit', () => rmSync(folder, { recursive: true, force: true }))
  }
  return file
}
