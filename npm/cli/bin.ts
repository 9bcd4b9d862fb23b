#!/usr/bin/env node
// Runs main.js from the bytecode that the build kept, which spares a short command a seventh of its
// time. Another version of Node rejects that bytecode, and compiles the source as usual.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Script } from 'node:vm'

const filename = join(__dirname, 'main.js')
const source = `(function (exports, require, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`

/** The build takes the bytecode from this, after a run has compiled what most commands need. */
export const script = new Script(source, {
  filename,
  cachedData: readFileSync(join(__dirname, 'main.bytecode')),
})

script.runInThisContext()({}, require, filename, __dirname)
