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
}

/** The DevTools protocol's `Fetch.requestPaused`. */
interface PausedRequest {
  requestId: string
  frameId: string
  resourceType: string
  request: {
    url: string
    urlFragment?: string
    method: string
    headers: Record<string, string>
    postDataEntries?: { bytes?: string }[]
  }
}

const ASSETS = ['Script', 'Stylesheet']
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
  { request, resourceType, frameId }: PausedRequest,
  route: Route,
): Promise<TabResponse | null> {
  const { url, urlFragment = '', method, headers, postDataEntries } = request
  const isDocument = resourceType === 'Document'
  const isAsset = ASSETS.includes(resourceType)
  if (resourceType === 'Image') return PIXEL
  if (isDocument) {
    // A frame's content is never extracted, and a form is not the page's to submit.
    if (frameId !== route.frameId || method !== 'GET') return null
    route.document ??= url
    if (url !== route.document) route.navigatedTo ??= url + urlFragment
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
