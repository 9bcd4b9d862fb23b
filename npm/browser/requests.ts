// Answers each request of a tab: from Rust, with a stand-in, or not at all.
import { STATUS_CODES } from 'node:http'
import type { CDPSession } from 'playwright-core'
import type { TabResponse, VisitHandle } from './visit.js'

/** Where a tab's requests go while it shows a page. */
export interface Route {
  visit: VisitHandle
  frameId: string
  /** The page's address as the browser spells it, once it has asked for it. */
  document?: string
  /** The other document that a script went to, which Rust then treats as any redirect. */
  leftFor?: string
}

/** The DevTools protocol's `Fetch.requestPaused`. */
interface Paused {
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

/** A page whose image fails may remove it, or put another in its place. */
const PIXEL: TabResponse = {
  status: 200,
  headers: [
    ['content-type', 'image/svg+xml'],
    ['access-control-allow-origin', '*'],
  ],
  body: Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'),
}

export async function answer(devtools: CDPSession, paused: Paused, route: Route | undefined): Promise<void> {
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
  { request, resourceType, frameId }: Paused,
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
    if (url !== route.document) route.leftFor ??= url + urlFragment
  } else if (!isAsset && (!DATA.includes(resourceType) || isUnseen(request))) return null
  if (route.leftFor) return null
  const parts = postDataEntries?.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'))
  const body = parts && Buffer.concat(parts)
  return route.visit.fetch({ url, method, headers: Object.entries(headers), body, isDocument, isAsset })
}

/** Icons, prefetches and event streams come under the same types as data. */
function isUnseen({ headers }: Paused['request']): boolean {
  return /^(image\/|text\/event-stream)/.test(headers.Accept ?? '') || 'Sec-Purpose' in headers
}
