// Many jobs at once, and jobs whose thread or reader goes away.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { getEventListeners } from 'node:events'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { extract } from 'cyte'
import { cleanEnv, root, until } from './support/cli.mjs'
import { page, serve } from './support/site.mjs'

const node = (source, ...args) =>
  promisify(execFile)(process.execPath, ['-e', source, ...args], { cwd: root, env: cleanEnv })

/** Every page links to three more. */
const endlessSite = (t) =>
  serve(t, {
    '*': ({ url }) =>
      page(
        url,
        [1, 2, 3].map((n) => `/p${url.replace(/\D/g, '')}${n}`),
      ),
  })

test('a burst of calls gives each its own page, with the options that it had when called', async (t) => {
  const site = await serve(t, { '*': ({ url, headers }) => page(`${url} ${headers['x-call']}`) })
  const header = {}
  const call = (_, n) => extract(`${site.url}/${n}`, { header: Object.assign(header, { 'x-call': `${n}` }) })
  const pages = await Promise.all(Array.from({ length: 300 }, call))
  assert.deepEqual(
    pages.map(({ title }) => title),
    pages.map((_, n) => `/${n} ${n}`),
  )
})

test('one signal stops a burst, started or not, through one listener', async (t) => {
  const site = await serve(t, { '*': () => {} })
  const controller = new AbortController()
  const calls = Array.from({ length: 500 }, () =>
    extract(site.url, { signal: controller.signal }).catch(({ code }) => code),
  )
  await until(() => site.requests.length > 0)
  assert.equal(getEventListeners(controller.signal, 'abort').length, 1)
  controller.abort()
  assert.deepEqual(new Set(await Promise.all(calls)), new Set(['ABORTED']))
  assert.deepEqual(getEventListeners(controller.signal, 'abort'), [])
})

for (const isLoadedOutside of [false, true]) {
  test(`terminating worker threads mid-job leaves the process working, ${isLoadedOutside ? 'with' : 'without'} cyte on the main thread`, async (t) => {
    const site = await endlessSite(t)
    const inside = `const cyte = require('cyte'), { parentPort, workerData: url } = require('node:worker_threads')
      cyte.crawl(url, { delay: 0 })
      for (let n = 0; n < 20; n++) (async () => { for (;;) parentPort.postMessage((await cyte.extract(url)).title) })()`
    const source = `const { Worker } = require('node:worker_threads'), { once } = require('node:events')
      const [, inside, url] = process.argv
      if (${isLoadedOutside}) require('cyte')
      async function interrupt(delay) {
        const worker = new Worker(inside, { eval: true, workerData: url })
        await once(worker, 'message')
        await new Promise((resolve) => setTimeout(resolve, delay))
        await worker.terminate()
      }
      (async () => {
        for (let round = 0; round < 5; round++) await Promise.all([interrupt(round), interrupt(round * 7)])
        console.log((await require('cyte').extract(url + '/last')).title)
      })()`
    assert.deepEqual(await node(source, inside, site.url), { stdout: '/last\n', stderr: '' })
  })
}

test('a stream that is dropped half read does not keep the process alive', async (t) => {
  const site = await endlessSite(t)
  const source = `require('cyte').crawlStream(process.argv[1]).next().then(({ value }) => console.log(value.type))`
  assert.equal((await node(source, site.url)).stdout, 'page\n')
})
