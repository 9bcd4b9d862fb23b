// One worker against four, each taking the same number of hosts at once, on many slow hosts.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import http from 'node:http'
import { createRequire } from 'node:module'
import { sync } from 'cyte'
import { freePort } from '../__test__/support/programs.mjs'
import { fromDebian } from './support/install.mjs'
import { bin, scratch } from './support/measure.mjs'
import { generatedPage } from './support/sites.mjs'
import { duration, table } from './support/table.mjs'

const HOSTS = 64
const PAGES = 10
const LATENCY = 400
const CONCURRENCY = 4

/** Starts a program, and waits until it prints `ready`. */
async function launch(program, args, ready) {
  const child = spawn(program, args)
  process.on('exit', () => child.kill('SIGKILL'))
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (text) => text.includes(ready) && resolve())
    child.on('exit', () => reject(new Error(`${program} ended early.`)))
  })
  return child
}

async function slowSource(n) {
  const server = http.createServer(({ url }, response) => {
    const number = url === '/' ? 0 : Number(/^\/p\/(\d+)/.exec(url)?.[1])
    const [status, body] = Number.isNaN(number) ? [404, ''] : [200, generatedPage(number, PAGES)]
    setTimeout(() => response.writeHead(status, { 'content-type': 'text/html' }).end(body), LATENCY)
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  const url = `http://127.0.0.1:${server.address().port}/`
  return {
    source_id: `s${n}`,
    seed_url: url,
    allowed_prefixes: [url],
    extractor: 'html_main',
    priority_tier: 1,
    follow: true,
  }
}

async function timeRun(manifest, options) {
  const began = performance.now()
  const { counters } = await sync(manifest, { store: scratch(), ...options })
  if (counters.new !== HOSTS * PAGES) throw new Error(`The run lost pages: ${JSON.stringify(counters)}`)
  return performance.now() - began
}

export default async function () {
  const port = await freePort()
  const settings = ['--bind', '127.0.0.1', '--port', String(port), '--save', '', '--dir', scratch()]
  const redis = await launch(fromDebian('redis-server', 'bin/redis-server'), settings, 'Ready to accept')
  const queue = `redis://127.0.0.1:${port}`
  const sources = await Promise.all(Array.from({ length: HOSTS }, (_, n) => slowSource(n)))
  const manifest = { manifest_id: 'bench', revision: 1, sources }
  const flags = ['worker', '--queue', queue, '--allow-private', '--concurrency', String(CONCURRENCY)]
  // Loading it would otherwise count against the first run only.
  createRequire(import.meta.url)('bullmq')
  const workers = []
  const times = {}
  for (const count of [1, 4]) {
    while (workers.length < count)
      workers.push(await launch(process.execPath, [bin, ...flags], 'Waiting for jobs'))
    times[count] = await timeRun(manifest, { queue })
  }
  for (const child of [...workers, redis]) child.kill()
  const alone = await timeRun(manifest, { hostConcurrency: 4 * CONCURRENCY })

  const row = (how, ms) => ({
    [`${HOSTS} hosts of ${PAGES} pages, ${LATENCY} ms a request`]: how,
    Time: duration(ms),
    'Speed-up': `${(times[1] / ms).toFixed(2)}x`,
  })
  table([
    row(`1 worker, ${CONCURRENCY} hosts at once`, times[1]),
    row(`4 workers, ${CONCURRENCY} hosts each`, times[4]),
    row(`No queue, ${4 * CONCURRENCY} hosts at once`, alone),
  ])
  return times[1] / times[4] >= 3.5
}
