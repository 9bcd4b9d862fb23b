// Runs the built command, as a user would.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))
export const bin = fileURLToPath(new URL('../../dist/cli/bin.js', import.meta.url))

/** The developer's own settings must not reach a test. */
export const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(CYTE_|OPENAI_|AZURE_)|_PROXY$/i.test(name)),
)

/** Starts the command. `output` grows as it runs, and `ended` gives `{code, stdout, stderr}`. */
export function start(args, { cwd, env, input = '' } = {}) {
  const child = spawn(process.execPath, [bin, ...args], { cwd, env: { ...cleanEnv, ...env } })
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text
    })
  }
  child.stdin.on('error', () => {}).end(input)
  return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) }
}

export const cyte = (args, options) => start(args, options).ended

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))

/** Waits for a condition, without a test ever depending on how long that takes. */
export async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries === 12_000) throw new Error(`Never came true: ${condition}`)
    await sleep(5)
  }
}
