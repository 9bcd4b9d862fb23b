// The server's crawls, which outlast the calls that start them. All sites share one folder, and a
// crawl locks it, so one runs at a time.
import { isDeepStrictEqual } from 'node:util'
import type { CrawlOptions, CrawlSummary } from 'cyte'
import { crawlStream, type FetchControl } from '../lib/index.js'
import { Limiter } from '../lib/limiter.js'
import { truncate, truncateUrl } from './tool.js'

/** How many pages, and how many failures, a crawl keeps to show. */
const MAX_EXAMPLES = 10

/** What a crawl has done so far. A resumed one reports every page again. */
class Tally {
  stored = 0
  failed = 0
  latest = ''
  readonly pages: string[] = []
  readonly failures: string[] = []
}

export class Crawl {
  state: 'waiting' | 'running' | 'ended' | 'stopped' = 'waiting'
  tally = new Tally()
  summary?: CrawlSummary
  error?: unknown
  /** Never rejects. */
  readonly ended: Promise<void>
  /** Called after each page. */
  readonly watchers = new Set<() => void>()
  private attempt = new AbortController()

  constructor(
    readonly url: string,
    readonly options: CrawlOptions & FetchControl,
    private readonly folder: Limiter,
  ) {
    this.ended = this.runToEnd()
  }

  get isUnderWay(): boolean {
    return this.state === 'waiting' || this.state === 'running'
  }

  stop(): Promise<void> {
    if (this.isUnderWay) this.state = 'stopped'
    this.attempt.abort()
    return this.ended
  }

  /** Lets go of the folder, and joins the end of the queue for it. The crawl then resumes. */
  giveWay(): void {
    this.attempt.abort()
  }

  private async runToEnd(): Promise<void> {
    while (this.isUnderWay) {
      this.attempt = new AbortController()
      const { signal } = this.attempt
      try {
        await this.folder.run(() => this.run(signal), signal)
      } catch (error) {
        if (!signal.aborted) this.error = error
      }
      if (this.isUnderWay) this.state = signal.aborted ? 'waiting' : 'ended'
    }
  }

  private async run(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return
    const tally = new Tally()
    this.state = 'running'
    this.tally = tally
    for await (const event of crawlStream(this.url, { ...this.options, markdown: false, signal })) {
      if (event.type === 'summary') this.summary = event
      if (event.type !== 'page') continue
      tally.latest = truncateUrl(event.url)
      if (!event.success) {
        if (tally.failed++ < MAX_EXAMPLES) tally.failures.push(event.error)
      } else if (tally.stored++ < MAX_EXAMPLES) tally.pages.push(`${truncate(event.title)}: ${tally.latest}`)
      for (const watcher of this.watchers) watcher()
    }
  }
}

export class Crawls {
  private readonly folder = new Limiter(1)
  /** The last crawl of each address. */
  private readonly byUrl = new Map<string, Crawl>()

  get all(): Crawl[] {
    return [...this.byUrl.values()]
  }

  /** The crawl of the address that is under way with these options, or else a new one in its place. */
  start(url: string, options: CrawlOptions & FetchControl): { crawl: Crawl; isNew: boolean } {
    const known = this.byUrl.get(url)
    if (known?.isUnderWay && isDeepStrictEqual(known.options, options)) return { crawl: known, isNew: false }
    known?.stop()
    const crawl = new Crawl(url, options, this.folder)
    this.byUrl.set(url, crawl)
    return { crawl, isNew: true }
  }

  /** Stops the crawls that match, and keeps no record of them. Gives how many were under way. */
  async drop(matches: (crawl: Crawl) => boolean): Promise<number> {
    const dropped = this.all.filter(matches)
    const underWay = dropped.filter((crawl) => crawl.isUnderWay).length
    for (const { url } of dropped) this.byUrl.delete(url)
    await Promise.all(dropped.map((crawl) => crawl.stop()))
    return underWay
  }

  /** Runs `task` with the folder to itself, ahead of every crawl. */
  exclusively<T>(task: () => Promise<T>): Promise<T> {
    const result = this.folder.run(task)
    for (const crawl of this.all) crawl.giveWay()
    return result
  }
}
