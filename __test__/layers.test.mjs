import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { root } from './support/cli.mjs'

/** Lowest first. A module may use only those on the lines before its own. */
const LAYERS = [
  ['base'],
  ['text'],
  ['url'],
  ['markdown'],
  ['convert'],
  ['fetch'],
  ['crawl'],
  ['corpus', 'llm'],
  ['output'],
  ['search'],
  ['jobs'],
  ['server'],
  ['node'],
]

const layerOf = (module) => LAYERS.findIndex((layer) => layer.includes(module))

const sources = fs
  .readdirSync(path.join(root, 'src'), { recursive: true })
  .filter((file) => file.endsWith('.rs') && file !== 'lib.rs')
  .map((file) => ({
    file,
    module: file.split(/[\\/.]/)[0],
    code: fs.readFileSync(path.join(root, 'src', file), 'utf8').replace(/^\s*\/\/.*$/gm, ''),
  }))

/** The modules named after `crate::`, alone or in a group, or after enough `super::` to leave the file's own. */
function modulesUsed({ file, code }) {
  const depth = file.replace(/[\\/]mod\.rs$/, '').split(/[\\/]/).length
  const outsideTests = code.split('#[cfg(test)]\nmod tests {')[0]
  const paths = [
    ...code.matchAll(/\bcrate::(\w+|\{[^;]*)/g),
    ...outsideTests.matchAll(new RegExp(`(?:super::){${depth}}(\\w+|\\{[^;]*)`, 'g')),
  ]
  return paths.flatMap(([, rest]) => {
    let group = rest.replace(/^\{/, '')
    while (/\{[^{}]*\}/.test(group)) group = group.replace(/\{[^{}]*\}/g, '')
    return group.split(',').flatMap((item) => /\w+/.exec(item) ?? [])
  })
}

test('every module imports only from the layers below it', () => {
  const uses = sources.flatMap((source) => modulesUsed(source).map((used) => ({ ...source, used })))
  const isAllowed = ({ module, used }) =>
    used === module || (layerOf(used) >= 0 && layerOf(used) < layerOf(module))
  assert.ok(uses.some(({ module, used }) => module === 'crawl' && used === 'fetch'))
  assert.deepEqual(
    uses.filter((use) => !isAllowed(use)).map(({ file, used }) => `${file} uses ${used}`),
    [],
  )
})

test('conversion does no I/O, and only node knows of Node', () => {
  const offenders = (pattern, isBound) =>
    sources.filter((source) => isBound(source) && pattern.test(source.code)).map(({ file }) => file)
  assert.deepEqual(
    offenders(
      /\b(fs|net|tokio|reqwest|rusqlite)::/,
      ({ module, file }) => ['convert', 'markdown', 'text'].includes(module) && !file.includes('test'),
    ),
    [],
  )
  assert.deepEqual(
    offenders(/\bnapi/, ({ module }) => module !== 'node'),
    [],
  )
})
