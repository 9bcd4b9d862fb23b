// Spreads a burst of small tasks over turns of the event loop, so that the program stays responsive.

/** How long tasks may run in one turn of the event loop. */
const SLICE_MS = 1

/** Captured at load, so that a test's fake timers cannot stall the queue. */
const nextTurn = setImmediate

let waiting: (() => void)[] = []
/** The time used in this turn, if any task has run in it. */
let spentMs: number | undefined

/** Runs `task` at once, or in a later turn if this one's time slice is used up. */
export function inTimeSlice<T>(task: () => T): T | Promise<T> {
  if (waiting.length === 0 && hasTime()) return timed(task)
  return new Promise((resolve, reject) => {
    waiting.push(() => {
      try {
        resolve(task())
      } catch (error) {
        reject(error)
      }
    })
  })
}

function hasTime(): boolean {
  return (spentMs ?? 0) < SLICE_MS
}

function timed<T>(task: () => T): T {
  if (spentMs === undefined) nextTurn(beginTurn)
  const began = process.uptime()
  try {
    return task()
  } finally {
    spentMs = (spentMs ?? 0) + (process.uptime() - began) * 1000
  }
}

function beginTurn(): void {
  spentMs = undefined
  let done = 0
  while (done < waiting.length && hasTime()) timed(waiting[done++] as () => void)
  waiting = waiting.slice(done)
}
