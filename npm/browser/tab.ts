// A tab with no network of its own, which shows one page after another.
import type { Browser, BrowserContext, CDPSession, Disposable, Page } from 'playwright-core'
import { clearTabState, prepare, restoreLocalStorage } from './in-page.js'
import type { PageLoadHandle, RenderOutcome, RenderPlan } from './page-load.js'
import { handleRequest, type Route } from './requests.js'
import { Visit } from './visit.js'

/** Tall, so that content which loads as it comes into view does load. */
const VIEWPORT = { width: 1280, height: 2400 }

/** The timeout for steps that are instant unless the browser has hung. */
const STEP_TIMEOUT_MS = 30_000

export class Tab {
  private route?: Route
  private cleared?: Promise<void>
  private hasCrashed = false
  private storageScript?: Disposable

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
        viewport: VIEWPORT,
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
    const route: Route = {
      load,
      frameId: frameTree.frame.id,
      loadsImages: plan.screenshot !== null,
      origins: new Set([new URL(plan.url).origin]),
    }
    this.route = route
    load.begin()
    try {
      await withTimeout(() => this.restoreStorage(plan))
      return await new Visit(this.page, route, plan, () => this.hasCrashed).run()
    } finally {
      this.route = undefined
      // Clear now, or the page would keep running in the idle tab. The next `show` throws any failure.
      this.cleared = withTimeout(() => this.clear(route))
      this.cleared.catch(() => {})
    }
  }

  async close(): Promise<void> {
    // Chromium drops a close request that races a navigation, so repeat it.
    const again = setInterval(() => this.devtools.send('Page.close').catch(() => {}), 100)
    await withTimeout(() => this.context.close()).catch(() => {})
    clearInterval(again)
  }

  private async restoreStorage({ url, storage }: RenderPlan): Promise<void> {
    if (!storage) return
    // One at a time, since a cookie that the browser refuses would take the others with it.
    await Promise.allSettled(storage.cookies.map((cookie) => this.context.addCookies([cookie])))
    const saved = { origin: new URL(url).origin, items: storage.localStorage }
    this.storageScript = await this.page.addInitScript(restoreLocalStorage, saved)
  }

  /** What one page stored must not change the next, or the output would depend on their order. */
  private async clear({ origins, loadsImages }: Route): Promise<void> {
    await this.page.evaluate(clearTabState)
    await this.page.goto('about:blank')
    await Promise.all([
      this.context.clearCookies(),
      ...[...origins].map((origin) =>
        this.devtools.send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' }),
      ),
      this.storageScript?.dispose(),
      loadsImages && this.page.setViewportSize(VIEWPORT),
    ])
    this.storageScript = undefined
  }
}

async function withTimeout<T>(step: () => Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined
  const hang = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('it stopped answering')), STEP_TIMEOUT_MS)
  })
  return Promise.race([step(), hang]).finally(() => clearTimeout(timer))
}
