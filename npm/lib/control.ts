/** What every asynchronous function takes, besides its own options. */
export interface Control {
  /** Stops the job, which then throws a `CyteError` with the code `ABORTED`. */
  signal?: AbortSignal
}

/** What every function that fetches takes, besides its own options. */
export interface FetchControl extends Control {
  /**
   * Set it to false where addresses come from others, such as a model: loopback, private and
   * link-local addresses are then refused altogether.
   * @default true
   */
  allowPrivate?: boolean
}
