// Runs a Rust job from JavaScript: its events, its result, and stopping it.

import type { PageLoadHandle } from '../browser/page-load.js'
import type { Session } from '../browser/session.js'
import { onAbort } from './abort.js'
import { toCyteError, toJson } from './boundary.js'
import { CyteError } from './error.js'
import { limitByOrigin } from './origin-limiter.js'
import { inTimeSlice } from './time-slice.js'

export interface JobHandle {
  events(): Promise<string[]>
  result(): Promise<string>
  stop(): void
}

export interface Grant {
  private: boolean
  files: boolean
  render(load: PageLoadHandle): void
}

export type Start = (options: string, grant: Grant) => JobHandle

/** A symbol, so that no JSON from a client can set it. */
export const ALLOW_FILES = Symbol('allowFiles')

/** The options that JavaScript deals with. Rust gets all the others. */
export interface JobOptions {
  signal?: AbortSignal
  allowPrivate?: boolean
  /** Whether the job may start at a local folder. By default it may if `allowPrivate`. */
  [ALLOW_FILES]?: boolean
}

/** Runs a job and returns its result, ignoring its events. With an `address`, that origin's limit applies. */
export async function run<Result>(
  start: Start,
  options: JobOptions | undefined,
  address?: string,
): Promise<Result> {
  const begin = prepare<Result>(start, options)
  const whole = async () => (await begin()).finish()
  return address === undefined ? whole() : limitByOrigin(address, options?.signal, whole)
}

/** Yields a job's events and returns its result. After an abort, it still yields those of the shutdown. */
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
      // Wait for the job to stop, so that its folder is unlocked by the time the loop is left.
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
    inTimeSlice(() => {
      throwIfAborted(signal)
      const browser = lazyBrowser()
      const handle = start(json, {
        private: allowPrivate === true,
        files: allowPrivate === true && options?.[ALLOW_FILES] !== false,
        render: browser.render,
      })
      const removeListener = onAbort(signal, () => handle.stop())
      async function finish(): Promise<Result> {
        try {
          const result = await handle.result()
          return await inTimeSlice(() => JSON.parse(result))
        } catch (thrown) {
          throwIfAborted(signal)
          throw toCyteError(thrown)
        } finally {
          removeListener()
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
    render(load: PageLoadHandle): void {
      if (hasEnded) return
      session ??= new (require('../browser/session.js').Session)() as Session
      session.render(load)
    },
    end(): Promise<void> | undefined {
      hasEnded = true
      return session?.end()
    },
  }
}
