// Keeps the stored sites' index and vectors current in the background, since embedding a site takes
// longer than a host waits for a call.
import type { SemanticOptions } from 'cyte'
import { describeProgress, searchReporting } from '../lib/search-job.js'

export class Indexer {
  /** What it is busy with, while that is a download or embedding. */
  status?: string
  private last: Promise<void> = Promise.resolve()
  /** Whether the last update has yet to begin, and so will see every page stored until now. */
  private isQueued = false
  private stopper = new AbortController()

  constructor(
    private readonly folder: string,
    readonly options: SemanticOptions,
  ) {}

  /** Settles once all that is stored now is indexed. It never rejects: a search meets the same failure. */
  catchUp(): Promise<void> {
    const { signal } = this.stopper
    if (!this.isQueued) this.last = this.last.then(() => this.update(signal))
    this.isQueued = true
    return this.last
  }

  stop(): Promise<void> {
    this.stopper.abort()
    this.stopper = new AbortController()
    return this.last
  }

  private async update(signal: AbortSignal): Promise<void> {
    this.isQueued = false
    await searchReporting('', { ...this.options, folder: this.folder, signal }, (event) => {
      this.status = describeProgress(event) ?? this.status
    }).catch(() => {})
    this.status = undefined
  }
}
