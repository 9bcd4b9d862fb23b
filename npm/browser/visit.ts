// One page in a tab: it loads, settles, takes the user's steps, and is captured.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Page } from 'playwright-core'
import { loadImages, probe, snapshot } from './in-page.js'
import { errorSummary } from './launch.js'
import type { RenderOutcome, RenderPlan, Screenshot, Shortfall } from './page-load.js'
import type { Route } from './requests.js'
import { StepFailure, StepRunner } from './steps.js'

const PROBE_INTERVAL_MS = 50

/** Chromium cannot paint a taller picture in one piece. */
const MAX_SCREENSHOT_HEIGHT = 16_384

export class Visit {
  constructor(
    readonly page: Page,
    readonly route: Route,
    readonly plan: RenderPlan,
    private readonly hasCrashed: () => boolean,
  ) {}

  /** Throws if the tab or the browser dies before any step was taken. */
  async run(): Promise<RenderOutcome> {
    const { page, route, plan } = this
    await page.goto(plan.url, { waitUntil: 'commit', timeout: 0 })
    if (plan.steps.length === 0) return this.capture()
    await this.settle()
    if (route.navigatedTo) return this.redirect()
    route.isActing = true
    route.load.restartClock()
    const steps = new StepRunner(this)
    try {
      await steps.run()
      route.load.restartClock()
      return await this.capture(steps.shortfall)
    } catch (error) {
      if (error instanceof StepFailure)
        return { kind: 'stepFailed', step: steps.index, problem: error.problem }
      // A second try could post a form twice.
      return { kind: 'failed', cause: `the browser failed during the steps (${errorSummary(error)}).` }
    }
  }

  /** Waits until the page has settled, or left. Gives the length of its text. */
  async settle(waitFor: string | null = null): Promise<number | 'badSelector'> {
    for (; !this.route.navigatedTo; await sleep(PROBE_INTERVAL_MS)) {
      const sample = await this.evaluate(probe, waitFor)
      if (sample === 'badSelector') return sample
      if (sample && this.route.load.isReady(JSON.stringify(sample))) return sample.length
    }
    return 0
  }

  /** Returns undefined if the page reloaded meanwhile. */
  async evaluate<Given, Result>(script: (given: Given) => Result, given: Given) {
    return this.unlessReloaded(
      this.page.evaluate<Result, unknown>(script as (given: unknown) => Result, given),
    )
  }

  async unlessReloaded<Result>(work: Promise<Result>): Promise<Result | undefined> {
    try {
      return await work
    } catch (error) {
      if (!this.isAlive() || !/context was destroyed|navigat/i.test(String(error))) throw error
    }
  }

  isAlive(): boolean {
    return !this.hasCrashed() && !this.page.isClosed()
  }

  private async capture(shortfall?: Shortfall): Promise<RenderOutcome> {
    const { route, plan } = this
    while (!route.navigatedTo) {
      if ((await this.settle(plan.waitFor)) === 'badSelector') return { kind: 'badSelector' }
      if (route.navigatedTo) break
      const screenshot = plan.screenshot ? await this.takeScreenshot(plan.screenshot) : undefined
      const document = await this.evaluate(snapshot, plan.maxBytes)
      if (document && !route.navigatedTo) return { kind: 'page', ...document, screenshot, shortfall }
    }
    return this.redirect()
  }

  /** A PNG, in Base64. */
  private async takeScreenshot({ width, height, fullPage }: Screenshot): Promise<string> {
    const { page, route, plan } = this
    await page.setViewportSize({ width, height })
    if (fullPage) await this.evaluate(loadImages, null)
    route.load.disturb()
    await this.settle(plan.waitFor)
    route.load.restartClock()
    const clip = { x: 0, y: 0, width, height: fullPage ? MAX_SCREENSHOT_HEIGHT : height }
    return (await page.screenshot({ fullPage, clip, timeout: 0 })).toString('base64')
  }

  private async redirect(): Promise<RenderOutcome> {
    const url = this.route.navigatedTo ?? this.plan.url
    const isSaved = ({ name, value }: { name: string; value: string }) =>
      this.plan.storage?.cookies.some((saved) => saved.name === name && saved.value === value)
    const cookies = (await this.page.context().cookies(url)).filter((cookie) => !isSaved(cookie))
    return {
      kind: 'redirect',
      url,
      cookies: cookies.map(({ name, value, path }) => `${name}=${value}; Path=${path}`),
    }
  }
}
