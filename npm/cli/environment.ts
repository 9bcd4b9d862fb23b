// Options from CYTE_<OPTION> and from ./.env. Flags win over the environment, and that over .env.
import { readFileSync, statSync } from 'node:fs'
import type { Command, Option } from 'commander'
import { CyteError } from '../lib/error.js'
import { report } from './output.js'

/** The variables that .env may set. Any other is some other program's. */
const ALLOWED = /^(CYTE_|OPENAI_|AZURE_OPENAI_|(HTTPS?|ALL|NO)_PROXY$)/i

const SECRET = /^(CYTE_(API_KEY|HEADER|COOKIE)|(AZURE_)?OPENAI_API_KEY)$/i

/** The variables that decide who receives a secret, under the option that overrides each. */
const DESTINATIONS: Record<string, RegExp> = {
  baseUrl: /^((CYTE|OPENAI)_BASE_URL|AZURE_OPENAI_ENDPOINT)$/i,
  proxy: /^(CYTE|HTTPS?|ALL)_PROXY$/i,
  credentialsFor: /^CYTE_CREDENTIALS_FOR$/i,
}

export function applyEnvironment(command: Command): void {
  loadDotEnv(command)
  for (const option of command.options) {
    const key = option.attributeName()
    const variable = `CYTE_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`
    const text = process.env[variable]
    const isUnset = [undefined, 'default'].includes(command.getOptionValueSource(key))
    if (text && isUnset && key !== 'version')
      command.setOptionValueWithSource(key, parse(option, variable, text), 'env')
  }
}

function parse(option: Option, variable: string, text: string): unknown {
  if (option.required || option.optional) return option.parseArg ? option.parseArg(text, undefined) : text
  if (/^\s*(1|true|yes|on)\s*$/i.test(text)) return true
  if (/^\s*(0|false|no|off)\s*$/i.test(text)) return false
  throw new CyteError('INVALID_OPTION', `Invalid ${variable}: expected true or false.`)
}

function loadDotEnv(command: Command): void {
  if (!statSync('.env', { throwIfNoEntry: false })?.isFile()) return
  const real = Object.keys(process.env).filter((name) => process.env[name])
  const found: Record<string, string> = require('dotenv').parse(readDotEnv())
  const entries = Object.entries(found).map(([name, value]) => [name.toUpperCase(), value] as const)
  const fromFile = new Map(entries.filter(([name, value]) => ALLOWED.test(name) && value))
  if (fromFile.has('CYTE_BROWSER') && !/^(https?|wss?):\/\//.test(fromFile.get('CYTE_BROWSER') ?? '')) {
    fromFile.delete('CYTE_BROWSER')
    report(
      'cyte: CYTE_BROWSER in .env is not used, since a file in a repository must not choose a program to run.',
    )
  }
  const withheld = new Set<string>()
  for (const [key, names] of Object.entries(DESTINATIONS)) {
    const isOverridden = command.getOptionValueSource(key) === 'cli' || real.some((name) => names.test(name))
    for (const name of [...fromFile.keys()].filter((name) => names.test(name))) {
      if (isOverridden) fromFile.delete(name)
      else for (const secret of secretsFor(command, key, real)) withheld.add(secret)
    }
  }
  // A repository's .env is untrusted, so a destination that only it names gets no secret from the real
  // environment.
  for (const secret of withheld) {
    delete process.env[secret]
    if (!fromFile.has(secret)) report(`cyte: ${secret} is not used, since only .env names where it would go.`)
  }
  for (const [name, value] of fromFile) process.env[name] ||= value
}

/** The real variables whose secrets this command would send by way of the option `key`. */
function secretsFor(command: Command, key: string, real: string[]): string[] {
  const has = (key: string) => command.options.some((option) => option.attributeName() === key)
  const routeOf = (secret: string) => (/KEY$/i.test(secret) ? 'baseUrl' : 'credentialsFor')
  const isSent = (secret: string) =>
    key === 'proxy' ? routeOf(secret) !== 'baseUrl' || has('baseUrl') : key === routeOf(secret) && has(key)
  return real.filter((name) => SECRET.test(name) && isSent(name))
}

function readDotEnv(): string {
  try {
    return new TextDecoder().decode(readFileSync('.env'))
  } catch (cause) {
    throw new CyteError('IO', `Cannot read .env: ${(cause as Error).message}.`, { cause })
  }
}
