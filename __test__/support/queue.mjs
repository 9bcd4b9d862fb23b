// A real Redis on loopback, workers for it, and manifests of many hosts.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { start, until } from './cli.mjs'
import { scratch } from './files.mjs'
import { findProgram, freePort, skipWithout, startServer } from './programs.mjs'
import { page, serve, tagged } from './site.mjs'
import { manifest, source } from './sync.mjs'

const [server, client] = ['server', 'cli'].map((kind) => findProgram(`redis-${kind}`, `valkey-${kind}`))
export const skip = skipWithout({ 'redis-server': server && client })

/** `settings` are more arguments for the server. */
export async function redis(t, ...settings) {
  const port = await freePort()
  const args = ['--bind', '127.0.0.1', '--port', port, '--dir', scratch(t), '--save', '', ...settings].map(
    String,
  )
  const boot = () => startServer(t, server, args, (output) => output.includes('Ready to accept'))
  let running = await boot()
  const ask = (...words) =>
    execFileSync(client, ['-p', port, ...words].map(String), { encoding: 'utf8' }).trim()
  return {
    url: `redis://127.0.0.1:${port}`,
    port,
    ask,
    stop: () => running.stop(),
    async restart() {
      running = await boot()
    },
    /** The keys other than the few of constant size that BullMQ keeps for a queue. */
    leftovers: () =>
      ask('keys', '*')
        .split('\n')
        .filter((key) => key && !/^cyte:hosts-1:(meta|id|pc|marker|events|stalled-check)$/.test(key)),
  }
}

/** Starts the command, which the test's end kills. */
export function background(t, args, options) {
  const running = start(args, options)
  t.after(() => running.child.kill('SIGKILL'))
  const says = (pattern) =>
    until(() => {
      const hasSaid = pattern.test(running.output.stderr)
      assert.ok(hasSaid || running.child.exitCode === null, running.output.stderr)
      return hasSaid
    })
  return { ...running, says }
}

export async function worker(t, { url }, ...flags) {
  const running = background(t, ['worker', '--queue', url, '--allow-private', ...flags])
  await running.says(/Waiting for jobs/)
  return running
}

/** `cyte sync --queue`. `result()` gives the Run. */
export function coordinator(t, store, given, { url }, flags = [], env = {}) {
  const args = ['sync', store.save(given), '--queue', url, '--delay', '0', '--json', ...flags]
  const running = background(t, args, { cwd: store.cwd, env })
  const result = async () => {
    const { stdout, stderr } = await running.ended
    return stdout ? JSON.parse(stdout) : assert.fail(stderr)
  }
  return { ...running, result }
}

/**
 * Hosts of four pages each, and a manifest that follows them. While `gate.isClosed`, requests for
 * each host's last page wait in `gate.held`.
 */
export async function manyHosts(t, count, more) {
  const gate = { isClosed: false, held: [] }
  const sites = []
  for (let n = 0; n < count; n++) {
    const routes = Object.fromEntries(['/a', '/b'].map((path) => [path, tagged(page(`Host ${n} ${path}`))]))
    routes['/'] = tagged(page(`Host ${n}`, ['/a', '/b', '/last']))
    routes['/last'] = async (request) => {
      if (gate.isClosed) await new Promise((release) => gate.held.push({ request, release }))
      return page(`Host ${n} last`)
    }
    sites.push(await serve(t, routes))
  }
  const open = () => {
    gate.isClosed = false
    for (const { release } of gate.held) release()
  }
  const sources = sites.map((site, n) =>
    source(site, ['/', '/'], { source_id: `s${n}`, follow: true, ...more }),
  )
  return { sites, manifest: manifest(sources), gate: Object.assign(gate, { open }) }
}

/** The latest export, less its ids and times. */
export async function outcome(store) {
  const { run, records } = await store.export(null)
  return {
    status: run.status,
    counters: run.counters,
    records: records.map(({ run_id, as_of, ...rest }) => rest),
  }
}
