// Limits concurrent calls to one origin. A thousand at once would overload the site, and starve the main
// thread of CPU. A call holds its slot until JavaScript has read its result, so Rust never runs far ahead.
import { Limiter } from './limiter.js'

const MAX_CALLS_PER_ORIGIN = 32

const limiters = new Map<string, Limiter>()

/** The origin as it is spelled, without parsing, so two spellings of one origin count as two. */
export function originOf(address: string): string {
  return /^(\w+:\/\/)?[^/\\?#]*/.exec(address)?.[0].toLowerCase() ?? ''
}

/** Runs `call` under the limit of the address's origin. */
export async function limitByOrigin<T>(
  address: string,
  signal: AbortSignal | undefined,
  call: () => Promise<T>,
): Promise<T> {
  const origin = originOf(address)
  const limiter = limiters.get(origin) ?? new Limiter(MAX_CALLS_PER_ORIGIN)
  limiters.set(origin, limiter)
  try {
    return await limiter.run(call, signal)
  } finally {
    if (limiter.isIdle && limiters.get(origin) === limiter) limiters.delete(origin)
  }
}
