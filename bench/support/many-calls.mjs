// Run by event-loop.mjs, in a process of its own. Usage: many-calls.mjs burst|stream URL CALLS
import fs from 'node:fs'
import { extract } from 'cyte'

const [mode, url, calls] = process.argv.slice(2)

/** This thread's own time in ms, which leaves out waiting for a core. Only Linux tells it. */
const SCHEDULE = '/proc/thread-self/schedstat'
// Opened once, since opening a file can wait for the system to enlarge its table of descriptors.
const schedule = fs.existsSync(SCHEDULE) ? fs.openSync(SCHEDULE) : undefined
const line = Buffer.alloc(64)

function ownTime() {
  if (schedule === undefined) return Number.NaN
  return Number.parseInt(line.toString('latin1', 0, fs.readSync(schedule, line, 0, line.length, 0)), 10) / 1e6
}

/** Makes all the calls at once, and gives the longest gap between two turns of the event loop. */
async function burst() {
  const longest = { wall: 0, own: 0 }
  let last = { wall: performance.now(), own: ownTime() }
  const look = () => {
    const now = { wall: performance.now(), own: ownTime() }
    for (const clock of ['wall', 'own']) longest[clock] = Math.max(longest[clock], now[clock] - last[clock])
    last = now
  }
  const timer = setInterval(look, 1)
  const began = performance.now()
  await Promise.all(Array.from({ length: calls }, () => extract(url)))
  look()
  clearInterval(timer)
  return { ...longest, ms: performance.now() - began }
}

/** Makes the calls 50 at a time, and gives the resident megabytes after each tenth of them. */
async function stream() {
  const megabytes = []
  let made = 0
  async function caller() {
    while (made < calls) {
      if (++made % (calls / 10) === 0) megabytes.push(process.memoryUsage.rss() / 2 ** 20)
      await extract(url)
    }
  }
  const began = performance.now()
  await Promise.all(Array.from({ length: 50 }, caller))
  return { megabytes, ms: performance.now() - began }
}

console.log(JSON.stringify(await { burst, stream }[mode]()))
