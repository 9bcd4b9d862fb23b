// A tab with no network of its own, which shows one page after another.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Browser, BrowserContext, CDPSession, Page } from 'playwright-core'
import { forget, glance, prepare, snapshot } from './in-page.js'
import { answer, type Route } from './requests.js'
import type { Ending, Plan, VisitHandle } from './visit.js'

const BETWEEN_GLANCES = 50

/** For the steps that take no time unless the browser has hung. */
const STEP_TIMEOUT = 30_000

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
    devtools.on('Fetch.requestPaused', (paused) => answer(devtools, paused, this.route))
  }

  static open(browser: Browser): Promise<Tab> {
    return promptly(async () => {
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
  async show(visit: VisitHandle, plan: Plan): Promise<Ending> {
    await this.cleared
    const { frameTree } = await promptly(() => this.devtools.send('Page.getFrameTree'))
    const route: Route = { visit, frameId: frameTree.frame.id }
    this.route = route
    visit.begin()
    try {
      return await this.watch(route, plan)
    } finally {
      this.route = undefined
      // At once, since a page left in a spare tab would go on running. A failure is the next page's to meet.
      this.cleared = promptly(() => this.clear(new URL(plan.url).origin))
      this.cleared.catch(() => {})
    }
  }

  async close(): Promise<void> {
    // Chromium forgets a request to close that meets a navigation.
    const again = setInterval(() => this.devtools.send('Page.close').catch(() => {}), 100)
    await promptly(() => this.context.close()).catch(() => {})
    clearInterval(again)
  }

  private async watch(route: Route, { url, maxBytes, options }: Plan): Promise<Ending> {
    await this.page.goto(url, { waitUntil: 'commit', timeout: 0 })
    for (; !route.leftFor; await sleep(BETWEEN_GLANCES)) {
      const seen = await this.evaluate(glance, options.waitFor)
      if (seen === 'badSelector') return { kind: seen }
      if (seen === undefined || !route.visit.hasSeenEnough(JSON.stringify(seen))) continue
      const page = await this.evaluate(snapshot, maxBytes)
      if (page && !route.leftFor) return { kind: 'page', ...page }
    }
    const cookies = await this.context.cookies(route.leftFor)
    const lines = cookies.map(({ name, value, path }) => `${name}=${value}; Path=${path}`)
    return { kind: 'redirect', url: route.leftFor, cookies: lines }
  }

  /** Gives nothing if the page reloaded meanwhile. */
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
    await this.page.evaluate(forget)
    await this.page.goto('about:blank')
    await Promise.all([
      this.context.clearCookies(),
      this.devtools.send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' }),
    ])
  }
}

async function promptly<T>(step: () => Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined
  const hang = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('it stopped answering')), STEP_TIMEOUT)
  })
  return Promise.race([step(), hang]).finally(() => clearTimeout(timer))
}
