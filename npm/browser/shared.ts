// Jobs that run at the same time share one browser and one limit on tabs, so that a thousand
// calls do not start a thousand browsers. The last job to release it closes it.
import { availableParallelism } from 'node:os'
import type { Browser } from 'playwright-core'
import { openBrowser } from './launch.js'

/** A tab spends about half its time waiting. */
export const MAX_TABS = Math.min(8, Math.max(4, 2 * availableParallelism()))

const open = new Map<string | null, SharedBrowser>()

export class SharedBrowser {
  private users = 0
  private browser?: Promise<Browser>
  private busyTabs = 0
  private readonly waiting: (() => void)[] = []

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

  /** Runs `work` once fewer than `MAX_TABS` others are running. */
  async withTab<T>(work: () => Promise<T>): Promise<T> {
    if (this.busyTabs < MAX_TABS) this.busyTabs++
    else await new Promise<void>((resolve) => this.waiting.push(resolve))
    try {
      return await work()
    } finally {
      const next = this.waiting.shift()
      if (next) next()
      else this.busyTabs--
    }
  }
}
