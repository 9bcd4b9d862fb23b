// `cyte <url> <url> ...` and `--urls`: a line of JSON for each page, in the order given.
import type { Command } from 'commander'
import type { ExtractManyOptions, ExtractOutcome } from 'cyte'
import { toCyteError } from '../lib/boundary.js'
import { CyteError } from '../lib/error.js'
import { events } from '../lib/job.js'
import { type LocalDocument, native } from '../lib/native.js'
import type { Format } from './flags.js'
import { hasPathShape, readInput, readLocal } from './input.js'
import { interruptSignal } from './interrupt.js'
import { count, json, jsonLine, report, write } from './output.js'

interface NamedInput {
  name: string
  input: string | LocalDocument | CyteError
}

export async function printMany(
  given: string[],
  command: Command,
  options: ExtractManyOptions,
  format: Format,
) {
  const entries = await readInputs(given, command)
  let failure: CyteError | undefined
  let [printed, succeeded] = [0, 0]
  for await (const outcome of outcomes(entries, command.opts().urls !== undefined, options)) {
    await write(format === 'json' ? `${printed++ ? ',' : '['}\n${json(outcome)}` : jsonLine(outcome))
    if (outcome.success) succeeded++
    else failure ??= new CyteError(outcome.code, `No page could be read. ${outcome.error}`)
  }
  if (format === 'json') await write('\n]\n')
  if (succeeded === 0) throw failure
  if (format === 'text') report(`Read ${count(succeeded, 'page')} of ${entries.length}.`)
}

async function readInputs(given: string[], command: Command): Promise<NamedInput[]> {
  const list: string | undefined = command.opts().urls
  if ([...given, list].filter((name) => name === '-').length > 1) {
    throw new CyteError('INVALID_OPTION', 'Standard input can be read only once. Name - once.')
  }
  if (list && /^https?:\/\//i.test(list)) {
    const advice = 'Pipe it to --urls -, or give a sitemap to cyte crawl.'
    throw new CyteError('INVALID_OPTION', `--urls takes a file, not an address. ${advice}`)
  }
  const entries: NamedInput[] = []
  for (const name of given) entries.push({ name, input: await readInput(name, command).catch(toCyteError) })
  // A list may come from anywhere, so its lines are never taken for local files.
  const listed = list === undefined ? [] : native.addressesIn(await readLocal(list, command))
  for (const name of listed) {
    const refusal = () => new CyteError('INVALID_URL', 'This row of the list holds no web address.')
    entries.push({ name, input: hasPathShape(name) ? refusal() : name })
  }
  if (entries.length > 0) return entries
  const source = list === '-' ? 'Standard input' : list
  throw new CyteError('INVALID_OPTION', `${source} lists no address. Give one a line.`)
}

/** The job's outcomes, with the files that could not be read in their places among them. */
async function* outcomes(
  entries: NamedInput[],
  isList: boolean,
  options: ExtractManyOptions,
): AsyncGenerator<ExtractOutcome> {
  const inputs = entries.flatMap(({ input }) => (input instanceof CyteError ? [] : [input]))
  const start = native.extractMany.bind(null, inputs, isList)
  const job = events<ExtractOutcome>(start, { ...options, signal: interruptSignal() })
  for (const { name, input } of entries) {
    if (input instanceof CyteError) {
      yield { success: false, url: name, error: input.message, code: input.code }
      continue
    }
    const { value } = await job.next()
    if (value) yield { ...value, url: value.url || name }
  }
  await job.next()
}
