// The time and memory that a Node process takes.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { cache } from './install.mjs'

export const bin = fileURLToPath(new URL('../../dist/cli/bin.js', import.meta.url))
const reportPeak = fileURLToPath(new URL('./report-peak.cjs', import.meta.url))

/**
 * Runs `node ...args` to its end, and gives `{ms, megabytes, stdout, stderr}`. Only the last 64 KB
 * of each stream is kept. It throws unless the exit code is 0.
 */
export function measure(args, options) {
  return startMeasured(args, options).ended
}

/** As `measure`, for a server: `ended` settles once `child` has been stopped. */
export function startMeasured(args, options) {
  const began = performance.now()
  const stdio = ['pipe', 'pipe', 'pipe', 'pipe']
  const child = spawn(process.execPath, ['-r', reportPeak, ...args], { ...options, stdio })
  const tails = ['', '', '', '']
  for (const stream of [1, 2, 3]) {
    child.stdio[stream].on('data', (chunk) => {
      tails[stream] = (tails[stream] + chunk.toString('utf8', Math.max(0, chunk.length - 65_536))).slice(
        -65_536,
      )
    })
  }
  const ended = once(child, 'close').then(([code]) => {
    if (code !== 0 && !child.killed) throw new Error(`${args.join(' ')} exited with ${code}: ${tails[2]}`)
    return {
      ms: performance.now() - began,
      megabytes: Number(tails[3]) / 1024,
      stdout: tails[1],
      stderr: tails[2],
    }
  })
  return { child, ended }
}

/** How long a call in this process takes, as `{ms, value}`. */
export async function timed(call) {
  const began = performance.now()
  const value = await call()
  return { ms: performance.now() - began, value }
}

/** The fastest of several measurements. */
export async function best(rounds, measureOnce) {
  const results = []
  for (let round = 0; round < rounds; round++) results.push(await measureOnce())
  return results.sort((a, b) => a.ms - b.ms)[0]
}

let scratches

/** An empty folder, removed when the process ends. */
export function scratch() {
  if (!scratches) {
    scratches = fs.mkdtempSync(path.join(cache, 'scratch-'))
    process.on('exit', () => fs.rmSync(scratches, { recursive: true, force: true }))
  }
  return fs.mkdtempSync(path.join(scratches, 'run-'))
}
