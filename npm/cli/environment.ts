// Options from CYTE_<OPTION> and from a dotenv file. Flags win over the environment, and that over the file.
import type { Command, Option } from 'commander'
import { CyteError } from '../lib/error.js'
import { readText } from './text-file.js'
import { restrict } from './untrusted-dotenv.js'
import { hasLocalDotenv, notOverridden, type Variables, variableOf } from './variables.js'

export function declareDotenv(command: Command): void {
  command.option('--dotenv <file>', 'Trust this file to set any option or variable, in place of ./.env')
}

export function applyEnvironment(command: Command): void {
  const trusted = command.opts().dotenv ?? process.env.CYTE_DOTENV
  if (trusted) load(notOverridden(readDotenv(trusted), command))
  // An MCP host starts its servers in whichever folder the user has open.
  else if (command.name() !== 'mcp' && hasLocalDotenv()) load(restrict(readDotenv('.env'), command))
  for (const option of command.options) {
    const key = option.attributeName()
    const variable = variableOf(key)
    const text = process.env[variable]
    const isUnset = [undefined, 'default'].includes(command.getOptionValueSource(key))
    if (text && isUnset && key !== 'version')
      command.setOptionValueWithSource(key, parse(option, variable, text), 'env')
  }
}

function parse(option: Option, variable: string, text: string): unknown {
  if (!option.required && /^\s*(1|true|yes|on)\s*$/i.test(text)) return true
  if (!option.required && /^\s*(0|false|no|off)\s*$/i.test(text)) return false
  if (option.required || option.optional) return option.parseArg ? option.parseArg(text, undefined) : text
  throw new CyteError('INVALID_OPTION', `Invalid ${variable}: expected true or false.`)
}

function load(variables: Variables): void {
  for (const [name, value] of variables) process.env[name] = value
}

function readDotenv(path: string): Variables {
  const found: Record<string, string> = require('dotenv').parse(readText(path))
  return new Map(
    Object.entries(found).flatMap(([name, value]) => (value ? [[name.toUpperCase(), value]] : [])),
  )
}
