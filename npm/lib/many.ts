// The addon's job for many pages, which the library and the CLI both start.
import { addon } from './addon.js'
import type { Grant, JobHandle } from './job.js'
import type { LocalDocument } from './native.js'

export const many = addon<{
  extractMany(inputs: (string | LocalDocument)[], options: string, grant: Grant): JobHandle
  addressesIn(list: Uint8Array): string[]
}>()
