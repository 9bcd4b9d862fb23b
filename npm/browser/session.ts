// One job's use of the browser: its tabs, and what happens when one crashes.
import { errorSummary } from './launch.js'
import { BrowserUnavailable, type PageLoadHandle, type RenderOutcome, type RenderPlan } from './page-load.js'
import { SharedBrowser } from './shared.js'
import { Tab } from './tab.js'

/** A job that outlives its rendering, as a server does, releases its browser after this long. */
const IDLE_MS = 30_000

export class Session {
  private readonly browsers = new Map<string | null, { shared: SharedBrowser; idleTabs: Tab[] }>()
  private readonly loads = new Set<Promise<void>>()
  private idle?: NodeJS.Timeout
  private closing?: Promise<unknown>

  render(load: PageLoadHandle): void {
    clearTimeout(this.idle)
    const work = this.renderInTab(load).finally(() => {
      this.loads.delete(work)
      if (this.loads.size === 0) this.idle = setTimeout(() => this.close(), IDLE_MS).unref()
    })
    this.loads.add(work)
  }

  /** Releases the tabs and browsers. Call it only when no page is loading. */
  async close(): Promise<void> {
    const releasing = [...this.browsers.values()].map(async ({ shared, idleTabs }) => {
      await Promise.all(idleTabs.map((tab) => tab.close()))
      await shared.release()
    })
    this.browsers.clear()
    this.closing = Promise.all([this.closing, ...releasing])
    await this.closing
  }

  async end(): Promise<void> {
    await Promise.all(this.loads)
    clearTimeout(this.idle)
    await this.close()
  }

  private async renderInTab(load: PageLoadHandle): Promise<void> {
    const plan: RenderPlan = JSON.parse(load.plan())
    const given = plan.browser
    const browser = this.browsers.get(given) ?? {
      shared: SharedBrowser.acquire(given),
      idleTabs: [] as Tab[],
    }
    this.browsers.set(given, browser)
    const cancelled = new AbortController()
    const done = load.done().then(() => cancelled.abort())

    const attempt = async (): Promise<void> => {
      if (cancelled.signal.aborted) return
      const tab = browser.idleTabs.pop() ?? (await Tab.open(await browser.shared.get()))
      const drop = () => tab.close()
      cancelled.signal.addEventListener('abort', drop)
      try {
        cancelled.signal.throwIfAborted()
        const outcome = await tab.show(load, plan)
        cancelled.signal.removeEventListener('abort', drop)
        end(load, outcome)
        browser.idleTabs.push(tab)
      } catch (error) {
        await tab.close()
        throw error
      }
    }
    // Tabs that share a process die together, so a page gets a second try, in a new tab.
    const retry = (error: unknown) => {
      if (error instanceof BrowserUnavailable) throw error
      for (const tab of browser.idleTabs.splice(0)) tab.close()
      return attempt()
    }
    const work = browser.shared.tabs
      .run(() => attempt().catch(retry), cancelled.signal)
      .catch((error) => end(load, failure(error)))
    await Promise.race([work, done])
  }
}

function end(load: PageLoadHandle, outcome: RenderOutcome): void {
  // A lone surrogate is not UTF-8.
  load.end(
    JSON.stringify(outcome, (_, value) =>
      typeof value === 'string' ? Buffer.from(value).toString() : value,
    ),
  )
}

function failure(error: unknown): RenderOutcome {
  if (error instanceof BrowserUnavailable) return error.outcome
  return {
    kind: 'failed',
    cause: `the browser failed twice (${errorSummary(error)}). It may be short of memory.`,
  }
}
