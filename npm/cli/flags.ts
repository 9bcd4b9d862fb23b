// Flags, made from the options that Rust declares. Rust also checks their values.
import { type Command, Option } from 'commander'
import { native } from '../lib/native.js'
import { JSON_TITLE, readJsonFlag } from './json-flag.js'
import { mayHaveVariables } from './variables.js'

interface Schema {
  description?: string
  title?: string
  default?: unknown
  type?: string | string[]
  enum?: string[]
  const?: string
  anyOf?: Schema[]
  oneOf?: Schema[]
}

interface Declaration {
  /** Defaults of the command's own, which it passes on in place of Rust's. */
  defaults?: Record<string, unknown>
  /** The heading in --help, for options that `SHARED_GROUPS` does not place. */
  group?: string
  /** Only these of the interface's options. */
  only?: string[]
}

const SHORT: Record<string, string> = { output: '-o' }

/** Options that several commands share stand under the same headings in each. */
const SHARED_GROUPS: Record<string, string[]> = {
  'Content:': ['select', 'remove', 'full', 'links', 'images', 'frontmatter', 'explain'],
  'By meaning:': ['semantic', 'embeddingModel', 'embeddingUrl', 'embeddingKey'],
  'Structured data:': ['metadata', 'tables', 'fields', 'schema', 'prompt'],
  'Browser:': [
    'render',
    'waitFor',
    'actions',
    'click',
    'loadMore',
    'scroll',
    'maxRounds',
    'screenshot',
    'browser',
  ],
  'Model:': [
    'model',
    'baseUrl',
    'apiKey',
    'provider',
    'apiVersion',
    'llm',
    'llmConcurrency',
    'llmTimeout',
    'llmPieceTokens',
    'llmMaxTokens',
    'temperature',
  ],
  'Requests:': [
    'header',
    'cookie',
    'storageState',
    'userAgent',
    'timeout',
    'retries',
    'maxBytes',
    'proxy',
    'caFile',
  ],
}

/**
 * Adds a flag for each option of the interface `name` that the command does not have yet.
 * Returns a function that gives the values of all of them, once the command has been parsed.
 */
export function declare<Options>(command: Command, name: string, how: Declaration = {}): () => Options {
  let known: [string, Schema][] | undefined
  const properties = () => (known ??= propertiesOf(name, how))
  if (mayUseMoreFlags(command)) addFlags(command, properties(), how)
  return () => {
    const value = (key: string) => command.getOptionValue(key) ?? how.defaults?.[key]
    return Object.fromEntries(properties().map(([key]) => [key, value(key)])) as Options
  }
}

function propertiesOf(name: string, { only }: Declaration): [string, Schema][] {
  const all: Record<string, Schema> = JSON.parse(native.optionsSchema(name)).properties
  return Object.entries(all).filter(([key]) => only?.includes(key) ?? true)
}

/** Adding a hundred flags takes longer than converting a page, and most runs give none of them. */
function mayUseMoreFlags(command: Command): boolean {
  const args = process.argv.slice(2)
  const isUnknown = (arg: string) => arg.startsWith('-') && !command.options.some(({ long }) => long === arg)
  const showsHelp = args.length === 0 || args[0] === 'help'
  return showsHelp || args.some(isUnknown) || mayHaveVariables()
}

function addFlags(command: Command, properties: [string, Schema][], how: Declaration): void {
  const declared = new Set(command.options.map((option) => option.attributeName()))
  for (const [key, schema] of properties.filter(([key]) => !declared.has(key))) {
    const group =
      Object.keys(SHARED_GROUPS).find((heading) => SHARED_GROUPS[heading]?.includes(key)) ?? how.group
    for (const flag of flagsFor(key, { ...schema, default: how.defaults?.[key] ?? schema.default })) {
      command.addOption(group ? flag.helpGroup(group) : flag)
    }
  }
}

function flagsFor(key: string, schema: Schema): Option[] {
  const flag = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)
  const help = schema.description?.replaceAll('\n', ' ').replaceAll('`', '').replace(/\.$/, '') ?? ''
  if (schema.title === JSON_TITLE)
    return [new Option(`--${flag} <${JSON_TITLE}>`, help).argParser((value) => readJsonFlag(flag, value))]
  const forms = formsOf(schema)
  const admits = (type: string) => forms.some((form) => [form.type].flat().includes(type))
  if (admits('boolean')) {
    const [on, off] = [
      new Option(`--${flag}`, help),
      new Option(`--no-${flag}`, `Do not ${uncapitalised(help)}`),
    ]
    // With no default, each form does something.
    if (schema.default === null) return [on, new Option(`--no-${flag}`, `Turn --${flag} off`)]
    return schema.default === true ? [on.hideHelp(), off] : [on, off.hideHelp()]
  }
  const isNumeric = admits('integer') || admits('number')
  const words = isNumeric ? [] : forms.flatMap((form) => form.enum ?? form.const ?? []).filter(Boolean)
  const placeholder = words.join('|') || (schema.title ?? (isNumeric ? 'n' : 'text'))
  const defaultNote = ['string', 'number'].includes(typeof schema.default) ? `default: ${schema.default}` : ''
  const remark = admits('array') ? 'repeatable' : defaultNote
  const names = [SHORT[key], `--${flag} <${placeholder}>`].filter(Boolean).join(', ')
  const option = new Option(names, remark ? `${help} (${remark})` : help)
  if (admits('array')) return [option.argParser((value, earlier: string[] = []) => [...earlier, value])]
  return [option.argParser((value) => parse(value, isNumeric, words.length > 0))]
}

function formsOf(schema: Schema): Schema[] {
  return (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema]
}

function parse(value: string, isNumeric: boolean, isWord: boolean): string | number {
  if (isNumeric && /^\s*-?(\d+\.?\d*|\.\d+)(e\d+)?\s*$/i.test(value)) return Number(value)
  return isNumeric || isWord ? value.trim().toLowerCase() : value
}

function uncapitalised(text: string): string {
  return text.replace(/^./, (letter) => letter.toLowerCase())
}

export type Format = 'text' | 'json' | 'jsonl'

/** Adds --json and --format, and returns a function that gives the format chosen. */
export function declareFormat(command: Command): () => Format {
  const format = new Option('--format <json|jsonl>', 'Print one JSON value, or one a line').choices([
    'json',
    'jsonl',
  ])
  command.option('--json', 'Print JSON').addOption(format)
  return () => command.opts().format ?? (command.opts().json ? 'json' : 'text')
}

/** Structured data has no place in text, so asking for any makes `implied` the default format. */
export function formatForData(command: Command, chosen: Format, implied: Format): Format {
  const asksForData = ['metadata', 'tables', 'fields', 'schema'].some((key) => command.opts()[key])
  return chosen === 'text' && asksForData ? implied : chosen
}

export function addExamples(command: Command, examples: string[]): void {
  command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`)
}
