// The addon's sync jobs, and their arguments.
import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import { addon } from './addon.js'
import { toJson } from './boundary.js'
import { CyteError } from './error.js'
import type { Grant, JobHandle } from './job.js'

export interface Relay {
  deliver(runId: string, report: string): Promise<boolean>
  giveUp(runId: string, unit: number, message: string): void
  abort(runId: string, message: string): void
}

export const syncNative = addon<{
  Relay: new () => Relay
  sync(manifest: Buffer | string, relay: Relay, options: string, grant: Grant): JobHandle
  serve(relay: Relay, options: string, grant: Grant): JobHandle
  work(unit: string, options: string, grant: Grant): JobHandle
  checkWorker(options: string): number
  exportRun(runId: string | null, asLines: boolean, options: string, grant: Grant): JobHandle
  diffRun(runId: string | null, asLines: boolean, options: string, grant: Grant): JobHandle
  runs(options: string, grant: Grant): JobHandle
  pruneRuns(options: string, grant: Grant): JobHandle
}>()

/** A manifest's bytes, or the web address or folder that stands for one. Any other string or URL names a file. */
export async function manifestOf(manifest: unknown): Promise<Buffer | string> {
  if (typeof manifest !== 'string' && !(manifest instanceof URL)) return Buffer.from(toJson(manifest))
  if (/^https?:\/\//i.test(String(manifest))) return String(manifest)
  try {
    return await readFile(manifest)
  } catch (cause) {
    const isFolder = (cause as NodeJS.ErrnoException).code === 'EISDIR'
    if (isFolder) return manifest instanceof URL ? manifest.href : resolve(manifest)
    const reason = (cause as Error).message.replace(/^\w+: |, \w+( '.*)?$/gs, '')
    const name = String(manifest).slice(0, 200)
    throw new CyteError('IO', `Cannot read ${name}: ${reason}. Give the path of a manifest.`, { cause })
  }
}

export function runIdOf(id: unknown): string | null {
  if (id == null || typeof id === 'string') return id ?? null
  throw new CyteError('INVALID_OPTION', `Expected a run's id as a string, but got ${typeof id}.`)
}

/** The values in a piece of JSONL. */
export function* parseLines<Item>(piece: string): Generator<Item> {
  for (const line of piece.split('\n')) if (line) yield JSON.parse(line)
}
