// Runs a Rust job from JavaScript: its events, its result, and stopping it.
import type { Session } from '../browser/session.js'
import type { VisitHandle } from '../browser/visit.js'
import { onAbort } from './abort.js'
import { toCyteError, toJson } from './boundary.js'
import { inCrowd } from './crowd.js'
import { CyteError } from './error.js'
import { inTurn } from './turns.js'

export interface JobHandle {
  events(): Promise<string[]>
  result(): Promise<string>
  stop(): void
}

export interface Grant {
  private: boolean
  render(visit: VisitHandle): void
}

export type Start = (options: string, grant: Grant) => JobHandle

/** The options that JavaScript deals with. Rust gets all the others. */
export interface JobOptions {
  signal?: AbortSignal
  allowPrivate?: boolean
}

/** A job's result, for a caller that has no use for its events. With an `address`, it waits for room there. */
export async function run<Result>(
  start: Start,
  options: JobOptions | undefined,
  address?: string,
): Promise<Result> {
  const begin = prepare<Result>(start, options)
  const whole = async () => (await begin()).finish()
  return address === undefined ? whole() : inCrowd(address, options?.signal, whole)
}

/** A job's events, then its result. After an abort come those that the job gives as it winds down. */
export async function* events<Event, Result = void>(
  start: Start,
  options: JobOptions | undefined,
): AsyncGenerator<Event, Result> {
  const { handle, finish } = await prepare<Result>(start, options)()
  let wasLeftEarly = true
  try {
    for (let batch = await handle.events(); batch.length > 0; batch = await handle.events()) {
      for (const event of batch) yield JSON.parse(event)
    }
    wasLeftEarly = false
    return await finish()
  } finally {
    if (wasLeftEarly) {
      // Waiting means that the job has let go of its folder by the time the loop is left.
      handle.stop()
      await finish().catch(() => {})
    }
  }
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new CyteError('ABORTED', 'The job was stopped.', { cause: signal.reason })
}

/** The options are read at once, though in a burst of calls the job may start a little later. */
function prepare<Result>(start: Start, options: JobOptions | undefined) {
  if (options != null && (typeof options !== 'object' || Array.isArray(options))) {
    throw new CyteError('INVALID_OPTION', 'The options must be an object.')
  }
  const { signal, allowPrivate = true, ...rest } = options ?? {}
  if (signal != null && typeof signal.addEventListener !== 'function') {
    throw new CyteError('INVALID_OPTION', 'The signal must be an AbortSignal.')
  }
  const json = toJson(rest)
  return () =>
    inTurn(() => {
      throwIfAborted(signal)
      const browser = lazyBrowser()
      const handle = start(json, { private: allowPrivate === true, render: browser.render })
      const forgetSignal = onAbort(signal, () => handle.stop())
      async function finish(): Promise<Result> {
        try {
          const result = await handle.result()
          return await inTurn(() => JSON.parse(result))
        } catch (thrown) {
          throwIfAborted(signal)
          throw toCyteError(thrown)
        } finally {
          forgetSignal()
          await browser.end()
        }
      }
      return { handle, finish }
    })
}

/** Loads nothing until a page needs it. Rust holds `render`, so it must not hold the job's handle. */
function lazyBrowser() {
  let session: Session | undefined
  let hasEnded = false
  return {
    render(visit: VisitHandle): void {
      if (hasEnded) return
      session ??= new (require('../browser/session.js').Session)() as Session
      session.render(visit)
    },
    end(): Promise<void> | undefined {
      hasEnded = true
      return session?.end()
    },
  }
}
