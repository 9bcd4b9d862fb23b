// What crawl, okf and sync share, besides the rule for outages in store-events.test.mjs.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { crawl, search } from 'cyte'
import { app, skip } from './support/apps.mjs'
import { readTree, scratch } from './support/files.mjs'
import { marked, prose, threeJobs } from './support/jobs.mjs'
import { page, redirect, serve, tagged, typed } from './support/site.mjs'
import { counts, manifest, source, tracker } from './support/sync.mjs'

const article = (n, links = [], more = '') => page(`Page ${n}`, links, marked(`mark${n}`, prose(n)) + more)
const numbered = (count, route) => Array.from({ length: count }, (_, n) => route(n + 1))

/** A home page and `count` more beneath `folder`. */
function manual(count, folder = '/docs/') {
  const routes = numbered(count, (n) => [`${folder}p${n}`, tagged(article(n))])
  const home = article(
    0,
    numbered(count, (n) => `p${n}`),
  )
  const marks = [[folder, 'mark0'], ...numbered(count, (n) => [`${folder}p${n}`, `mark${n}`])]
  return { routes: Object.fromEntries([[folder, home], ...routes]), pages: Object.fromEntries(marks) }
}

test('addresses that differ on each request change no file and no record', async (t) => {
  let visit = 0
  const hidden = (key) =>
    Buffer.from([key, ...Buffer.from('ops@a.test').map((byte) => byte ^ key)]).toString('hex')
  const volatile = () => {
    const id = `${++visit}`.padStart(4, '7')
    const more = `<p>See <a href="/docs/p1?utm_campaign=${id}">one</a>, <a href="/shop;jsessionid=9F3C00${id}">the shop</a>
      or <a href="/cdn-cgi/l/email-protection#${hidden(visit)}">our address</a>.</p>
      <p><img alt="Signed" src="/a.png?X-Amz-Date=${id}&amp;X-Amz-Signature=ab${id}"></p>
      <p><img alt="Built" src="/b.${id}beef.png"></p>`
    return article(0, [], more)
  }
  const site = await serve(t, { '/docs/': volatile, '/docs/p1': article(1), '*': typed('image/png', 'PNG') })
  const jobs = threeJobs(t, site, { sitemap: false })
  const run = async () => {
    await jobs.crawl({ downloadMedia: true })
    await jobs.okf()
    return { run: counts(await jobs.sync()), files: [jobs.tree, jobs.bundle].map(readTree) }
  }
  const { files } = await run()

  assert.deepEqual(await run(), { run: { unchanged: 2 }, files })
  assert.equal(site.requests.filter((request) => request.path.includes('.png')).length, 2)
})

test('a notice within a frame that is most of each page replaces nothing', async (t) => {
  const framed = (n, text) => page(`Page ${n}`, n ? [] : ['p1', 'p2'], `${text}<p>${prose(50, 8)}</p>`)
  const paths = ['/docs/', '/docs/p1', '/docs/p2']
  const routes = (text) => Object.fromEntries(paths.map((path, n) => [path, framed(n, text(n))]))
  const site = await serve(
    t,
    routes((n) => marked(`mark${n}`, prose(n, 4))),
  )
  const jobs = threeJobs(t, site)
  await jobs.run()
  Object.assign(
    site.routes,
    routes(() => marked('marknotice', 'Temporarily unavailable.')),
  )
  await jobs.run()
  await jobs.assertHolds(Object.fromEntries(paths.map((path, n) => [path, `mark${n}`])))
})

test('a small site that answers 404 everywhere loses nothing', async (t) => {
  const { routes, pages } = manual(1)
  const jobs = threeJobs(t, await serve(t, routes))
  await jobs.run()
  for (const route in routes) delete routes[route]
  await jobs.run()
  await jobs.assertHolds(pages)
})

test('a new cookie makes each job download again', async (t) => {
  const site = await serve(t, manual(1).routes)
  const jobs = threeJobs(t, site)
  async function conditional(options) {
    site.requests.length = 0
    await jobs.run(options)
    return site.requests.filter(({ headers }) => headers['if-none-match']).length
  }
  const each = [{}, {}, { cookie: 'a=1' }, { cookie: 'a=1', concurrency: 2 }, { cookie: 'a=2' }]
  const asked = []
  for (const options of each) asked.push(await conditional(options))
  assert.deepEqual(asked, [0, 3, 0, 3, 0])
})

test('a section that moves leaves no old files', async (t) => {
  const [old, moved] = [manual(5, '/docs/v1/'), manual(5, '/docs/v2/')]
  const site = await serve(t, { '/docs/': redirect('/docs/v1/'), ...old.routes })
  const jobs = threeJobs(t, site)
  await jobs.run()
  await jobs.assertHolds(old.pages)

  for (const route in site.routes) site.routes[route] = redirect(`/docs/v2/${route.split('/')[3] ?? ''}`)
  Object.assign(site.routes, moved.routes)
  await jobs.run()

  await jobs.assertHolds(moved.pages)
  assert.ok(!fs.existsSync(path.join(jobs.tree, site.folder, 'docs/v1')))
})

test('a site that moves to another host leaves no old files', async (t) => {
  const { routes } = manual(4)
  const [old, moved, output] = [await serve(t, { ...routes }), await serve(t, routes), scratch(t)]
  await crawl(`${old.url}/docs/`, { output, delay: 0, llmsTxt: true })
  for (const route in routes) old.routes[route] = redirect(moved.url + route)

  await crawl(`${old.url}/docs/`, { output, delay: 0, llmsTxt: true })

  assert.deepEqual(fs.readdirSync(output).sort(), ['.cache', moved.folder])
  assert.equal((await search('leases', { folder: output })).length, 5)
})

test('a removed page leaves the state too', async (t) => {
  const site = await serve(t, manual(4).routes)
  site.routes['/docs/p1'] = article(1, [], '<p>withdrawn-secret</p>')
  const jobs = threeJobs(t, site)
  const isInState = (folder) =>
    fs
      .readdirSync(path.join(folder, '.cache'))
      .filter((name) => name.startsWith('state.sqlite'))
      .some((name) => fs.readFileSync(path.join(folder, '.cache', name)).includes('withdrawn-secret'))
  await jobs.run()
  assert.deepEqual([jobs.tree, jobs.bundle].map(isInState), [true, true])
  site.routes['/docs/p1'] = { status: 410 }
  await jobs.run()
  assert.deepEqual([jobs.tree, jobs.bundle].map(isInState), [false, false])
})

test('a hand edit shows in search and in llms-full.txt', async (t) => {
  const site = await serve(t, manual(2).routes)
  const jobs = threeJobs(t, site)
  await jobs.run()
  const files = [path.join(jobs.tree, site.folder, 'docs/p1/index.md'), path.join(jobs.bundle, 'docs/p1.md')]
  for (const file of files)
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll('mark1', 'markmine'))

  await jobs.run()

  const { crawl: tree, okf: bundle } = await jobs.pages()
  assert.deepEqual([tree['/docs/p1'], bundle['/docs/p1']], ['markmine', 'markmine'])
})

test('an app whose data is refused keeps its pages', { skip }, async (t) => {
  const shell = app(`const data = await fetch('/api' + location.pathname)
    show(data.ok ? await data.text() : '<main><h1>Hoppla</h1><p>${prose(7)}</p></main>')`)
  const { routes, pages } = manual(1)
  const data = Object.entries(routes).map(([route, answer]) => [`/api${route}`, answer])
  const site = await serve(t, { '/docs/': shell, '/docs/p1': shell, ...Object.fromEntries(data) })
  const jobs = threeJobs(t, site)
  await jobs.run()
  site.routes['/api/docs/p1'] = { status: 401 }

  const failed = { '/docs/p1': 'SUSPECT_CONTENT' }
  assert.deepEqual(await jobs.run(), { crawl: failed, okf: failed, sync: failed })
  await jobs.assertHolds(pages)
})

test('a killed sync resumes, and asks again for few of its pages', async (t) => {
  const site = await serve(t, manual(60).routes)
  const jobs = threeJobs(t, site)
  await jobs.kill('sync', 50, ['--delay', '20'])
  const killedAt = site.requests.splice(0).length

  assert.deepEqual(counts(await jobs.sync()), { new: 61 })
  assert.ok(site.requests.length < 40, `${site.requests.length} requests after ${killedAt}`)
})

test("a host's sitemaps are read once, however many sources it has", async (t) => {
  const site = await serve(t, { '*': ({ url }) => (url.includes('.') ? { status: 404 } : page(url)) })
  site.routes['/sitemap.xml'] = typed('text/plain', numbered(3, (n) => `${site.url}/s${n}/lone`).join('\n'))
  const sources = numbered(3, (n) => source(site, [`/s${n}/`], { source_id: `s${n}`, follow: true }))

  assert.deepEqual(counts(await tracker(t).sync(manifest(sources))), { new: 6 })
  assert.equal(site.hits('/sitemap.xml'), 1)
})

test('the options for scope choose the same pages in each job', async (t) => {
  const site = await serve(t, {
    '/docs/': article(0, ['p1', 'p2?tab=a', '/blog']),
    '/docs/p1': article(1, ['p3']),
    '/docs/p2': article(2),
    '/docs/p3': article(3),
    '/blog': article(4),
  })
  for (const [options, paths] of [
    [{ depth: 1, stripQuery: true }, ['/docs', '/docs/p1', '/docs/p2']],
    [{ exclude: '/docs/p1*', scope: 'host' }, ['/blog', '/docs']],
    [{ include: '/docs/p1' }, ['/docs', '/docs/p1']],
  ]) {
    const jobs = threeJobs(t, site, options)
    await jobs.run()
    const held = Object.values(await jobs.pages()).map((pages) => Object.keys(pages).sort())
    assert.deepEqual(held, [paths, paths, paths], JSON.stringify(options))
  }
})
