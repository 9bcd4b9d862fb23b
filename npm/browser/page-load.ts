// A page that Rust wants rendered. Rust answers its requests, and says when it has settled.

export interface PageLoadHandle {
  plan(): string
  begin(): void
  fetch(request: TabRequest): Promise<TabResponse | null>
  isReady(probe: string): boolean
  end(outcome: string): void
  done(): Promise<void>
}

export interface RenderPlan {
  url: string
  maxBytes: number
  options: { browser: string | null; waitFor: string | null }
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
  | { kind: 'page'; url: string; html: string | null }
  | { kind: 'redirect'; url: string; cookies: string[] }
  | { kind: 'badSelector' }
  | { kind: 'missing'; advice: string }
  | { kind: 'failed'; cause: string }

/** The browser cannot be found or started, so a retry is pointless. */
export class BrowserUnavailable extends Error {
  constructor(readonly outcome: RenderOutcome) {
    super('There is no browser to use.')
  }
}
