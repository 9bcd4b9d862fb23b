// Handles a tab's intercepted requests: fetches them through Rust, stubs them or blocks them.
import { STATUS_CODES } from 'node:http'
import type { CDPSession } from 'playwright-core'
import type { PageLoadHandle, TabResponse } from './page-load.js'

/** Where a tab's requests go while it shows a page. */
export interface Route {
  load: PageLoadHandle
  frameId: string
  /** The page's address as the browser spells it, once it has asked for it. */
  document?: string
  /** The document that a script navigated to, which Rust then treats as a redirect. */
  navigatedTo?: string
  /** Once the user's steps have begun, the tab loads the documents that they lead to. */
  isActing?: boolean
  /** Set by a click or a key of the user's, for one form. */
  mayPost?: boolean
  /** Set for a screenshot. */
  loadsImages: boolean
  /** The origins of the documents that the tab has loaded. */
  origins: Set<string>
}

/** The DevTools protocol's `Fetch.requestPaused`. */
interface PausedRequest {
  requestId: string
  frameId: string
  resourceType: string
  redirectedRequestId?: string
  request: {
    url: string
    urlFragment?: string
    method: string
    headers: Record<string, string>
    postDataEntries?: { bytes?: string }[]
  }
}

const ASSETS = ['Script', 'Stylesheet']
const VISUALS = ['Image', 'Font']
/** "Other" takes in the scripts of workers. */
const DATA = ['XHR', 'Fetch', 'Preflight', 'Other']

/** The stub for every image, since a page may remove or replace an image that fails. */
const PIXEL: TabResponse = {
  status: 200,
  headers: [
    ['content-type', 'image/svg+xml'],
    ['access-control-allow-origin', '*'],
  ],
  body: Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'),
}

export async function handleRequest(
  devtools: CDPSession,
  paused: PausedRequest,
  route: Route | undefined,
): Promise<void> {
  const { requestId } = paused
  // An aborted navigation leaves the document as it is, where a failed one shows an error page.
  const refuse = () => devtools.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' })
  const fulfil = ({ status, headers, body }: TabResponse) =>
    devtools.send('Fetch.fulfillRequest', {
      requestId,
      responseCode: status,
      responsePhrase: STATUS_CODES[status] ?? 'Unknown',
      responseHeaders: headers.map(([name, value]) => ({ name, value })),
      body: body.toString('base64'),
    })
  const response = route && (await respond(paused, route))
  // Either fails once the page has gone.
  await (response ? fulfil(response).catch(refuse) : refuse()).catch(() => {})
}

async function respond(
  { request, resourceType, frameId, redirectedRequestId }: PausedRequest,
  route: Route,
): Promise<TabResponse | null> {
  const { url, urlFragment = '', method, headers, postDataEntries } = request
  const isDocument = resourceType === 'Document'
  const isAsset = ASSETS.includes(resourceType) || (route.loadsImages && VISUALS.includes(resourceType))
  if (resourceType === 'Image' && !isAsset) return PIXEL
  if (isDocument) {
    // A frame's content is never extracted.
    if (frameId !== route.frameId) return null
    // A form is the user's to submit, and not the page's.
    if (method !== 'GET' && !route.mayPost && !redirectedRequestId) return null
    route.mayPost = false
    route.document ??= url
    route.origins.add(new URL(url).origin)
    if (url !== route.document && !route.isActing) route.navigatedTo ??= url + urlFragment
  } else if (!isAsset && (!DATA.includes(resourceType) || isNonContent(request))) return null
  if (route.navigatedTo) return null
  const parts = postDataEntries?.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'))
  const body = parts && Buffer.concat(parts)
  return route.load.fetch({ url, method, headers: Object.entries(headers), body, isDocument, isAsset })
}

/** Detects icons, prefetches and event streams, which have the same resource types as data requests. */
function isNonContent({ headers }: PausedRequest['request']): boolean {
  return /^(image\/|text\/event-stream)/.test(headers.Accept ?? '') || 'Sec-Purpose' in headers
}
