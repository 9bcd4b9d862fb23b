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

/** Runs before the page's own scripts, which may have changed an item since an earlier document. */
export function restoreLocalStorage(saved: {
  origin: string
  items: { name: string; value: string }[]
}): void {
  if (location.origin !== saved.origin) return
  for (const { name, value } of saved.items) {
    if (localStorage.getItem(name) === null) localStorage.setItem(name, value)
  }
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

/** Counts what is shown, which grows too when a list only reveals items that it had. */
export function shownSize(): number {
  // biome-ignore lint/performance/useDomNodeTextContent: hidden text must not count
  return (document.body?.innerText.length ?? 0) + document.images.length
}

/** Scrolls the window, and each panel that scrolls by itself, to its end, a screen at a time. */
export async function scrollToEnd(): Promise<void> {
  const MAX_SCREENS = 50
  // A new observer is called once the next frame has told the page's own observers.
  const nextFrame = () =>
    new Promise((resolve) => {
      const observer = new IntersectionObserver(() => resolve(observer.disconnect()))
      observer.observe(document.documentElement)
    })
  const top = document.scrollingElement ?? document.documentElement
  // A list's end may never leave so tall a window. Its observer fires only when it comes back.
  const { translate } = document.documentElement.style
  document.documentElement.style.translate = '-100000px'
  await nextFrame()
  document.documentElement.style.translate = translate
  const isPanel = (element: Element) =>
    element.clientHeight > 0 && /auto|scroll/.test(getComputedStyle(element).overflowY)
  const panels = [...new Set([top, ...[...document.querySelectorAll('*')].filter(isPanel)])]
  const ends = new Map(panels.map((panel) => [panel, panel.scrollHeight - panel.clientHeight]))
  for (let screens = 1; screens <= MAX_SCREENS && ends.size > 0; screens++) {
    for (const [panel, end] of ends) {
      const next = screens === MAX_SCREENS ? end : Math.min(end, panel.scrollTop + panel.clientHeight)
      const before = panel.scrollTop
      panel.scrollTo({ top: next, behavior: 'instant' })
      if (next === end || panel.scrollTop === before) ends.delete(panel)
      // What fits its window sends no event by itself.
      if (panel.scrollTop === before)
        (panel === top ? document : panel).dispatchEvent(new Event('scroll', { bubbles: panel === top }))
    }
    await nextFrame()
  }
}

/** Moves the window by its own height: down for 1, and up for -1. */
export function scrollOneScreen(direction: number): void {
  scrollBy({ top: direction * innerHeight, behavior: 'instant' })
  document.dispatchEvent(new Event('scroll', { bubbles: true }))
}

/** Starts the images that wait to come into view, and goes back to the top. */
export function loadImages(): void {
  for (const image of document.images) image.loading = 'eager'
  scrollTo({ top: 0, behavior: 'instant' })
}

/** Whether a field is for a password, a token or a one-time code. */
export function isSecretField(field: Element): boolean {
  const names = ['type', 'name', 'id', 'autocomplete'].map((name) => field.getAttribute(name)).join(' ')
  return /passw|passcode|passphrase|token|secret|api.?key|one-time-code|\botp\b/i.test(names)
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
