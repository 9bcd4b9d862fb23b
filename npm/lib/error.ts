import type { ErrorCode } from 'cyte'

/** What every cyte function throws. */
export class CyteError extends Error {
  override name: string = 'CyteError'
  /** The cause, for programs. */
  readonly code: ErrorCode
  /** The HTTP status, where a server gave one. */
  declare readonly status?: number

  constructor(code: ErrorCode, message: string, details: { status?: number; cause?: unknown } = {}) {
    super(message, 'cause' in details ? { cause: details.cause } : undefined)
    this.code = code
    if (details.status !== undefined) this.status = details.status
  }
}
