// Workers, coordinators and Redis that die, stop or come back.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { until } from './support/cli.mjs'
import { coordinator, manyHosts, outcome, redis, skip, worker } from './support/queue.mjs'
import { counts, tracker } from './support/sync.mjs'

/** So that only the queue can be what ends a held request. */
const LONG_TIMEOUT = ['--timeout', '600']

/** A run whose every host is with a worker, part done. */
async function midRun(t, queue, count, store = tracker(t), env = {}) {
  const hosts = await manyHosts(t, count)
  hosts.gate.isClosed = true
  const sync = coordinator(t, store, hosts.manifest, queue, LONG_TIMEOUT, env)
  await until(() => hosts.gate.held.length === count)
  return { ...hosts, sync }
}

const isDisconnected = ({ request }) => request.socket.destroyed

describe('a queue survives', { skip, concurrency: 5 }, () => {
  test('one of three workers being killed: the export equals that of one process', async (t) => {
    const [queue, hosts, alone, shared] = [await redis(t), await manyHosts(t, 9), tracker(t), tracker(t)]
    await alone.sync(hosts.manifest)
    const workers = await Promise.all([1, 2, 3].map(() => worker(t, queue, '--concurrency', '2')))
    hosts.gate.isClosed = true
    const sync = coordinator(t, shared, hosts.manifest, queue, LONG_TIMEOUT)
    await until(() => hosts.gate.held.length === 6)
    workers[0].child.kill('SIGKILL')
    await workers[0].ended
    hosts.gate.open()
    assert.deepEqual(counts(await sync.result()), { new: 36 })
    assert.deepEqual(await outcome(shared), await outcome(alone))
    assert.ok(hosts.sites.filter((site) => site.hits('/last') > 2).length >= 2, 'its two jobs ran again')
    await until(() => queue.leftovers().length === 0)
  })

  test('a worker being stopped, which hands its jobs back', async (t) => {
    const queue = await redis(t)
    const first = await worker(t, queue)
    const { sync, gate } = await midRun(t, queue, 2)
    first.child.kill('SIGTERM')
    assert.equal((await first.ended).code, 143)
    assert.equal(queue.ask('llen', 'cyte:hosts-1:active'), '0')
    await sync.says(/Waiting for a worker/)
    gate.open()
    await worker(t, queue)
    assert.deepEqual(counts(await sync.result()), { new: 8 })
  })

  test('a worker that freezes past its lease, and lets go of the host when it wakes', async (t) => {
    const queue = await redis(t)
    const frozen = await worker(t, queue)
    const { sync, gate } = await midRun(t, queue, 1)
    frozen.child.kill('SIGSTOP')
    await worker(t, queue)
    await until(() => gate.held.length === 2)
    frozen.child.kill('SIGCONT')
    await until(() => isDisconnected(gate.held[0]))
    gate.open()
    assert.deepEqual(counts(await sync.result()), { new: 4 })
  })

  test("a job's lock being lost: its worker lets go of that host, and keeps renewing the other's", async (t) => {
    const queue = await redis(t)
    const running = await worker(t, queue)
    const { sync, gate } = await midRun(t, queue, 2)
    const [lost, kept] = queue.ask('keys', '*:lock').split('\n')
    const first = [...gate.held]
    queue.ask('set', lost, "another worker's token")
    await until(() => first.some(isDisconnected))
    queue.ask('del', lost)
    await until(() => gate.held.length === 3)
    const expiry = () => Number(queue.ask('pttl', kept))
    queue.ask('pexpire', kept, 600_000)
    await until(() => expiry() <= 10_000)
    assert.ok(expiry() > 0)
    assert.equal(first.filter(isDisconnected).length, 1)
    gate.open()
    assert.deepEqual(counts(await sync.result()), { new: 8 })
    assert.match(running.output.stderr, /Stopped a job/)
    assert.doesNotMatch(running.output.stderr, /Cannot use the queue|Failed/)
  })

  test('a job that keeps failing, whose pages count as errors and keep their records', async (t) => {
    const [queue, store, { manifest }] = [await redis(t), tracker(t), await manyHosts(t, 1)]
    await store.sync(manifest)
    const before = await outcome(store)
    const sync = coordinator(t, store, manifest, queue)
    await until(() => queue.ask('zcard', 'cyte:hosts-1:prioritized') === '1')
    const job = `cyte:hosts-1:${queue.ask('zrange', 'cyte:hosts-1:prioritized', 0, 0)}`
    queue.ask('hset', job, 'data', queue.ask('hget', job, 'data').replace('cyte/', 'later/'))
    const running = await worker(t, queue)
    const run = await sync.result()
    assert.deepEqual(Object.keys(counts(run)), ['errors'])
    assert.match(run.failures[0].message, /same version of cyte/)
    assert.equal(running.output.stderr.match(/^Failed/gm).length, 3)
    const contents = ({ records }) => records.map(({ content }) => content)
    assert.deepEqual(contents(await outcome(store)), contents(before))
    await until(() => queue.leftovers().length === 0)
  })

  for (const [what, settings] of Object.entries({ 'its data': ['--appendonly', 'yes'], nothing: [] })) {
    test(`Redis coming back with ${what}`, async (t) => {
      const queue = await redis(t, ...settings)
      const running = await worker(t, queue)
      const { sync, gate } = await midRun(t, queue, 3)
      await queue.stop()
      gate.open()
      await sync.says(/does not answer\. Waiting/)
      await queue.restart()
      assert.deepEqual(counts(await sync.result()), { new: 12 })
      await running.says(/The queue is back/)
      await until(() => queue.leftovers().length === 0)
    })
  }

  test('Redis staying away: the run fails clearly, and the last snapshot stands', async (t) => {
    const [queue, store, { manifest, gate }] = [await redis(t), tracker(t), await manyHosts(t, 2)]
    const { run_id } = await store.sync(manifest)
    const before = await store.export(run_id)
    const running = await worker(t, queue)
    gate.isClosed = true
    const fastClock = 'const/**/now=performance.now.bind(performance);performance.now=()=>10*now()'
    const sync = coordinator(t, store, manifest, queue, LONG_TIMEOUT, {
      NODE_OPTIONS: `--import=data:text/javascript,${fastClock}`,
    })
    await until(() => gate.held.length === 2)
    await queue.stop()
    const { code, stderr } = await sync.ended
    assert.equal(code, 1)
    assert.match(stderr, /"code":"QUEUE".*has not answered for 60 s/)
    assert.deepEqual(await store.export(run_id), before)
    await until(() => gate.held.every(isDisconnected))
    running.child.kill('SIGINT')
    assert.equal((await running.ended).code, 130)
    gate.open()
    assert.deepEqual(counts(await store.sync(manifest)), { unchanged: 8 })
  })

  test('Redis being full: the run fails clearly', async (t) => {
    const [queue, { manifest }] = [await redis(t, '--maxmemory', '1'), await manyHosts(t, 1)]
    await assert.rejects(tracker(t).sync(manifest, { queue: queue.url }), { code: 'QUEUE', message: /OOM/ })
  })

  for (const signal of ['SIGINT', 'SIGKILL']) {
    test(`the coordinator ending by ${signal}: workers stop, and nothing stays`, async (t) => {
      const [queue, { manifest, gate, sites }] = [await redis(t), await manyHosts(t, 3)]
      await worker(t, queue, '--concurrency', '1')
      gate.isClosed = true
      const sync = coordinator(t, tracker(t), manifest, queue, LONG_TIMEOUT)
      await until(() => gate.held.length === 1)
      sync.child.kill(signal)
      await until(() => isDisconnected(gate.held[0]))
      await until(() => queue.leftovers().length === 0)
      assert.equal(sites.filter(({ requests }) => requests.length > 0).length, 1)
    })
  }
})
