// These functions run inside the page. Each is sent as its source, so it can use nothing from here.
/// <reference lib="dom" />
/// <reference lib="dom.iterable" />

/** The delay of each timer that has yet to fire. */
type WindowWithTimers = { cyteTimers?: Map<unknown, number> }

/** Runs before the page's own scripts. */
export function prepare(): void {
  // These reach the network by ways that neither interception nor a proxy sees.
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport', 'SharedWorker']) {
    Reflect.deleteProperty(window, name)
  }
  window.open = () => null

  const timers = new Map<unknown, number>()
  Object.defineProperty(window, 'cyteTimers', { value: timers })
  const { setTimeout: set, clearTimeout: clear } = window
  let depth = 0
  Object.assign(window, {
    setTimeout(callback: TimerHandler, delay = 0, ...rest: unknown[]) {
      if (typeof callback !== 'function') return set(callback, delay)
      const ownDepth = depth + 1
      const id = set(() => {
        timers.delete(id)
        depth = ownDepth
        try {
          callback.apply(window, rest)
        } finally {
          depth = 0
        }
      }, delay)
      // A long chain of timers is a loop, which will not end.
      if (ownDepth <= 3) timers.set(id, Number(delay) || 0)
      return id
    },
    clearTimeout(id: number) {
      timers.delete(id)
      clear(id)
    },
  })
}

/** Samples the page's state. The result is Rust's `PageProbe`. */
export function probe(waitFor: string | null) {
  const SKIPPED_TAGS = ['script', 'style', 'noscript', 'template']
  const BOILERPLATE = 'nav, header, footer, aside, button, [role=navigation], [hidden]'
  const BUSY = '[aria-busy=true], [role=progressbar]:not([aria-valuenow])'
  const LOADING_TEXT = /^(loading|please wait)\b.{0,20}(\.\.\.|…)$|^loading$/i
  const VISIBILITY = { opacityProperty: true, visibilityProperty: true }
  const roots: ParentNode[] = [document]
  const stack: [Node, boolean][] = document.body ? [[document.body, true]] : []
  let opening = ''
  let length = 0
  let digest = 0
  let isBusy = document.readyState !== 'complete'
  const addToDigest = (text: string) => {
    for (let at = 0; at < text.length; at++) digest = (digest * 31 + text.charCodeAt(at)) | 0
  }
  const isShown = (text: Node) => {
    const range = new Range()
    range.selectNodeContents(text)
    return range.getClientRects().length > 0
  }
  addToDigest(location.href)
  for (let next = stack.pop(); next; next = stack.pop()) {
    let [node, isContent] = next
    if (node.nodeType === 3) {
      const text = node.nodeValue?.trim() ?? ''
      addToDigest(text)
      length += text.length
      if (!text || !isContent) continue
      if (opening.length < 300 && isShown(node)) opening += ` ${text.slice(0, 300)}`
      isBusy ||= LOADING_TEXT.test(text) && isShown(node)
    } else if (node.nodeType === 1) {
      const element = node as Element
      if (SKIPPED_TAGS.includes(element.localName)) continue
      isContent &&= !element.matches(BOILERPLATE)
      isBusy ||= isContent && element.matches(BUSY) && element.checkVisibility(VISIBILITY)
      if (element.shadowRoot) {
        roots.push(element.shadowRoot)
        stack.push([element.shadowRoot, isContent])
      }
    }
    for (let child = node.lastChild; child; child = child.previousSibling) stack.push([child, isContent])
  }
  const delays = [...((window as WindowWithTimers).cyteTimers?.values() ?? [])]
  const timer = delays.reduce((shortest, delay) => Math.min(shortest, delay), Number.MAX_VALUE)
  try {
    const awaitsSelector = waitFor !== null && !roots.some((root) => root.querySelector(waitFor))
    // A cut may have split a surrogate pair.
    return { leadText: opening.trim().replace(/\p{Cs}/gu, ''), length, digest, timer, isBusy, awaitsSelector }
  } catch {
    return 'badSelector'
  }
}

/** The document as HTML, with its open shadow trees. */
export function snapshot(maxBytes: number): { url: string; html: string | null } {
  const shadowRoots: ShadowRoot[] = []
  const roots: ParentNode[] = [document]
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      if (element.localName === 'noscript') element.remove()
      if (!element.shadowRoot) continue
      roots.push(element.shadowRoot)
      shadowRoots.push(element.shadowRoot)
    }
  }
  if ('$docsify' in window) {
    // Its links to headings would each pass for a page.
    for (const link of document.querySelectorAll('a[href*="?id="]')) {
      link.setAttribute('href', link.getAttribute('href')?.replace(/^(#\/[^?]*)\?id=/, '$1#') ?? '')
    }
  }
  const top = document.documentElement
  const opening = (top.cloneNode() as Element).outerHTML.replace(/<\/html>$/, '')
  const html = `<!doctype html>${opening}${top.getHTML?.({ shadowRoots }) ?? top.innerHTML}`
  return { url: location.href, html: html.length > maxBytes ? null : html }
}

/** Clears the tab's own state, which clearing the origin's storage leaves behind. */
export function clearTabState(): void {
  window.name = ''
  try {
    sessionStorage.clear()
  } catch {
    // A sandboxed document has none.
  }
}
