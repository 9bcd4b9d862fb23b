// A tab with no network of its own, which shows one page after another.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Browser, BrowserContext, CDPSession, Page } from 'playwright-core'
import { clearTabState, prepare, probe, snapshot } from './in-page.js'
import type { PageLoadHandle, RenderOutcome, RenderPlan } from './page-load.js'
import { handleRequest, type Route } from './requests.js'

const PROBE_INTERVAL_MS = 50

/** The timeout for steps that are instant unless the browser has hung. */
const STEP_TIMEOUT_MS = 30_000

export class Tab {
  private route?: Route
  private cleared?: Promise<void>
  private hasCrashed = false

  private constructor(
    private readonly context: BrowserContext,
    private readonly page: Page,
    private readonly devtools: CDPSession,
  ) {
    page.on('crash', () => {
      this.hasCrashed = true
    })
    context.on('page', (popup) => popup.close().catch(() => {}))
    devtools.on('Fetch.requestPaused', (paused) => handleRequest(devtools, paused, this.route))
  }

  static open(browser: Browser): Promise<Tab> {
    return withTimeout(async () => {
      const context = await browser.newContext({
        // Whatever interception cannot see, such as a WebSocket or a preconnect, ends here.
        proxy: { server: 'http://nowhere.invalid' },
        serviceWorkers: 'block',
        acceptDownloads: false,
        // Tall, so that content which loads as it comes into view does load.
        viewport: { width: 1280, height: 2400 },
        reducedMotion: 'reduce',
      })
      await context.addInitScript(prepare)
      const page = await context.newPage()
      // Playwright's own routes would skip redirects, and waive the rules on other origins.
      const tab = new Tab(context, page, await context.newCDPSession(page))
      await tab.devtools.send('Fetch.enable')
      return tab
    })
  }

  /** Throws if the tab or the browser dies. */
  async show(load: PageLoadHandle, plan: RenderPlan): Promise<RenderOutcome> {
    await this.cleared
    const { frameTree } = await withTimeout(() => this.devtools.send('Page.getFrameTree'))
    const route: Route = { load, frameId: frameTree.frame.id }
    this.route = route
    load.begin()
    try {
      return await this.waitUntilSettled(route, plan)
    } finally {
      this.route = undefined
      // Clear now, or the page would keep running in the idle tab. The next `show` throws any failure.
      this.cleared = withTimeout(() => this.clear(new URL(plan.url).origin))
      this.cleared.catch(() => {})
    }
  }

  async close(): Promise<void> {
    // Chromium drops a close request that races a navigation, so repeat it.
    const again = setInterval(() => this.devtools.send('Page.close').catch(() => {}), 100)
    await withTimeout(() => this.context.close()).catch(() => {})
    clearInterval(again)
  }

  private async waitUntilSettled(
    route: Route,
    { url, maxBytes, options }: RenderPlan,
  ): Promise<RenderOutcome> {
    await this.page.goto(url, { waitUntil: 'commit', timeout: 0 })
    for (; !route.navigatedTo; await sleep(PROBE_INTERVAL_MS)) {
      const sample = await this.evaluate(probe, options.waitFor)
      if (sample === 'badSelector') return { kind: sample }
      if (sample === undefined || !route.load.isReady(JSON.stringify(sample))) continue
      const page = await this.evaluate(snapshot, maxBytes)
      if (page && !route.navigatedTo) return { kind: 'page', ...page }
    }
    const cookies = await this.context.cookies(route.navigatedTo)
    const lines = cookies.map(({ name, value, path }) => `${name}=${value}; Path=${path}`)
    return { kind: 'redirect', url: route.navigatedTo, cookies: lines }
  }

  /** Returns undefined if the page reloaded meanwhile. */
  private async evaluate<Given, Result>(script: (given: Given) => Result, given: Given) {
    try {
      return await this.page.evaluate<Result, unknown>(script as (given: unknown) => Result, given)
    } catch (error) {
      if (this.hasCrashed || this.page.isClosed() || !/context was destroyed|navigat/i.test(String(error)))
        throw error
    }
  }

  /** What one page stored must not change the next, or the output would depend on their order. */
  private async clear(origin: string): Promise<void> {
    await this.page.evaluate(clearTabState)
    await this.page.goto('about:blank')
    await Promise.all([
      this.context.clearCookies(),
      this.devtools.send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' }),
    ])
  }
}

async function withTimeout<T>(step: () => Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined
  const hang = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('it stopped answering')), STEP_TIMEOUT_MS)
  })
  return Promise.race([step(), hang]).finally(() => clearTimeout(timer))
}
