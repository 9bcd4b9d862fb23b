// Runs the benchmarks, each in a process of its own. With no names, it runs them all.
// Usage: npm run bench -- [NAME...] [--corpus FOLDER]
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import { parseArgs } from 'node:util'

const { values, positionals } = parseArgs({ allowPositionals: true, options: { corpus: { type: 'string' } } })
const files = fs.readdirSync(new URL('.', import.meta.url))
const known = files
  .filter((file) => file.endsWith('.mjs') && file !== 'run.mjs')
  .map((file) => file.slice(0, -4))
const names = positionals.length > 0 ? positionals : known
const unknown = names.find((name) => !known.includes(name))

if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${known.join(', ')}.`)
  process.exitCode = 2
} else if (names.length === 1) {
  console.log(`## ${names[0]}\n`)
  const { default: benchmark } = await import(`./${names[0]}.mjs`)
  const isMet = await benchmark(values)
  if (!isMet) console.log(`${names[0]} missed a target.\n`)
  process.exit(isMet ? 0 : 1)
} else {
  console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, Node ${process.version}\n`)
  const corpus = values.corpus ? ['--corpus', values.corpus] : []
  const passes = (name) =>
    spawnSync(process.execPath, [process.argv[1], name, ...corpus], { stdio: 'inherit' }).status === 0
  process.exitCode = names.map(passes).every(Boolean) ? 0 : 1
}
