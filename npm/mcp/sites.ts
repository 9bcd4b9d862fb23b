// The tools that store a site, list what is stored, and remove it.
import type { JsonSchemaType } from '@modelcontextprotocol/server'
import { CyteError } from '../lib/index.js'
import { forModel } from './advice.js'
import type { Crawl } from './crawls.js'
import {
  beganAt,
  checkWebAddress,
  describeTime,
  forgetSite,
  isWeb,
  isWithinSite,
  type StoredSite,
  storedSites,
} from './library.js'
import {
  type Call,
  inTime,
  maxTokens,
  offset,
  type Tool,
  text,
  truncate,
  truncateUrl,
  withinBudget,
} from './tool.js'

const DEFAULT_MAX_PAGES = 1000
const MAX_EXAMPLE_TOKENS = 1500

interface CrawlInput {
  url: string
  maxPages?: number
  depth?: number
  scope?: 'path' | 'host' | 'domain'
  include?: string | string[]
  exclude?: string | string[]
  documents?: boolean
}

function globs(description: string): JsonSchemaType {
  const glob: JsonSchemaType = { type: 'string', minLength: 1, maxLength: 2000 }
  return { anyOf: [{ type: 'array', items: glob, maxItems: 100 }, glob], description }
}

export const crawlTool: Tool<CrawlInput> = {
  name: 'crawl',
  title: 'Store a web site for search',
  description:
    'Download a web site, such as the documentation of a library, and store it for the `search` tool. ' +
    'It returns a summary, not the pages: call `search` next. It obeys robots.txt, and keeps to the ' +
    "start's version and language. A large site carries on in the background, and can be searched meanwhile. " +
    'A second call carries on where one was stopped, and fetches again only what has changed. ' +
    'For a single page, use `extract`.',
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  required: 'url',
  parameters: {
    url: text('Where to start, such as https://example.com/docs/. Only pages beneath it are fetched.'),
    maxPages: {
      type: 'integer',
      minimum: 1,
      maximum: 100_000,
      default: DEFAULT_MAX_PAGES,
      description: 'Stop after this many pages.',
    },
    depth: {
      type: 'integer',
      minimum: 0,
      description: 'How many links away from the start to go. No limit by default.',
    },
    scope: {
      type: 'string',
      enum: ['path', 'host', 'domain'],
      default: 'path',
      description: "Follow links beneath the start's path, anywhere on its host, or to its subdomains too.",
    },
    include: globs('Fetch only the addresses that match one of these globs, such as /docs/api/**.'),
    exclude: globs('Never fetch the addresses that match one of these globs, such as /blog/**.'),
    documents: { type: 'boolean', description: 'Also read linked PDF, office, notebook and OpenAPI files.' },
  },
  async answer({ url, maxPages = DEFAULT_MAX_PAGES, ...bounds }, call) {
    // At once, and not when its turn comes.
    checkWebAddress(url)
    const { crawl, isNew } = call.crawls.start(url, {
      ...call.requests,
      ...bounds,
      maxPages,
      output: call.sites,
    })
    if (isNew) crawl.ended.then(() => crawl.summary && call.indexer.catchUp())
    const report = () =>
      call.progress(`Page ${crawl.tally.stored + crawl.tally.failed}: ${crawl.tally.latest}`)
    crawl.watchers.add(report)
    await inTime(crawl.ended, call)
    crawl.watchers.delete(report)
    // A call that only joined the crawl has no say over it.
    if (call.signal.aborted && isNew) await crawl.stop()
    return crawl.isUnderWay ? describeUnderWay(crawl) : describeEnded(crawl, call)
  },
}

function describeUnderWay({ url, state, tally }: Crawl): string {
  const next = 'Call sites to see how far it is, or crawl again with the same arguments to wait for it.'
  if (state === 'waiting')
    return `The crawl of ${truncateUrl(url)} starts in the background when the one before it ends. ${next}`
  const stored = `Still crawling ${truncateUrl(url)} in the background, with ${tally.stored} pages stored so far.`
  return `${stored} You can call search already. ${next}`
}

async function describeEnded(crawl: Crawl, { sites }: Call): Promise<string> {
  const { url, summary, tally } = crawl
  if (crawl.state === 'stopped' || !summary || failureOf(crawl))
    throw failureOf(crawl) ?? new CyteError('ABORTED', 'The crawl was stopped by another call.')
  const skipped = Object.entries(summary.skipped).map(([reason, count]) => `${count} (${reason})`)
  const some = (lines: string[]) => withinBudget(lines, MAX_EXAMPLE_TOKENS).join('\n')
  const own = (await storedSites(sites)).filter((site) => beganAt(site, url))
  const site = own.length === 1 ? `, with site "${truncateUrl(own[0]?.prefix ?? '')}"` : ''
  const failures = tally.failures.map((failure) => `- ${truncate(forModel(failure), 400)}`)
  return [
    `Stored ${summary.pagesSucceeded} pages of ${truncateUrl(summary.scope ?? url)}. Call search next${site}.`,
    summary.truncated && 'The site has more pages. Call again with a higher maxPages to add them.',
    skipped.length > 0 && `Addresses skipped: ${skipped.join(', ')}.`,
    some(summary.notes.map((note) => truncate(forModel(note), 400))),
    `The first pages:\n${some(tally.pages.map((page) => `- ${page}`))}`,
    failures.length > 0 && `Pages that failed: ${summary.pagesFailed}\n${some(failures)}`,
  ]
    .filter(Boolean)
    .join('\n\n')
}

function failureOf({ error, summary }: Crawl): Error | undefined {
  if (error) return error as Error
  return summary?.error ? new CyteError(summary.error.code, truncate(summary.error.message, 1200)) : undefined
}

export const sitesTool: Tool<{ maxTokens?: number; offset?: number }> = {
  name: 'sites',
  title: 'List the stored sites',
  description:
    'List the sites that `crawl` has stored, with their page counts and dates, and any crawl that is ' +
    'under way. Call it before crawling: the site may be stored already.',
  annotations: { readOnlyHint: true, openWorldHint: false },
  parameters: { maxTokens, offset },
  async answer({ maxTokens, offset = 0 }, { sites, crawls }) {
    const stored = await storedSites(sites)
    const lines = [...crawls.all.flatMap(describeCrawl), ...stored.map(describeSite)].slice(offset)
    if (lines.length === 0) return offset > 0 ? 'No more sites.' : 'No site is stored yet. Call crawl first.'
    const shown = withinBudget(lines, maxTokens)
    const onwards = `\n\n[More sites are stored. Call again with offset ${offset + shown.length}.]`
    return shown.join('\n') + (shown.length < lines.length ? onwards : '')
  },
}

function describeSite({ prefix, start, pages, oldest, newest }: StoredSite): string {
  const from = start && start !== prefix ? `, crawled from ${truncateUrl(start)}` : ''
  const last = newest ? `, last downloaded ${describeTime(newest)}` : ''
  const first =
    oldest && oldest.slice(0, 10) !== newest?.slice(0, 10) ? `, the oldest ${oldest.slice(0, 10)}` : ''
  return `- ${truncateUrl(prefix)} (${pages} ${pages === 1 ? 'page' : 'pages'}${from}${last}${first})`
}

/** Only what the stored pages do not show: that a crawl is under way, failed or was cut short. */
function describeCrawl(crawl: Crawl): string[] {
  const { url, state, tally, summary } = crawl
  const failure = failureOf(crawl)
  const status = {
    waiting: 'is waiting for its turn',
    running: `is under way: ${tally.stored} pages stored so far, ${tally.failed} failed`,
    stopped: 'was stopped. Call crawl to resume it',
    ended: failure
      ? `failed: ${truncate(forModel(failure.message), 400)}`
      : summary?.truncated && 'stopped at its limit. Call crawl with a higher maxPages for more',
  }[state]
  return status ? [`- The crawl of ${truncateUrl(url)} ${status}`] : []
}

export const forgetTool: Tool<{ site: string }> = {
  name: 'forget',
  title: 'Remove a stored site',
  description: "Stop a site's crawl, and remove its stored pages. The site itself is not touched.",
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  required: 'site',
  parameters: { site: text('An address from `sites`, or a host. Every page beneath it is removed.') },
  async answer({ site }, { sites, crawls, indexer }) {
    checkWebAddress(site)
    const starts = (await storedSites(sites)).filter(
      ({ prefix }) => isWeb(prefix) && isWithinSite(prefix, site),
    )
    const isOfSite = ({ url }: Crawl) =>
      isWithinSite(url, site) || starts.some((stored) => beganAt(stored, url))
    const stopped = await crawls.drop(isOfSite)
    await indexer.stop()
    const removed = await crawls.exclusively(() => forgetSite(sites, site))
    if (removed === 0 && stopped === 0)
      throw new CyteError('NOT_FOUND', `${truncateUrl(site)} is not stored. Call sites to see what is.`)
    indexer.catchUp()
    const pages = `${removed} ${removed === 1 ? 'page' : 'pages'}`
    return `Removed ${pages} of ${truncateUrl(site)}${stopped > 0 ? ', and stopped its crawl' : ''}.`
  },
}
