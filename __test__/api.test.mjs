import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { getEventListeners, once } from 'node:events'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import * as cyte from 'cyte'
import { root, until } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { deadAddress, page, redirect, serve, typed } from './support/site.mjs'

const { CyteError, crawl, crawlStream, extract, extractHtml, links } = cyte

const MENU = `<nav><a href="/docs#top">Docs</a> <a href="/docs">Again</a> <a href="https://other.example/Auth">Sign in</a>
  <a href="mailto:a@b.example">Mail</a> <a href="/logo" aria-label="Home page"></a> <a href="/files/notes"></a></nav>`

test('import and require give the same functions', () => {
  const required = createRequire(import.meta.url)('cyte')
  assert.ok(Object.keys(required).includes('crawlStream'))
  assert.deepEqual({ ...cyte, ...required }, { ...cyte })
})

test('extract gives a Page, at its address after redirects', async (t) => {
  const html = page('Intro', ['/a'], '<p>See <a href="next">the next page</a>.</p>')
  const site = await serve(t, { '/old': redirect('/docs/intro'), '/docs/intro': html })
  const { tokens, ...rest } = await extract(new URL('/old#part', site.url))
  const markdown = `# Intro\n\nSee [the next page](${site.url}/docs/next).\n`
  assert.deepEqual(rest, {
    url: `${site.url}/docs/intro`,
    title: 'Intro',
    markdown,
    links: [
      { title: '/a', url: `${site.url}/a`, type: 'internal' },
      { title: 'the next page', url: `${site.url}/docs/next`, type: 'internal' },
    ],
    description: null,
    lang: 'en',
    author: null,
    published: null,
    contentHash: createHash('sha256').update(markdown).digest('hex'),
  })
  assert.ok(tokens > 0)
  assert.deepEqual(extractHtml(html, { url: rest.url }), { tokens, ...rest })
  assert.deepEqual(extractHtml(Buffer.from(html), { url: rest.url }), { tokens, ...rest })
})

test('Markdown and plain text pass through', async (t) => {
  const text = '# Notes\n\n*As written*, with <b>tags</b>.\n'
  const site = await serve(t, { '/md': typed('text/markdown', text), '/txt': typed('text/plain', text) })
  for (const path of ['/md', '/txt']) assert.equal((await extract(site.url + path)).markdown, text)
})

test('links are in order, each once, titled, and can be filtered', async (t) => {
  const site = await serve(t, {
    '/': page('Home', [], '<p>Read <a href="/guide">the guide</a>.</p>').replace('<body>', `<body>${MENU}`),
  })
  const titles = async (options) => (await links(site.url, options)).map(({ title }) => title)
  assert.deepEqual(await titles(), ['Docs', 'Sign in', 'Home page', 'notes', 'the guide'])
  assert.deepEqual(await titles({ external: true }), ['Sign in'])
  assert.deepEqual(await titles({ internal: true, match: 'HOME' }), ['Home page'])
  assert.deepEqual(await titles({ match: 'auth' }), ['Sign in'])
  assert.deepEqual(await titles({ select: 'main' }), ['the guide'])
  assert.deepEqual(await titles({ remove: 'nav' }), ['the guide'])
})

test('headers, cookies and the user agent are sent in each of their forms', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  await extract(site.url, {
    header: new Headers({ 'X-One': '1' }),
    cookie: ['a=1', 'b=2; c=3'],
    userAgent: 'probe/1',
  })
  await extract(site.url, { header: ['X-One: 1', 'Cookie: a=1'], cookie: 'b=2' })
  const sent = site.requests.map(({ headers }) => [
    headers['x-one'],
    headers.cookie,
    headers['user-agent'].split('/')[0],
  ])
  assert.deepEqual(sent, [
    ['1', 'a=1; b=2; c=3', 'probe'],
    ['1', 'a=1; b=2', 'cyte'],
  ])
})

test('crawl gives a CrawlResult, and writes nothing without output', async (t) => {
  const site = await serve(t, { '/': page('Home', ['/missing', 'https://other.example/']) })
  const cwd = scratch(t)
  process.chdir(cwd)
  const { pages, notes, ...summary } = await crawl(site.url).finally(() => process.chdir(root))
  assert.deepEqual(summary, {
    startUrl: `${site.url}/`,
    pagesVisited: 2,
    pagesSucceeded: 1,
    pagesFailed: 1,
    pagesReused: 0,
    skipped: { scope: 1 },
    truncated: false,
    scope: `${site.url}/**`,
  })
  const { markdown, description, lang, contentHash, tokens } = await extract(site.url)
  const content = { title: 'Home', markdown, description, lang, contentHash, tokens }
  const error = `${site.url}/missing answered HTTP 404 Not Found. Check the address.`
  assert.deepEqual(pages, [
    { url: `${site.url}/`, depth: 0, linksDiscovered: 2, success: true, ...content },
    { url: `${site.url}/missing`, depth: 1, linksDiscovered: 0, success: false, error, code: 'HTTP_STATUS' },
  ])
  assert.deepEqual([notes, fs.readdirSync(cwd)], [[], []])
})

test('crawlStream yields pages as they come, and the summary last', async (t) => {
  let release
  const held = new Promise((resolve) => {
    release = () => resolve(page('A'))
  })
  const site = await serve(t, { '/': page('Home', ['/a', 'https://other.example/']), '/a': () => held })
  const types = []
  for await (const { type } of crawlStream(site.url, { delay: 0, verbose: true })) release(types.push(type))
  assert.deepEqual(types, ['page', 'skipped', 'page', 'summary'])
})

test('leaving the loop stops the crawl', async (t) => {
  const site = await serve(t, { '*': ({ url }) => page(url, [`/${Number(url.slice(1)) + 1}`]) })
  for await (const _ of crawlStream(site.url, { delay: 20, sitemap: false })) break
  await sleep(100)
  const asked = site.requests.length
  await sleep(300)
  assert.equal(site.requests.length, asked)
})

test('a signal stops every job, before or while it runs, and keeps no listener', async (t) => {
  const site = await serve(t, { '/': () => {} })
  for (const job of [extract, links, crawl]) {
    await assert.rejects(job(site.url, { signal: AbortSignal.abort('why') }), {
      code: 'ABORTED',
      cause: 'why',
    })
    const [controller, before] = [new AbortController(), site.hits('/')]
    const running = job(site.url, { signal: controller.signal, timeout: 600 })
    await until(() => site.hits('/') > before)
    controller.abort()
    await assert.rejects(running, { name: 'CyteError', code: 'ABORTED' })
    assert.deepEqual(getEventListeners(controller.signal, 'abort'), [])
  }
})

test('every failure is a CyteError with a code', async (t) => {
  const site = await serve(t, {
    '/pdf': typed('application/pdf', '%PDF'),
    '/film': typed('video/mp4', 'film'),
    '/silent': () => {},
  })
  const dead = await deadAddress(t)
  for (const [job, expected] of [
    [() => extract('http://'), { code: 'INVALID_URL' }],
    [() => extract('file:///etc/hostname'), { code: 'INVALID_URL' }],
    [() => links(42), { code: 'INVALID_URL' }],
    [() => extract(dead), { code: 'NETWORK' }],
    [() => extract(`${site.url}/missing`), { code: 'HTTP_STATUS', status: 404 }],
    [() => extract(`${site.url}/pdf`), { code: 'INVALID_DOCUMENT' }],
    [() => extract(`${site.url}/film`), { code: 'UNSUPPORTED_CONTENT' }],
    [() => extract(`${site.url}/silent`, { timeout: 0.1 }), { code: 'TIMEOUT' }],
    [() => extract(site.url, { allowPrivate: false }), { code: 'PRIVATE_ADDRESS' }],
    [() => extract(site.url, 'fast'), { code: 'INVALID_OPTION' }],
    [() => extract(site.url, { header: 'X: a\r\nY: b' }), { code: 'INVALID_OPTION' }],
    [() => crawl(site.url, { maxPage: 1 }), { code: 'INVALID_OPTION', message: /Did you mean "maxPages"/ }],
    [() => crawl(site.url, { depth: Number.NaN }), { code: 'INVALID_OPTION', message: /--depth/ }],
    [() => crawl(site.url, { downloadMedia: true }), { code: 'INVALID_OPTION' }],
    [async () => extractHtml(null), { code: 'INVALID_OPTION' }],
    [async () => extractHtml('<p>Text', { select: '[' }), { code: 'INVALID_OPTION' }],
  ]) {
    await assert.rejects(job, expected)
    await assert.rejects(job, CyteError)
  }
})

test('it works in worker threads, several at once', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const code = `const { parentPort, workerData } = require('node:worker_threads')
    require(workerData.root).crawl(workerData.url, { delay: 0 }).then(({ pages }) => parentPort.postMessage(pages[0].title))`
  const inWorker = () =>
    once(new Worker(code, { eval: true, workerData: { root, url: site.url } }), 'message')
  assert.deepEqual(await Promise.all([inWorker(), inWorker()]), [['Home'], ['Home']])
})

test('explain tells what a crawl dropped from each page', async (t) => {
  const site = await serve(t, { '/': page('Home', ['https://other.example/']) })
  const [{ dropped }] = (await crawl(site.url, { delay: 0, explain: true })).pages
  assert.deepEqual(
    dropped.map(({ element }) => element),
    ['nav'],
  )
})

test('a burst of calls has at most 32 requests open to one origin', async (t) => {
  let [open, most] = [0, 0]
  const answer = async () => {
    most = Math.max(most, ++open)
    await until(() => most >= 32)
    await sleep(30)
    open--
    return page('Home')
  }
  const site = await serve(t, { '/': answer })
  const controller = new AbortController()
  const burst = Promise.all(Array.from({ length: 100 }, () => extract(site.url)))
  const last = extract(`${site.url}/last`, { signal: controller.signal })
  controller.abort()
  await assert.rejects(last, { code: 'ABORTED' })
  assert.ok(site.requests.length < 100)
  await burst
  assert.equal(most, 32)
})
