// Runs __test__/*.test.mjs. Node 20 takes no glob, and not every shell expands one.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'

const files = fs.readdirSync('__test__').filter((name) => name.endsWith('.test.mjs'))
const args = [
  '--test',
  '--test-reporter=spec',
  '--test-concurrency=3',
  ...files.map((name) => `__test__/${name}`),
]
process.exitCode = spawnSync(process.execPath, args, { stdio: 'inherit' }).status ?? 1
