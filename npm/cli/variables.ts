// The names of the variables that set options, and which of them wins.
import { statSync } from 'node:fs'
import type { Command } from 'commander'

export type Variables = Map<string, string>

export const variableOf = (key: string) => `CYTE_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`

export const hasLocalDotenv = () => statSync('.env', { throwIfNoEntry: false })?.isFile() ?? false

/** Whether anything but the command line may set an option. */
export function mayHaveVariables(): boolean {
  return Object.keys(process.env).some((name) => /^CYTE_/i.test(name)) || hasLocalDotenv()
}

/** What decides who receives the pages. Each has cyte's own name, then OpenAI's, then Azure's. */
export const MODEL_VARIABLES = {
  baseUrl: ['CYTE_BASE_URL', 'OPENAI_BASE_URL', 'AZURE_OPENAI_ENDPOINT'],
  apiKey: ['CYTE_API_KEY', 'OPENAI_API_KEY', 'AZURE_OPENAI_API_KEY'],
  model: ['CYTE_MODEL', 'OPENAI_MODEL', 'AZURE_OPENAI_EXTRACT_DEPLOYMENT'],
} as const

/** A file's variables, less those that a flag or the real environment sets, under any name. */
export function notOverridden(file: Variables, command: Command): Variables {
  const real = Object.keys(process.env).filter((name) => process.env[name])
  const flags = Object.keys(command.opts()).filter((key) => command.getOptionValueSource(key) === 'cli')
  const overridden = new Set([...real.map((name) => name.toUpperCase()), ...flags.map(variableOf)])
  const proxy = ['CYTE_PROXY', 'HTTPS_PROXY', 'HTTP_PROXY', 'ALL_PROXY'] as const
  for (const [own, ...common] of [...Object.values(MODEL_VARIABLES), proxy]) {
    if (overridden.has(own)) for (const name of common) overridden.add(name)
    if (common.some((name) => overridden.has(name))) overridden.add(own)
  }
  return new Map([...file].filter(([name]) => !overridden.has(name)))
}
