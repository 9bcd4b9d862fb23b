// Starts the job that writes a bundle, and hands it the libraries that viz.html embeds.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import type { OkfOptions, SkipReason } from 'cyte'
import { addon } from './addon.js'
import { addressOf } from './boundary.js'
import type { Grant, JobHandle, Start } from './job.js'

export type OkfEvent =
  | { type: 'page'; url: string }
  | { type: 'skipped'; url: string; reason: SkipReason }
  | { type: 'failed'; error: string }
  | { type: 'distilled'; waiting: number }

interface Native {
  okf(address: string, libraries: string, options: string, grant: Grant): JobHandle
}

export function bundleJob(url: string | URL, options: OkfOptions | undefined): Start {
  const libraries = options?.viz === false ? '' : embed(['d3-force', 'd3-selection', 'd3-zoom'])
  return addon<Native>().okf.bind(null, addressOf(url), libraries)
}

/** The browser build of each package, after those that it needs, under their licences. */
function embed(names: string[]): string {
  const scripts = new Map<string, string>()
  const holders = new Map<string, string[]>()
  function add(name: string, from: string): void {
    if (scripts.has(name)) return
    // d3's packages export only src/index.js.
    const root = dirname(dirname(createRequire(from).resolve(name)))
    const read = (file: string) => readFileSync(join(root, file), 'utf8').trim()
    const { dependencies = {}, unpkg } = JSON.parse(read('package.json'))
    for (const needed of Object.keys(dependencies)) add(needed, join(root, 'package.json'))
    scripts.set(name, read(unpkg))
    const licence = read('LICENSE')
    holders.set(licence, [...(holders.get(licence) ?? []), name])
  }
  for (const name of names) add(name, __filename)
  const notices = [...holders].map(([licence, names]) => `/*! ${names.join(', ')}\n\n${licence}\n*/`)
  return [...notices, ...scripts.values()].join('\n')
}
