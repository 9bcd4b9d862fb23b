// A page that Rust wants rendered. Rust answers its requests, and says when it has settled.

export interface PageLoadHandle {
  plan(): string
  begin(): void
  restartClock(): void
  disturb(): void
  /** In milliseconds. */
  timeLeft(): number
  outages(): number
  mayTypeAt(url: string): boolean
  keepSecret(value: string): void
  fetch(request: TabRequest): Promise<TabResponse | null>
  isReady(probe: string): boolean
  end(outcome: string): void
  done(): Promise<void>
}

export interface RenderPlan {
  url: string
  maxBytes: number
  browser: string | null
  waitFor: string | null
  steps: Step[]
  /** Whether a page that lacks the element of a click, or of the first action, is an error. */
  requiresTargets: boolean
  maxRounds: number
  screenshot: Screenshot | null
  storage: SavedStorage | null
}

export type Action =
  | { click: string; all: boolean }
  | { fill: string; value: string; secret: boolean }
  | { press: string }
  | { scroll: string }
  | { wait: number | string }

export type Step = { action: Action } | { click: string } | { loadMore: string } | { scroll: true }

export type StepProblem =
  'badSelector' | 'badKey' | 'noMatch' | 'noField' | 'otherOrigin' | 'failedRequest' | 'timeout'

/** Why a list may not be whole. */
export type Shortfall = 'rounds' | 'time' | 'noButton'

export interface Screenshot {
  width: number
  height: number
  fullPage: boolean
}

/** The part of the user's saved session that the page's scripts may read. */
export interface SavedStorage {
  cookies: { name: string; value: string; domain: string; path: string; secure: boolean }[]
  localStorage: { name: string; value: string }[]
}

export interface TabRequest {
  url: string
  method: string
  headers: [string, string][]
  body?: Buffer
  isDocument: boolean
  isAsset: boolean
}

export interface TabResponse {
  status: number
  headers: [string, string][]
  body: Buffer
}

export type RenderOutcome =
  | { kind: 'page'; url: string; html: string | null; screenshot?: string; shortfall?: Shortfall }
  | { kind: 'redirect'; url: string; cookies: string[] }
  | { kind: 'badSelector' }
  | { kind: 'stepFailed'; step: number; problem: StepProblem }
  | { kind: 'missing'; advice: string }
  | { kind: 'failed'; cause: string }

/** The browser cannot be found or started, so a retry is pointless. */
export class BrowserUnavailable extends Error {
  constructor(readonly outcome: RenderOutcome) {
    super('There is no browser to use.')
  }
}
