// The optional packages, and a connection to Redis or Valkey that is known to work.
import { existsSync, readFileSync } from 'node:fs'
import { isIP } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { type ConnectionOptions, rootCertificates } from 'node:tls'
import type { RequestOptions } from 'cyte'
import type { Redis } from 'ioredis'
import { toCyteError, toJson } from '../lib/boundary.js'
import { CyteError } from '../lib/error.js'
import { syncNative } from '../lib/sync-native.js'

const CONNECT_TIMEOUT_MS = 10_000

/** How long an ending process waits for Redis to take its last commands. */
const SHUTDOWN_TIMEOUT_MS = 3000

export interface Server {
  bullmq: typeof import('bullmq')
  /** After a break it reconnects, and its commands wait meanwhile. */
  redis: Redis
  /** The address less its login, for messages. */
  name: string
}

export type TlsOptions = Pick<RequestOptions, 'caFile'>

export async function openServer(address: string, tls: TlsOptions): Promise<Server> {
  const url = parse(address)
  const name = `${url.protocol}//${url.host}${url.pathname}`
  const { bullmq, ioredis } = load()
  const redis = new ioredis.Redis(url.href, {
    tls: url.protocol === 'rediss:' ? tlsSettings(url, tls) : undefined,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => Math.min(100 * tries, 1000),
    // After a failover, the old primary is a replica.
    reconnectOnError: ({ message }) => message.startsWith('READONLY') && 2,
    disconnectTimeout: 100,
  })
  try {
    await new Promise((resolve, reject) => {
      // A wrong password or database comes as an event. Later ones are the callers' to notice.
      redis.on('error', reject)
      sleep(CONNECT_TIMEOUT_MS, new Error('it does not answer'), { ref: false }).then(reject)
      redis
        .connect()
        .then(() => redis.ping())
        .then(resolve, reject)
    })
  } catch (cause) {
    redis.disconnect()
    throw queueError(name, cause)
  }
  return { bullmq, redis, name }
}

export function queueError(name: string, cause: unknown): CyteError {
  if (cause instanceof CyteError) return cause
  const { message, code } = cause as NodeJS.ErrnoException
  const what = String(message || code)
    .split('\n')[0]
    ?.replace(/\.$/, '')
  const advice = /NOAUTH|WRONGPASS/.test(message)
    ? 'Put the right password in --queue, as in redis://:password@host.'
    : /certificate/.test(message)
      ? 'Use the name that its certificate is for, and pass a private authority as --ca-file.'
      : 'Check --queue, and that the server is up and has memory free.'
  return new CyteError('QUEUE', `Cannot use the queue at ${name}: ${what}. ${advice}`)
}

/** Waits for `work`, but not for a server that is away. */
export async function withShutdownTimeout(work: Promise<unknown>): Promise<void> {
  const done = new AbortController()
  await Promise.race([work, sleep(SHUTDOWN_TIMEOUT_MS, undefined, { signal: done.signal })]).catch(() => {})
  done.abort()
}

function parse(address: string): URL {
  const text = address.trim().replace(/^valkey/i, 'redis')
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (url?.host && /^rediss?:$/.test(url.protocol) && /^\/?\d*$/.test(url.pathname) && !url.hash) return url
  throw new CyteError(
    'INVALID_OPTION',
    'Invalid --queue: expected an address like redis://:password@host:6379/0, with its password percent-encoded.',
  )
}

function tlsSettings({ hostname }: URL, { caFile }: TlsOptions): ConnectionOptions {
  // Node sends no SNI unless it is given a name, and RFC 6066 forbids an IP address there.
  const servername = hostname.startsWith('[') || isIP(hostname) ? undefined : hostname
  const files = [caFile ?? []].flat()
  if (files.length === 0) return { servername }
  try {
    // Rust says what is wrong with a file.
    syncNative.checkWorker(toJson({ caFile }))
  } catch (thrown) {
    throw toCyteError(thrown)
  }
  // `ca` replaces all that Node trusts, so that is given again.
  const extra = [process.env.NODE_EXTRA_CA_CERTS ?? []].flat().filter(existsSync)
  return { servername, ca: [...rootCertificates, ...[...extra, ...files].map((file) => readFileSync(file))] }
}

function load(): { bullmq: Server['bullmq']; ioredis: typeof import('ioredis') } {
  try {
    return { bullmq: require('bullmq'), ioredis: require('ioredis') }
  } catch (cause) {
    const advice = 'Install them beside cyte: npm install bullmq@6 ioredis (with -g, if cyte is global).'
    throw new CyteError('QUEUE', `--queue needs BullMQ and ioredis. ${advice}`, { cause })
  }
}
