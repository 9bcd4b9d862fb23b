import type { OkfOptions, OkfResult } from 'cyte'
import type { FetchControl } from './control.js'
import { run } from './job.js'
import { bundleJob } from './okf-job.js'

/**
 * Saves a site as an Open Knowledge Format bundle in `output`, or brings that bundle up to date.
 * A page that fails is listed in `errors`. It throws if no page succeeds, or if the model's key or
 * name is refused.
 */
export async function okf(url: string | URL, options?: OkfOptions & FetchControl): Promise<OkfResult> {
  return run<OkfResult>(bundleJob(url, options), options)
}
