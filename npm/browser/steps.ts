// The user's clicks, keys and scrolls. After each, the page settles as it did when it loaded.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Locator } from 'playwright-core'
import { isSecretField, probe, scrollOneScreen, scrollToEnd, shownSize } from './in-page.js'
import type { Action, Shortfall, Step, StepProblem } from './page-load.js'
import type { Visit } from './visit.js'

/** How long a settled page has to show the element that a step needs. */
const TARGET_WAIT_MS = 5000
/** How long an element has to become one that a person could click or fill. */
const ACTIONABLE_WAIT_MS = 2000
const POLL_MS = 50
const MAX_CLICKED_MATCHES = 200
const SCROLL_WORDS = ['up', 'down', 'end']

export class StepFailure extends Error {
  constructor(readonly problem: StepProblem) {
    super(problem)
  }
}

export class StepRunner {
  /** The step under way. */
  index = 0
  shortfall?: Shortfall

  constructor(private readonly visit: Visit) {}

  async run(): Promise<void> {
    const { steps, requiresTargets } = this.visit.plan
    // Among many pages, most have no login form or banner, so the first element decides for all actions.
    const gate = steps.find((step) => 'action' in step && !('wait' in step.action) && selectorOf(step))
    let skipsActions = false
    for (const [index, step] of steps.entries()) {
      this.index = index
      const selector = selectorOf(step)
      if (selector && (await this.visit.evaluate(probe, selector)) === 'badSelector')
        throw new StepFailure('badSelector')
      if (skipsActions && 'action' in step) continue
      const isOptional = !requiresTargets && (step === gate || 'click' in step)
      if (selector && isOptional && !(await this.isShown(selector))) skipsActions ||= step === gate
      else await this.take(step)
    }
  }

  private async take(step: Step): Promise<void> {
    if ('loadMore' in step) return this.loadMore(step.loadMore)
    if ('scroll' in step) return this.scrollUntilStill()
    if (this.visit.route.load.timeLeft() === 0) throw new StepFailure('timeout')
    await this.act('click' in step ? { click: step.click, all: false } : step.action)
    await this.settle()
  }

  private async act(action: Action): Promise<void> {
    if ('click' in action)
      return action.all ? this.clickAll(action.click) : this.click(await this.find(action.click))
    if ('fill' in action) return this.fill(await this.find(action.fill), action)
    if ('press' in action) return this.press(action.press)
    if ('wait' in action) return this.wait(action.wait)
    if (action.scroll === 'end') return this.scrollUntilStill()
    if (SCROLL_WORDS.includes(action.scroll))
      return this.visit.evaluate(scrollOneScreen, action.scroll === 'up' ? -1 : 1)
    const target = await this.find(action.scroll)
    await target.evaluate((element) => {
      element.scrollIntoView({ block: 'end', behavior: 'instant' })
      element.scrollBy({ top: element.clientHeight, behavior: 'instant' })
    })
  }

  private async click(target: Locator): Promise<void> {
    const trial = target.click({ trial: true, timeout: ACTIONABLE_WAIT_MS })
    const isReachable = await trial.then(() => true).catch(() => false)
    this.visit.route.mayPost = true
    // A banner may cover the element, and would take a click of the mouse.
    const clicking = isReachable
      ? target.click({ force: true, noWaitAfter: true, timeout: TARGET_WAIT_MS })
      : target.dispatchEvent('click', {}, { timeout: TARGET_WAIT_MS })
    await this.orFail(clicking, 'noMatch')
  }

  /** In one go, since a click may change what the selector matches. */
  private async clickAll(selector: string): Promise<void> {
    await this.find(selector)
    const clicking = this.matches(selector).evaluateAll((elements, limit) => {
      for (const element of elements.slice(0, limit))
        element.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true }))
    }, MAX_CLICKED_MATCHES)
    await this.visit.unlessReloaded(clicking)
  }

  private async clickIfEnabled(selector: string): Promise<boolean> {
    const target = this.matches(selector).first()
    if (!(await this.isShown(selector))) return false
    if (!(await target.isEnabled({ timeout: ACTIONABLE_WAIT_MS }).catch(() => false))) return false
    await this.click(target)
    return true
  }

  private async fill(target: Locator, { value, secret }: { value: string; secret: boolean }): Promise<void> {
    const { page, route } = this.visit
    const options = { timeout: TARGET_WAIT_MS }
    // A handle stays with its document, where a locator would follow the page to another origin.
    const field = await this.orFail(target.elementHandle(options), 'noMatch')
    if (!field || !route.load.mayTypeAt(page.url())) throw new StepFailure(field ? 'otherOrigin' : 'noMatch')
    if (secret || (await field.evaluate(isSecretField))) route.load.keepSecret(value)
    const isList = await field.evaluate((element) => element.localName === 'select')
    await this.orFail<unknown>(
      isList ? field.selectOption(value, options) : field.fill(value, options),
      'noField',
    )
  }

  private async press(key: string): Promise<void> {
    this.visit.route.mayPost = true
    await this.orFail(this.visit.page.keyboard.press(key), 'badKey')
  }

  private async wait(given: number | string): Promise<void> {
    const left = this.visit.route.load.timeLeft()
    if (typeof given === 'string') await this.find(given, left, 'timeout')
    else if (given > left) throw new StepFailure('timeout')
    else await sleep(given)
  }

  /** A short list has no button, so that is no error. */
  private async loadMore(selector: string): Promise<void> {
    if (await this.isShown(selector)) await this.grow(() => this.clickIfEnabled(selector))
    else if (this.visit.plan.requiresTargets) this.shortfall = 'noButton'
  }

  private scrollUntilStill(): Promise<void> {
    return this.grow(() => this.visit.evaluate(scrollToEnd, null).then(() => true))
  }

  /** Repeats `extend` until it cannot be done or adds nothing, or a limit is reached. */
  private async grow(extend: () => Promise<boolean>): Promise<void> {
    const { route, plan } = this.visit
    const measure = async (length: unknown) =>
      Number(length) + ((await this.visit.evaluate(shownSize, null)) ?? 0)
    let size = await measure(await this.visit.settle())
    for (let round = 0; round < plan.maxRounds && route.load.timeLeft() > 0; round++) {
      const [before, outages] = [size, route.load.outages()]
      if (!(await extend())) return
      size = await measure(await this.settle())
      // A list that an outage has cut short must not pass for the whole.
      if (size <= before && route.load.outages() > outages) throw new StepFailure('failedRequest')
      if (size <= before && route.load.timeLeft() > 0) return
    }
    this.shortfall = route.load.timeLeft() > 0 ? 'rounds' : 'time'
  }

  private async settle(): Promise<unknown> {
    this.visit.route.load.disturb()
    const length = await this.visit.settle()
    this.visit.route.mayPost = false
    return length
  }

  private async find(
    selector: string,
    waitMs = TARGET_WAIT_MS,
    problem: StepProblem = 'noMatch',
  ): Promise<Locator> {
    const deadline = performance.now() + Math.min(waitMs, this.visit.route.load.timeLeft())
    while (!(await this.isShown(selector))) {
      if (performance.now() >= deadline) throw new StepFailure(problem)
      await sleep(POLL_MS)
    }
    return this.matches(selector).first()
  }

  private async isShown(selector: string): Promise<boolean> {
    return Boolean(await this.visit.unlessReloaded(this.matches(selector).count()))
  }

  private matches(selector: string): Locator {
    return this.visit.page.locator(`css=${selector}`).filter({ visible: true })
  }

  /** Playwright's own message would quote the value that was typed. */
  private async orFail<Result>(work: Promise<Result>, problem: StepProblem): Promise<Result | undefined> {
    return this.visit.unlessReloaded(work).catch(() => {
      throw this.visit.isAlive() ? new StepFailure(problem) : new Error('its tab closed')
    })
  }
}

function selectorOf(step: Step): string | undefined {
  const given = 'action' in step ? step.action : step
  if ('click' in given) return given.click
  if ('fill' in given) return given.fill
  if ('loadMore' in given) return given.loadMore
  const target = 'wait' in given ? given.wait : 'scroll' in given && given.scroll
  return typeof target === 'string' && !('scroll' in given && SCROLL_WORDS.includes(target))
    ? target
    : undefined
}
