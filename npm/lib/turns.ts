// Spreads a burst of small tasks over turns of the event loop, so that the program stays responsive.

/** Milliseconds of tasks in one turn. */
const SHARE = 1

/** Kept from the start, so that a test's fake timers cannot stall the queue. */
const nextTurn = setImmediate

let waiting: (() => void)[] = []
/** The time used in this turn, if any task has run in it. */
let spent: number | undefined

/** Runs `task` at once, unless this turn has had its share. */
export function inTurn<T>(task: () => T): T | Promise<T> {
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
  return (spent ?? 0) < SHARE
}

function timed<T>(task: () => T): T {
  if (spent === undefined) nextTurn(beginTurn)
  const began = process.uptime()
  try {
    return task()
  } finally {
    spent = (spent ?? 0) + (process.uptime() - began) * 1000
  }
}

function beginTurn(): void {
  spent = undefined
  let done = 0
  while (done < waiting.length && hasTime()) timed(waiting[done++] as () => void)
  waiting = waiting.slice(done)
}
