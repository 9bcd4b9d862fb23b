// The addon's jobs for pages and crawls, which the library and the CLI both start.
import { addon } from './addon.js'
import type { Grant, JobHandle } from './job.js'

/** A file, standard input or a caller's bytes. */
export interface LocalDocument {
  bytes: Buffer
  contentType?: string
  name?: string
  url?: string
  path?: string
}

export const native = addon<{
  extract(input: string | LocalDocument, options: string, grant: Grant): JobHandle
  extractMany(inputs: (string | LocalDocument)[], isList: boolean, options: string, grant: Grant): JobHandle
  addressesIn(list: Uint8Array): string[]
  links(input: string | LocalDocument, options: string, grant: Grant): JobHandle
  crawl(address: string, options: string, grant: Grant): JobHandle
  decodeText(bytes: Uint8Array): string
  isPrivateInput(addressOrManifest: string | Uint8Array): boolean
  allowPrivateRanges(ranges: string[]): void
  deepDefaults(): string
  optionsSchema(name: string): string
}>()
