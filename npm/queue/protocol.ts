// What coordinators and workers agree on.
//
// BullMQ carries the jobs. A job has only one result, and that unbounded, so reports come back
// through a list of the run's own: its inbox. The inbox is open while the coordinator keeps renewing
// a key, which is how workers learn that a run has ended or that its coordinator has died.
import type { Redis } from 'ioredis'

export const PREFIX = 'cyte'
/** The number is this protocol's version. A unit's payload has its own. */
export const QUEUE = 'hosts-1'

/** How often either side shows that it is alive, and looks at the other. */
export const HEARTBEAT_MS = 1000
/** How long a silent worker keeps its job, and a silent coordinator its run. */
export const LEASE_MS = 10_000

/** A job's name is its host. */
export interface JobData {
  runId: string
  unitId: string
  payload: string
}

/** Each enqueue has a new id, since a worker may still hold a job that Redis has lost. */
export const jobIdOf = (task: { runId: string; number: number; enqueues: number }) =>
  `${task.runId}-${task.number}-${task.enqueues}`
export const runIdOfJob = (jobId: string) => jobId.replace(/-\d+-\d+$/, '')

/** A report that came after the run's end would otherwise bring the list back. */
const POST = `if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
redis.call('RPUSH', KEYS[2], ARGV[1])
redis.call('PEXPIRE', KEYS[2], ARGV[2])
return 1`

export class Inbox {
  private readonly openKey: string
  private readonly listKey: string

  constructor(
    private readonly redis: Redis,
    runId: string,
  ) {
    this.openKey = `${PREFIX}:run:${runId}`
    this.listKey = `${this.openKey}:reports`
  }

  async keepOpen(): Promise<void> {
    await Promise.all([
      this.redis.set(this.openKey, 1, 'PX', LEASE_MS),
      this.redis.pexpire(this.listKey, LEASE_MS),
    ])
  }

  async isOpen(): Promise<boolean> {
    return (await this.redis.exists(this.openKey)) === 1
  }

  size(): Promise<number> {
    return this.redis.llen(this.listKey)
  }

  /** False if the inbox is closed. */
  async post(unitId: string, report: string): Promise<boolean> {
    return (await this.redis.eval(POST, 2, this.openKey, this.listKey, `${unitId} ${report}`, LEASE_MS)) === 1
  }

  /** Waits a moment for one, which blocks the connection `reader`. */
  async take(reader: Redis): Promise<{ unitId: string; report: string } | undefined> {
    const [, message] = (await reader.blpop(this.listKey, 0.1)) ?? []
    if (message === undefined) return
    const space = message.indexOf(' ')
    return { unitId: message.slice(0, space), report: message.slice(space + 1) }
  }

  async close(): Promise<void> {
    await this.redis.del(this.openKey, this.listKey)
  }
}
