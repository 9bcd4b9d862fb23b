// The real programs that some tests need, and saying so loudly where one is missing.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import net from 'node:net'
import path from 'node:path'
import { until } from './cli.mjs'

export function findProgram(...names) {
  const folders = [...(process.env.PATH ?? '').split(path.delimiter), '/usr/sbin']
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync)
}

/** The `skip` option of a test that needs these programs, given as `{name: path}`. */
export function skipWithout(programs) {
  const missing = Object.keys(programs).filter((name) => !programs[name])
  if (missing.length === 0) return false
  const reason = `NOT TESTED: install ${missing.join(' and ')} to run these tests`
  console.error(reason)
  return reason
}

export async function freePort() {
  const server = net.createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  await new Promise((resolve) => server.close(resolve))
  return port
}

/** Starts a server, and waits until `isReady(output)`. The test's end stops it. */
export async function startServer(t, program, args, isReady) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'] })
  const ended = once(child, 'exit')
  let output = ''
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      output += text
    })
  }
  const stop = (signal) => {
    child.kill(signal)
    return ended
  }
  t.after(() => stop())
  await until(() => {
    if (child.exitCode !== null) throw new Error(`${program} ended: ${output}`)
    return isReady(output)
  })
  return { stop, output: () => output }
}

/** The living processes whose command line holds `text`, as `{pid, command}`. */
export function processesWith(text) {
  const lines = execFileSync('ps', ['-axww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n')
  const parse = (line) => ({ pid: Number.parseInt(line, 10), command: line })
  return lines.filter((line) => line.includes(text)).map(parse)
}
