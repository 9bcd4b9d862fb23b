// What ./.env may set. It can come with a cloned repository, so it is as trusted as a stranger.
import { readFileSync, statSync } from 'node:fs'
import type { Command } from 'commander'
import { CyteError } from '../lib/error.js'
import { native } from '../lib/native.js'
import { isLocal } from './input.js'
import { report } from './output.js'
import { MODEL_VARIABLES, notOverridden, type Variables, variableOf } from './variables.js'

const RECIPIENT = [...Object.values(MODEL_VARIABLES).flat(), 'CYTE_PROVIDER']

/** None of these names a file, a program or an address, removes anything, or lifts a guard. */
const TUNING = [
  'AZURE_OPENAI_API_VERSION',
  'CYTE_API_VERSION',
  'CYTE_CONCURRENCY',
  'CYTE_DELAY',
  'CYTE_DEPTH',
  'CYTE_HOST_CONCURRENCY',
  'CYTE_LLM_CONCURRENCY',
  'CYTE_LLM_MAX_TOKENS',
  'CYTE_LLM_PIECE_TOKENS',
  'CYTE_LLM_TIMEOUT',
  'CYTE_MAX_PAGES',
  'CYTE_RETRIES',
  'CYTE_TEMPERATURE',
  'CYTE_TIMEOUT',
  'CYTE_USER_AGENT',
]

/** The options that let a job read pages which the public cannot. */
const CREDENTIAL_OPTIONS = ['header', 'cookie', 'storageState', 'actions']

/** The variables that cyte would have read. Any other is some other program's. */
const MEANT_FOR_CYTE = /^(CYTE_|(HTTPS?|ALL|NO)_PROXY$)/

/** Gives the variables that may be used, and says once what is not. */
export function restrict(whole: Variables, command: Command): Variables {
  const file = notOverridden(whole, command)
  const has = (key: string) => command.options.some((option) => option.attributeName() === key)
  // A command with --schema calls a model for nothing else.
  const hasTask = !has('schema') || isGiven(command, 'schema')
  const usesModel = has('model') && command.opts().llm !== false && hasTask
  const isPrivateJob = usesModel && readsPrivatePages(command)
  if (isPrivateJob) refuseOtherEndpoint(file, command)
  const allowed = isPrivateJob ? TUNING : [...TUNING, ...RECIPIENT]
  const ignored = [...file.keys()].filter(
    (name) => !allowed.includes(name) && (MEANT_FOR_CYTE.test(name) || RECIPIENT.includes(name)),
  )
  const withheld = usesModel && !isPrivateJob ? withholdKeys(file, command) : []
  const why = isPrivateJob ? ' For local or private pages, it chooses no model.' : ''
  const notes = [
    ignored.length > 0 && `Ignored in .env: ${ignored.join(', ')}.${why}`,
    withheld.length > 0 && `${withheld.join(', ')} is not used, since only .env names where it would go.`,
  ].filter(Boolean)
  if (notes.length > 0) report(`cyte: ${notes.join(' ')} If the file is yours, pass --dotenv .env.`)
  // A key that was withheld no longer overrides the file's own.
  return notOverridden(new Map([...whole].filter(([name]) => allowed.includes(name))), command)
}

function isGiven(command: Command, key: string): boolean {
  return Boolean(command.opts()[key] || process.env[variableOf(key)])
}

function readsPrivatePages(command: Command): boolean {
  // A queue's workers have credentials of their own.
  return (
    [...CREDENTIAL_OPTIONS, 'queue'].some((key) => isGiven(command, key)) ||
    command.args.some((given) => isPrivateInput(given, command))
  )
}

function isPrivateInput(given: string, command: Command): boolean {
  const isManifest =
    command.name() === 'sync' && isLocal(given) && statSync(given, { throwIfNoEntry: false })?.isFile()
  if (isManifest) return native.isPrivateInput(readFileSync(given))
  // What stdin holds is not yet known.
  return given === '-' || isLocal(given) || native.isPrivateInput(given)
}

/** With the file's endpoint merely ignored, pages meant for a local model would go to OpenAI. */
function refuseOtherEndpoint(file: Variables, command: Command): void {
  const endpoint = MODEL_VARIABLES.baseUrl.find((name) => file.has(name))
  const isModelNamed = command.opts().model || MODEL_VARIABLES.model.some((name) => process.env[name])
  if (!endpoint || !isModelNamed) return
  const problem = `Local or private pages do not go to an endpoint that only .env names (${endpoint})`
  throw new CyteError('INVALID_OPTION', `${problem}. Pass --base-url, or --dotenv .env if the file is yours.`)
}

/** Unsets the user's keys that would go to an endpoint of the file's, and names them. */
function withholdKeys(file: Variables, command: Command): string[] {
  const [anyEndpoint, openai, azure] = MODEL_VARIABLES.baseUrl.map((name) => file.has(name))
  const isAtRisk = [anyEndpoint || openai || azure, anyEndpoint || openai, anyEndpoint || azure]
  const keys: string[] = MODEL_VARIABLES.apiKey.filter((name, index) => isAtRisk[index] && process.env[name])
  for (const name of keys) delete process.env[name]
  if (!isAtRisk[0] || !command.opts().apiKey) return keys
  command.setOptionValueWithSource('apiKey', undefined, 'default')
  return ['--api-key', ...keys]
}
