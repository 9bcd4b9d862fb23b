// A page that Rust wants rendered. Rust answers its requests, and says when it has settled.

export interface VisitHandle {
  plan(): string
  begin(): void
  fetch(request: TabRequest): Promise<TabResponse | null>
  hasSeenEnough(glance: string): boolean
  end(ending: string): void
  over(): Promise<void>
}

export interface Plan {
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

export type Ending =
  | { kind: 'page'; url: string; html: string | null }
  | { kind: 'redirect'; url: string; cookies: string[] }
  | { kind: 'badSelector' }
  | { kind: 'missing'; advice: string }
  | { kind: 'failed'; cause: string }

/** A failure that another try would meet again. */
export class NoBrowser extends Error {
  constructor(readonly ending: Ending) {
    super('There is no browser to use.')
  }
}
