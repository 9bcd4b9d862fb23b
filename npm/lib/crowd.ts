// A bound on the separate calls that are open to one origin. A thousand at once would be rude to the
// site, and would keep the main thread from the cores. A call holds its place until its result has
// been read here, so Rust never runs far ahead of JavaScript.
import { onAbort } from './abort.js'

const MAX_OPEN = 32

interface Crowd {
  open: number
  waiting: Set<() => void>
}

const crowds = new Map<string, Crowd>()

/** As it is spelled, so two spellings of one origin count as two. */
export function originOf(address: string): string {
  return /^(\w+:\/\/)?[^/\\?#]*/.exec(address)?.[0].toLowerCase() ?? ''
}

/** Runs `call` once there is room, or as soon as `signal` aborts, so that it can say so. */
export async function inCrowd<T>(
  address: string,
  signal: AbortSignal | undefined,
  call: () => Promise<T>,
): Promise<T> {
  const origin = originOf(address)
  const crowd = crowds.get(origin) ?? { open: 0, waiting: new Set() }
  crowds.set(origin, crowd)
  if (crowd.open < MAX_OPEN || signal?.aborted) crowd.open++
  else await place(crowd, signal)
  try {
    return await call()
  } finally {
    if (--crowd.open < MAX_OPEN) crowd.waiting.values().next().value?.()
    if (crowd.open === 0) crowds.delete(origin)
  }
}

function place(crowd: Crowd, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const enter = () => {
      crowd.waiting.delete(enter)
      forgetSignal()
      crowd.open++
      resolve()
    }
    const forgetSignal = onAbort(signal, enter)
    crowd.waiting.add(enter)
  })
}
