import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { crawlStream } from 'cyte'
import { cyte, start, until } from './support/cli.mjs'
import { quickCrawl } from './support/crawl.mjs'
import { readTree, scratch } from './support/files.mjs'
import { page, redirect, serve } from './support/site.mjs'

const CONCURRENCY = 4

/** Sixty pages in a tree, with a sitemap, clashing names, duplicates, redirects and dead links. */
function awkwardSite() {
  const routes = {
    '/sitemap.xml': '<urlset><url><loc>/listed</loc></url></urlset>',
    '/listed': page('Listed'),
  }
  for (let n = 0; n < 60; n++) {
    const children = [1, 2, 3].map((i) => n * 3 + i).filter((child) => child < 60)
    const extras = n % 10 === 0 ? [`/P${n}`, `/copy${n}`, `/alias${n}`, `/dead${n}`] : []
    routes[n ? `/p${n}` : '/'] = page(`Page ${n}`, [...children.map((child) => `/p${child}`), ...extras])
    Object.assign(routes, {
      [`/P${n}`]: page(`Upper ${n}`),
      [`/copy${n}`]: page('Copy'),
      [`/alias${n}`]: redirect(`/only${n}`),
    })
    routes[`/only${n}`] = page(`Only by alias ${n}`)
  }
  return routes
}

const crawlInto = (site, output) => [
  'crawl',
  site.url,
  '-o',
  output,
  '--delay',
  '0',
  '--concurrency',
  `${CONCURRENCY}`,
]

/** How many page requests were repeats. */
function repeats(site) {
  const paths = site.requests
    .map((request) => request.path)
    .filter((path) => !/\.(txt|xml)$|^\/only/.test(path))
  return paths.length - new Set(paths).size
}

test('killed at 20 random moments, a crawl resumes to the same files', async (t) => {
  const [site, unbroken] = [await serve(t, awkwardSite()), scratch(t)]
  await cyte(crawlInto(site, unbroken))
  const total = site.requests.length
  let seed = 7
  for (let round = 0; round < 20; round++) {
    seed = (seed * 48271) % 2147483647
    const [moment, output] = [1 + (seed % (total - 10)), scratch(t)]
    site.requests.length = 0
    const { child, ended } = start(crawlInto(site, output))
    site.onRequest = () => site.requests.length === moment && child.kill('SIGKILL')
    assert.equal((await ended).code, null)
    site.onRequest = undefined
    assert.equal((await cyte(crawlInto(site, output))).code, 0)
    assert.deepEqual(readTree(output), readTree(unbroken), `killed at request ${moment}`)
    assert.ok(repeats(site) <= CONCURRENCY, `${repeats(site)} repeats after a kill at request ${moment}`)
  }
})

test('Ctrl-C keeps the pages and the error report, prints the summary and exits 130', async (t) => {
  const site = await serve(t, {
    '/': page('Home', ['/dead', '/hangs', '/a']),
    '/hangs': () => {},
    '/a': page('A'),
  })
  const output = scratch(t)
  const { child, ended } = start([...crawlInto(site, output), '--json'])
  // A page that hangs does not keep later ones from the disk.
  await until(() => fs.existsSync(path.join(output, site.folder, 'a/index.md')))
  child.kill('SIGINT')
  const { code, stdout } = await ended
  const { pagesSucceeded, pagesFailed, truncated } = JSON.parse(stdout)
  assert.deepEqual([code, pagesSucceeded, pagesFailed, truncated], [130, 2, 1, true])
  assert.match(readTree(output)[`${site.folder}/_errors.json`], /\/dead/)

  site.routes['/hangs'] = page('Answers now')
  site.requests.length = 0
  assert.equal(JSON.parse((await cyte([...crawlInto(site, output), '--json'])).stdout).pagesSucceeded, 3)
  assert.deepEqual(
    site.requests.map((request) => request.path),
    ['/robots.txt', '/hangs'],
  )
})

test('a run with other options does not resume, and one that ended is not resumed either', async (t) => {
  const [site, output] = [await serve(t, awkwardSite()), scratch(t)]
  for await (const _ of crawlStream(site.url, { output, delay: 0 })) break
  await quickCrawl(site.url, { output, links: false })
  await quickCrawl(site.url, { output, links: false })
  assert.equal(site.hits('/'), 3)
})

test('a second run on one folder is refused', async (t) => {
  const [site, output] = [await serve(t, { '/': () => {} }), scratch(t)]
  const first = start(crawlInto(site, output))
  await until(() => site.hits('/'))
  const { code, stderr } = await cyte(crawlInto(site, output))
  first.child.kill('SIGKILL')
  await first.ended
  assert.equal(code, 1)
  assert.match(stderr, /^cyte: Another cyte run is using .*\n$/)
})

test('after a full disk, the same command carries on', async (t) => {
  const [site, unbroken, output] = [await serve(t, awkwardSite()), scratch(t), path.join(scratch(t), 'disk')]
  const mount = (options) => spawnSync('mount', ['-t', 'tmpfs', '-o', options, 'tmpfs', output]).status === 0
  fs.mkdirSync(output)
  if (!mount('size=600k')) return t.skip('SKIPPED: mounting a small disk needs root on Linux')
  try {
    const full = await cyte(crawlInto(site, output))
    assert.equal(full.code, 1)
    assert.match(full.stderr, /cyte: .*space.*\n$/)
    assert.ok(Object.keys(readTree(output)).length > 0)
    assert.ok(mount('remount,size=50m'))
    assert.equal((await cyte(crawlInto(site, output))).code, 0)
    assert.equal(site.hits('/'), 1)
    await cyte(crawlInto(site, unbroken))
    assert.deepEqual(readTree(output), readTree(unbroken))
  } finally {
    spawnSync('umount', [output])
  }
})

test('a slow reader slows the crawl, so pages never pile up', async (t) => {
  const links = Array.from({ length: 1000 }, (_, i) => `/${i}`)
  const site = await serve(t, { '/': page('Home', links), '*': ({ url }) => page(url) })
  for await (const _ of crawlStream(site.url, { delay: 0, sitemap: false })) {
    await sleep(1000)
    break
  }
  assert.ok(site.requests.length < 600, `${site.requests.length} requests`)
})
