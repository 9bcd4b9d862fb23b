// A manifest spread over workers, through a real Redis.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import { describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { runs } from 'cyte'
import { appPage, skip as noBrowser } from './support/apps.mjs'
import { cyte, root, until } from './support/cli.mjs'
import { background, coordinator, manyHosts, outcome, redis, skip, worker } from './support/queue.mjs'
import { deadAddress, page, serve } from './support/site.mjs'
import { counts, manifest, source, tracker } from './support/sync.mjs'

describe('a queue', { skip, concurrency: 3 }, () => {
  test('gives what one process gives, run after run, and keeps nothing', async (t) => {
    const [queue, hosts, alone, shared] = [await redis(t), await manyHosts(t, 5), tracker(t), tracker(t)]
    await Promise.all([worker(t, queue), worker(t, queue)])
    const syncBoth = async () => {
      await alone.sync(hosts.manifest)
      for (const site of hosts.sites) site.requests.length = 0
      const run = await shared.sync(hosts.manifest, { queue: queue.url })
      assert.deepEqual(await outcome(shared), await outcome(alone))
      return counts(run)
    }
    assert.deepEqual(await syncBoth(), { new: 20 })
    Object.assign(hosts.sites[0].routes, {
      '/a': page('Rewritten'),
      '/b': { status: 404 },
      '/last': { status: 500 },
    })
    assert.deepEqual(await syncBoth(), { updated: 1, deleted: 1, errors: 1, unchanged: 17 })
    const asked = hosts.sites[1].requests.find(({ path }) => path === '/a')
    assert.ok(asked.headers['if-none-match'], "the last run's validators went out with the job")
    await until(() => queue.leftovers().length === 0)
    assert.doesNotMatch(queue.ask('xrange', 'cyte:hosts-1:events', '-', '+'), /Host|127\.0/)
  })

  test('says that it waits for a worker, and then gives out the lowest tier first', async (t) => {
    const [queue, hosts] = [await redis(t), await manyHosts(t, 6)]
    for (const [n, entry] of hosts.manifest.sources.entries()) entry.priority_tier = 2 - (n % 3)
    await worker(t, { url: `${queue.url}/1` })
    const sync = coordinator(t, tracker(t), hosts.manifest, queue)
    await sync.says(/Waiting for a worker\. Start one with: cyte worker --queue redis:/)
    await worker(t, queue, '--concurrency', '1')
    assert.deepEqual(counts(await sync.result()), { new: 24 })
    const order = hosts.sites.map(({ requests }, n) => ({ at: requests[0].at, tier: 2 - (n % 3) }))
    assert.deepEqual(
      order.sort((a, b) => a.at - b.at).map(({ tier }) => tier),
      [0, 0, 1, 1, 2, 2],
    )
  })

  test("a later run's first tier passes an earlier run's last", async (t) => {
    const [queue, late, urgent] = [
      await redis(t),
      await manyHosts(t, 1, { priority_tier: 2 }),
      await manyHosts(t, 1, { priority_tier: 0 }),
    ]
    const syncs = []
    for (const hosts of [late, urgent]) {
      syncs.push(coordinator(t, tracker(t), hosts.manifest, queue))
      await until(() => queue.ask('zcard', 'cyte:hosts-1:prioritized') === String(syncs.length))
    }
    await worker(t, queue, '--concurrency', '1')
    await Promise.all(syncs.map((sync) => sync.result()))
    assert.ok(urgent.sites[0].requests.at(-1).at < late.sites[0].requests[0].at)
  })

  test('keeps a host with one worker at a time, across coordinators', async (t) => {
    const [queue, { manifest, sites, gate }] = [await redis(t), await manyHosts(t, 1)]
    await Promise.all([worker(t, queue), worker(t, queue)])
    gate.isClosed = true
    const syncs = [1, 2].map(() => coordinator(t, tracker(t), manifest, queue))
    await until(() => gate.held.length > 0 && queue.ask('keys', 'cyte:run:*[^s]').split('\n').length === 2)
    await sleep(2500)
    assert.equal(sites[0].hits('/'), 1)
    gate.open()
    for (const sync of syncs) assert.deepEqual(counts(await sync.result()), { new: 4 })
    assert.equal(sites[0].hits('/'), 2)
  })

  test('carries a large host in bounded batches, and makes its worker wait for a slow coordinator', async (t) => {
    const [queue, store] = [await redis(t), tracker(t)]
    const paths = Array.from({ length: 90 }, (_, n) => `/${n}`)
    const words = `<p>${'Words that fill a long page, again and again. '.repeat(60)}</p>`.repeat(100)
    const site = await serve(t, {
      '/': page('Home', paths),
      ...Object.fromEntries(paths.map((at) => [at, () => page(at, [], words)])),
    })
    await worker(t, queue)
    site.routes['/robots.txt'] = () => {
      sync.child.kill('SIGSTOP')
      return { status: 404 }
    }
    const sync = coordinator(t, store, manifest(source(site, ['/', '/'], { follow: true })), queue)
    await until(() => site.requests.length > 0)
    const [open] = queue.ask('keys', 'cyte:run:*[^s]').split('\n')
    const unread = () => {
      // A stopped coordinator would soon pass for dead.
      queue.ask('set', open, 1)
      return Number(queue.ask('llen', `${open}:reports`))
    }
    await until(() => sleep(100, unread() >= 64))
    await sleep(1000)
    assert.equal(unread(), 64)
    assert.ok(queue.ask('lindex', `${open}:reports`, 30).length < 600_000)
    sync.child.kill('SIGCONT')
    assert.deepEqual(counts(await sync.result()), { new: 91 })
  })

  test("never sees a key or a cookie: they are the worker's own", async (t) => {
    const [queue, store, site] = [
      await redis(t),
      tracker(t),
      await serve(t, { '/': { headers: { 'set-cookie': 'jar=hush3' }, body: page('Home') } }),
    ]
    const { Redis } = await import('ioredis')
    const watcher = new Redis(queue.url, { lazyConnect: true })
    const monitor = await watcher.monitor()
    monitor.on('error', () => {})
    t.after(() => [monitor.disconnect(), watcher.disconnect()])
    let traffic = ''
    monitor.on('monitor', (_, words) => {
      traffic += words.join(' ')
    })
    const given = manifest(source(site, ['/']))
    const storageState = `${store.cwd}/cookies.txt`
    fs.writeFileSync(storageState, '127.0.0.1\tFALSE\t/\tFALSE\t0\tb\thush5\n')
    for (const secret of [
      { header: 'X-Key: hush0' },
      { storageState },
      { actions: [{ fill: 'input', value: 'hush6' }] },
    ])
      await assert.rejects(store.sync(given, { queue: queue.url, ...secret }), { code: 'INVALID_OPTION' })
    const credentials = ['--header', 'X-Key: hush1', '--cookie', 'a=hush2', '--storage-state', storageState]
    await worker(t, queue, ...credentials, '--credentials-for', site.url)
    await store.sync(given, { queue: queue.url, proxy: 'http://me:hush4@proxy.invalid' })
    assert.equal(site.requests.at(-1).headers['x-key'], 'hush1')
    assert.match(site.requests.at(-1).headers.cookie, /b=hush5/)
    await until(() => traffic.includes('all about Home'))
    assert.doesNotMatch(traffic, /hush/)
  })

  test('has its workers refuse private addresses unless told otherwise', async (t) => {
    const [queue, { manifest, sites }] = [await redis(t), await manyHosts(t, 1)]
    background(t, ['worker'], { env: { CYTE_QUEUE: queue.url } })
    const { failures } = await tracker(t).sync(manifest, { queue: queue.url })
    assert.deepEqual(
      failures.map(({ code }) => code),
      ['PRIVATE_ADDRESS'],
    )
    assert.deepEqual(sites[0].requests, [])
  })

  test("renders a page in the worker's browser", { skip: noBrowser }, async (t) => {
    const [queue, store, site] = [await redis(t), tracker(t), await serve(t, { '/': appPage('Rendered') })]
    await worker(t, queue)
    await store.sync(manifest(source(site, ['/'])), { queue: queue.url })
    assert.match((await outcome(store)).records[0].content, /All about Rendered/)
  })

  test('serves cyte serve too', async (t) => {
    const [queue, { manifest }, { cwd }] = [await redis(t), await manyHosts(t, 2), tracker(t)]
    const running = await worker(t, queue)
    const server = background(t, ['serve', '--port', '0', '--allow-private', '--queue', queue.url], { cwd })
    await server.says(/http:\S+\d/)
    const [base] = /http:\S+\d/.exec(server.output.stderr)
    for (const expected of [{ new: 8 }, { unchanged: 8 }]) {
      const request = {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(manifest),
      }
      assert.deepEqual(counts(await (await fetch(`${base}/api/crawls`, request)).json()), expected)
    }
    await running.says(/(Finished.*\n){4}/)
    await until(() => queue.leftovers().length === 0)
  })

  test('that cannot be used is named at once, without its password, and no run is made', async (t) => {
    const [queue, store, { manifest }] = [
      await redis(t, '--requirepass', 'right'),
      tracker(t),
      await manyHosts(t, 1),
    ]
    const host = `127.0.0.1:${queue.port}`
    for (const [url, code, message] of [
      [`redis://:hush@${host}`, 1, /right password/],
      [queue.url, 1, /right password/],
      [`redis://:right@${host}/99`, 1, /DB index/],
      [(await deadAddress(t)).replace('http://', 'redis://:hush@'), 1, /ECONNREFUSED/],
      [`amqp://:hush@${host}`, 2, /Invalid --queue/],
    ]) {
      for (const command of [['worker'], ['sync', store.save(manifest)]]) {
        const ended = await cyte([...command, '--queue', url], { cwd: store.cwd })
        assert.equal(ended.code, code, ended.stderr)
        assert.match(ended.stderr, message)
        assert.doesNotMatch(ended.stderr, /hush|\n./)
      }
    }
    assert.deepEqual(await runs({ store: store.store }).catch(() => []), [])
    await worker(t, { url: `valkey://:right@${host}` })
  })
})

test('without BullMQ, a queue says how to install it, and all else works', async (t) => {
  const [{ manifest }, { store }] = [await manyHosts(t, 1), tracker(t)]
  const source = `const Module = require('node:module'), resolve = Module._resolveFilename
    Module._resolveFilename = (name, ...rest) => resolve(/^(bullmq|ioredis)$/.test(name) ? './absent' : name, ...rest)
    const sync = (queue) => require('cyte').sync(${JSON.stringify(manifest)}, { store: process.argv[1], queue })
    sync().then(({ status }) => sync('redis://queue.invalid').catch((error) => console.log(status, error.code, error.message)))`
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', source, store], { cwd: root })
  assert.match(stdout, /^completed QUEUE .*npm install bullmq@6 ioredis/)
})

test('a sync without a queue loads none of its code', async (t) => {
  const [{ manifest }, { store }] = [await manyHosts(t, 1), tracker(t)]
  const source = `require('cyte').sync(${JSON.stringify(manifest)}, { store: process.argv[1] })
    .then(() => console.log(Object.keys(require.cache).join('\\n').replaceAll(process.cwd(), '')))`
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', source, store], { cwd: root })
  assert.match(stdout, /sync-job\.js/)
  assert.doesNotMatch(stdout, /dist.queue|bullmq|ioredis/)
})
