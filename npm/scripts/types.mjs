// Makes index.d.ts: functions from the declarations in npm/lib, types from the Rust structs.
// Usage: types.mjs [--print]
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { addon } from '../../dist/lib/addon.js'

function functions() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cyte-types-'))
  const flags = ['--declaration', '--emitDeclarationOnly', '--noCheck', '--outDir', folder]
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...flags], { stdio: 'inherit' })
  const read = (name) => fs.readFileSync(path.join(folder, `lib/${name}.d.ts`), 'utf8')
  const modules = [...read('index').matchAll(/'\.\/(.+)\.js'/g)].map(([, name]) => read(name))
  fs.rmSync(folder, { recursive: true })
  const tidy = (text) =>
    text
      .replace(/^(import .*|export \{\};)\n/gm, '')
      .replace(/^(?: {4})+/gm, (indent) => indent.slice(indent.length / 2))
  return modules
    .flatMap((text) => tidy(text).split(/^(?=\/\*\*)/m))
    .map((text) => text.trim())
    .filter(Boolean)
}

function comment({ description, default: fallback }, indent = '') {
  const hasDefault = fallback != null && fallback !== false && fallback.length !== 0
  const lines = [
    ...(description?.split('\n') ?? []),
    ...(hasDefault ? [`@default ${JSON.stringify(fallback)}`] : []),
  ]
  if (lines.length < 2) return lines.map((line) => `${indent}/** ${line} */\n`).join('')
  return `${indent}/**\n${lines.map((line) => `${indent} * ${line}`.trimEnd()).join('\n')}\n${indent} */\n`
}

function members({ properties = {}, required = [] }, indent) {
  const member = ([name, schema]) =>
    `${comment(schema, indent)}${indent}${name}${required.includes(name) ? '' : '?'}: ${typeOf(schema, indent)};\n`
  return Object.entries(properties).map(member).join('')
}

function typeOf(schema, indent = '') {
  const union = (types) => [...new Set(types)].join(' | ')
  const choices = schema.anyOf ?? schema.oneOf
  const own = schema.properties && `{\n${members(schema, `${indent}  `)}${indent}}`
  if ('const' in Object(schema)) return JSON.stringify(schema.const)
  if (schema.$ref) return [own, schema.$ref.split('/').pop()].filter(Boolean).join(' & ')
  if (schema.enum) return union(schema.enum.map((value) => JSON.stringify(value)))
  if (choices) return union(choices.map((choice) => typeOf(choice, indent)))
  if (Array.isArray(schema.type)) return union(schema.type.map((type) => typeOf({ ...schema, type }, indent)))
  if (schema.type === 'array') return `${typeOf(schema.items, indent).replace(/^.* [|&] .*$/s, '($&)')}[]`
  if (schema.type === 'object')
    return own ?? `Record<string, ${typeOf(schema.additionalProperties ?? true, indent)}>`
  return schema.type === 'integer' ? 'number' : (schema.type ?? 'unknown')
}

function declaration(name, schema) {
  const choices = schema.oneOf ?? schema.anyOf
  if (choices) {
    const lines = choices.map((choice) => `\n${comment(choice, '  ')}  | ${typeOf(choice, '    ')}`)
    return `${comment(schema)}export type ${name} =${lines.join('')};`
  }
  if (!schema.properties) return `${comment(schema)}export type ${name} = ${typeOf(schema)};`
  return `${comment(schema)}export interface ${name} {\n${members(schema, '  ')}}`
}

/** Options that hold all of another set's extend it, so that each is documented once. */
function optionsDeclaration(name, schema, all) {
  const size = ([, { properties }]) => Object.keys(properties).length
  const isHeld = ([key, value]) => isDeepStrictEqual(value, schema.properties[key])
  const properties = { ...schema.properties }
  const bases = []
  for (const base of Object.entries(all).sort((a, b) => size(b) - size(a))) {
    const entries = Object.entries(base[1].properties)
    const isSmaller = size(base) > 2 && size(base) < size([name, schema])
    if (!isSmaller || !entries.every((entry) => isHeld(entry) && entry[0] in properties)) continue
    bases.push(base[0])
    for (const [key] of entries) delete properties[key]
  }
  const heritage = bases.length > 0 ? ` extends ${bases.join(', ')}` : ''
  return declaration(name + heritage, { ...schema, properties })
}

const { options, results } = JSON.parse(addon().allSchemas())
const text = `${[
  '// Made by `npm run generate`, from npm/lib and the Rust structs. Edit those, not this.',
  ...functions(),
  ...Object.entries(options).map(([name, schema]) => optionsDeclaration(name, schema, options)),
  ...Object.entries(results).map(([name, schema]) => declaration(name, schema)),
].join('\n\n')}\n`

if (process.argv.includes('--print')) process.stdout.write(text)
else fs.writeFileSync('index.d.ts', text)
