// One job's use of the browser: its tabs, and what happens when one crashes.
import { summary } from './launch.js'
import { SharedBrowser } from './shared.js'
import { Tab } from './tab.js'
import { type Ending, NoBrowser, type Plan, type VisitHandle } from './visit.js'

/** A job that lives on without rendering, as a server does, gives its browser up after this long. */
const IDLE = 30_000

export class Session {
  private readonly browsers = new Map<string | null, { shared: SharedBrowser; spareTabs: Tab[] }>()
  private readonly visits = new Set<Promise<void>>()
  private idle?: NodeJS.Timeout
  private closing?: Promise<unknown>

  render(visit: VisitHandle): void {
    clearTimeout(this.idle)
    const work = this.attend(visit).finally(() => {
      this.visits.delete(work)
      if (this.visits.size === 0) this.idle = setTimeout(() => this.close(), IDLE).unref()
    })
    this.visits.add(work)
  }

  /** Call it when no visit is wanted any more. */
  async close(): Promise<void> {
    const leaving = [...this.browsers.values()].map(async ({ shared, spareTabs }) => {
      await Promise.all(spareTabs.map((tab) => tab.close()))
      await shared.leave()
    })
    this.browsers.clear()
    this.closing = Promise.all([this.closing, ...leaving])
    await this.closing
  }

  async end(): Promise<void> {
    await Promise.all(this.visits)
    clearTimeout(this.idle)
    await this.close()
  }

  private async attend(visit: VisitHandle): Promise<void> {
    const plan: Plan = JSON.parse(visit.plan())
    const given = plan.options.browser
    const browser = this.browsers.get(given) ?? { shared: SharedBrowser.join(given), spareTabs: [] as Tab[] }
    this.browsers.set(given, browser)
    const unwanted = new AbortController()
    const over = visit.over().then(() => unwanted.abort())

    const attempt = async (): Promise<void> => {
      if (unwanted.signal.aborted) return
      const tab = browser.spareTabs.pop() ?? (await Tab.open(await browser.shared.get()))
      const drop = () => tab.close()
      unwanted.signal.addEventListener('abort', drop)
      try {
        unwanted.signal.throwIfAborted()
        const ending = await tab.show(visit, plan)
        unwanted.signal.removeEventListener('abort', drop)
        end(visit, ending)
        browser.spareTabs.push(tab)
      } catch (error) {
        await tab.close()
        throw error
      }
    }
    // Tabs that share a process die together, so a page gets a second try, in a new tab.
    const again = (error: unknown) => {
      if (error instanceof NoBrowser) throw error
      for (const tab of browser.spareTabs.splice(0)) tab.close()
      return attempt()
    }
    const work = browser.shared
      .inTurn(() => attempt().catch(again))
      .catch((error) => end(visit, failure(error)))
    await Promise.race([work, over])
  }
}

function end(visit: VisitHandle, ending: Ending): void {
  // A lone surrogate is not UTF-8.
  visit.end(
    JSON.stringify(ending, (_, value) => (typeof value === 'string' ? Buffer.from(value).toString() : value)),
  )
}

function failure(error: unknown): Ending {
  if (error instanceof NoBrowser) return error.ending
  return { kind: 'failed', cause: `the browser failed twice (${summary(error)}). It may be short of memory.` }
}
