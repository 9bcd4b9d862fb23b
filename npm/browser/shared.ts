// Jobs that run at the same time share one browser and one limit on tabs, so that a thousand
// calls do not start a thousand browsers. The last job to release it closes it.
import { availableParallelism } from 'node:os'
import type { Browser } from 'playwright-core'
import { Limiter } from '../lib/limiter.js'
import { openBrowser } from './launch.js'

/** A tab spends about half its time waiting. */
export const MAX_TABS = Math.min(8, Math.max(4, 2 * availableParallelism()))

const open = new Map<string | null, SharedBrowser>()

export class SharedBrowser {
  readonly tabs = new Limiter(MAX_TABS)
  private users = 0
  private browser?: Promise<Browser>

  private constructor(private readonly given: string | null) {}

  static acquire(given: string | null): SharedBrowser {
    const shared = open.get(given) ?? new SharedBrowser(given)
    open.set(given, shared)
    shared.users++
    return shared
  }

  async release(): Promise<void> {
    if (--this.users > 0) return
    open.delete(this.given)
    // For a browser that cyte did not start, this only disconnects.
    await this.browser?.then((browser) => browser.close()).catch(() => {})
  }

  /** A browser that has died is replaced. One that would not start is not tried again. */
  async get(): Promise<Browser> {
    this.browser ??= openBrowser(this.given).then((browser) =>
      browser.once('disconnected', () => {
        this.browser = undefined
      }),
    )
    return this.browser
  }
}
