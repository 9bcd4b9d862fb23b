// The stored sites, as Rust reads and removes them.
import type { ExtractOptions, Reading } from 'cyte'
import { addon } from '../lib/addon.js'
import { toCyteError } from '../lib/boundary.js'
import { type Grant, type JobHandle, run } from '../lib/job.js'

export interface StoredSite {
  /** The longest folder that all its addresses begin with. */
  prefix: string
  start: string
  pages: number
  oldest: string | null
  newest: string | null
}

export type Part = Pick<ExtractOptions, 'fragment' | 'section' | 'query' | 'outline' | 'maxTokens' | 'offset'>
export type PartOfPage = Pick<Reading, 'url' | 'markdown' | 'fragment' | 'rest'> & { notes?: string[] }
export type StoredReading = PartOfPage & { downloadedAt: string | null }

const native = addon<{
  storedSites(folder: string, options: string, grant: Grant): JobHandle
  readStored(folder: string, address: string, options: string, grant: Grant): JobHandle
  forgetSite(folder: string, site: string, options: string, grant: Grant): JobHandle
  isWithinSite(address: string, site: string): boolean
}>()

export function storedSites(folder: string): Promise<StoredSite[]> {
  return run(native.storedSites.bind(null, folder), {})
}

export function readStored(folder: string, address: string, part: Part): Promise<StoredReading | null> {
  return run(native.readStored.bind(null, folder, address), { ...part, signal: undefined })
}

/** Gives the number of pages removed. */
export function forgetSite(folder: string, site: string): Promise<number> {
  return run(native.forgetSite.bind(null, folder, site), {})
}

/** The CLI may have stored a local folder beside the sites, and a restored page has no start. */
export const isWeb = (stored: string): boolean => stored.startsWith('http')

export function beganAt({ start }: StoredSite, address: string): boolean {
  return isWeb(start) && isWithinSite(start, address) && isWithinSite(address, start)
}

/** Throws for anything else, such as a path or a `file:` address. */
export function checkWebAddress(address: string): void {
  isWithinSite(address, address)
}

/** Throws unless both are web addresses. */
export function isWithinSite(address: string, site: string): boolean {
  try {
    return native.isWithinSite(address, site)
  } catch (thrown) {
    throw toCyteError(thrown)
  }
}

/** A moment with its distance from now, since a model does not know the date. */
export function describeTime(time: string): string {
  const minutes = Math.max(0, (Date.now() - Date.parse(time)) / 60_000)
  const [amount, unit] =
    minutes < 120 ? [minutes, 'minute'] : minutes < 2880 ? [minutes / 60, 'hour'] : [minutes / 1440, 'day']
  const whole = Math.floor(amount)
  return `${time.slice(0, 10)} ${time.slice(11, 16)} UTC, ${whole} ${unit}${whole === 1 ? '' : 's'} ago`
}
