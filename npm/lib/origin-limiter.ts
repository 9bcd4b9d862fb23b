// Limits concurrent calls to one origin. A thousand at once would overload the site, and starve the main
// thread of CPU. A call holds its slot until JavaScript has read its result, so Rust never runs far ahead.
import { onAbort } from './abort.js'

const MAX_CALLS_PER_ORIGIN = 32

interface Limiter {
  open: number
  waiting: Set<() => void>
}

const limiters = new Map<string, Limiter>()

/** The origin as it is spelled, without parsing, so two spellings of one origin count as two. */
export function originOf(address: string): string {
  return /^(\w+:\/\/)?[^/\\?#]*/.exec(address)?.[0].toLowerCase() ?? ''
}

/** Runs `call` once there is room, or as soon as `signal` aborts, so that it can say so. */
export async function limitByOrigin<T>(
  address: string,
  signal: AbortSignal | undefined,
  call: () => Promise<T>,
): Promise<T> {
  const origin = originOf(address)
  const limiter = limiters.get(origin) ?? { open: 0, waiting: new Set() }
  limiters.set(origin, limiter)
  if (limiter.open < MAX_CALLS_PER_ORIGIN || signal?.aborted) limiter.open++
  else await waitForSlot(limiter, signal)
  try {
    return await call()
  } finally {
    if (--limiter.open < MAX_CALLS_PER_ORIGIN) limiter.waiting.values().next().value?.()
    if (limiter.open === 0) limiters.delete(origin)
  }
}

function waitForSlot(limiter: Limiter, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const enter = () => {
      limiter.waiting.delete(enter)
      removeListener()
      limiter.open++
      resolve()
    }
    const removeListener = onAbort(signal, enter)
    limiter.waiting.add(enter)
  })
}
