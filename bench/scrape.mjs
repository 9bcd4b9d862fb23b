// `/v2/scrape` under 200 clients for a minute, beside `extract` in one process on the same pages.
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { extract } from 'cyte'
import { fromDebian } from './support/install.mjs'
import { bin, scratch, startMeasured } from './support/measure.mjs'
import { debianSite } from './support/sites.mjs'
import { table } from './support/table.mjs'

const CLIENTS = 200
const SECONDS = Number(process.env.CYTE_BENCH_SECONDS ?? 60)
const MIN_SHARE = 0.7
/** Of the mean in the last third of the run, over that in a third that follows a warm-up. */
const MAX_GROWTH = 1.15

async function inProcess(urls, seconds) {
  const began = performance.now()
  let next = 0
  const client = async () => {
    while (performance.now() - began < seconds * 1000) await extract(urls[next++ % urls.length])
  }
  await Promise.all(Array.from({ length: CLIENTS }, client))
  return (next * 1000) / (performance.now() - began)
}

/** wrk sends the load, since a client in Node would take much of the CPU that it shares with the server. */
function wrkScript(urls) {
  const file = path.join(scratch(), 'scrape.lua')
  const script = `local urls = { ${urls.map((url) => JSON.stringify(url))} }
    local next, threads = 0, {}
    pages, failures = 0, 0
    function setup(thread) table.insert(threads, thread) end
    function request()
      next = next % #urls + 1
      return wrk.format("POST", "/v2/scrape", { ["Content-Type"] = "application/json" }, '{"url":"' .. urls[next] .. '"}')
    end
    function response(status, headers, body)
      if status == 200 and body:find('"statusCode":200', -2000, true) then pages = pages + 1 else failures = failures + 1 end
    end
    function done(summary, latency)
      local errors = summary.errors
      local lost = errors.connect + errors.read + errors.write + errors.timeout
      print(string.format('{"rate": %f, "errors": %d, "slowest": %f}', threads[1]:get("pages") * 1e6 / summary.duration,
        threads[1]:get("failures") + lost, latency:percentile(99) / 1000))
    end`
  fs.writeFileSync(file, script)
  return file
}

async function overHttp(urls) {
  const server = startMeasured([bin, 'serve', '--port', '0', '--allow-private'], { cwd: scratch() })
  const [url] = /http:\S+/.exec(await once(server.child.stderr, 'data'))
  const flags = ['-t1', `-c${CLIENTS}`, `-d${SECONDS}s`, '--timeout', '30s', '-s', wrkScript(urls)]
  const load = promisify(execFile)(fromDebian('wrk', 'bin/wrk'), [...flags, url])
  const megabytes = []
  for (let second = 0; second < SECONDS; second++) {
    await sleep(1000)
    const status = fs.readFileSync(`/proc/${server.child.pid}/status`, 'utf8')
    megabytes.push(/VmRSS:\s*(\d+)/.exec(status)[1] / 1024)
  }
  const result = JSON.parse((await load).stdout.trimEnd().split('\n').at(-1))
  server.child.kill()
  await server.ended
  const mean = (from, to) => {
    const part = megabytes.slice(SECONDS * from, SECONDS * to)
    return part.reduce((sum, value) => sum + value) / part.length
  }
  return { ...result, early: mean(1 / 6, 1 / 2), late: mean(2 / 3, 1) }
}

export default async function () {
  const site = await debianSite('python')
  const names = fs.readdirSync(path.join(site.root, 'library')).filter((name) => name.endsWith('.html'))
  const urls = names.map((name) => `${site.url}library/${name}`)
  const own = await inProcess(urls, SECONDS / 3)
  const { rate, errors, slowest, early, late } = await overHttp(urls)
  site.close()
  table([
    {
      Pages: `${urls.length} of Python's manual`,
      '`extract`, pages a second': Math.round(own),
      '`/v2/scrape`, pages a second': `${Math.round(rate)} (${Math.round((100 * rate) / own)}%)`,
      Errors: errors,
      '99th percentile': `${Math.round(slowest)} ms`,
      'Memory, early and late': `${Math.round(early)} MB, ${Math.round(late)} MB`,
    },
  ])
  return errors === 0 && rate >= MIN_SHARE * own && late <= MAX_GROWTH * early
}
