// Shorthands for tests of crawls.
import { crawl } from 'cyte'

/** A crawl with no pauses and no requests for sitemaps. */
export const quickCrawl = (url, options) => crawl(url, { delay: 0, sitemap: false, ...options })

const pathOf = (url) => url.replace(/^https?:\/\/[^/]+/, '')

/** The paths of the pages that succeeded, in the order reported. */
export const saved = ({ pages }) => pages.filter(({ success }) => success).map(({ url }) => pathOf(url))

/** The code of each page that failed, by its path. */
export const failures = ({ pages }) =>
  Object.fromEntries(pages.filter(({ success }) => !success).map(({ url, code }) => [pathOf(url), code]))

/** The time from the first request to the last, which a busy machine cannot shorten by much. */
export const span = (requests) => requests.at(-1).at - requests[0].at
