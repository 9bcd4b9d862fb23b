// Linked documents and local folders, through crawl, okf and sync alike.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { crawl, okf, sync } from 'cyte'
import { cyte, until } from './support/cli.mjs'
import { readTree, scratch } from './support/files.mjs'
import { marked, prose, threeJobs } from './support/jobs.mjs'
import { page, serve, tagged, typed } from './support/site.mjs'
import { docx, paragraph } from './support/zip.mjs'

const NO_FAILURES = { crawl: {}, okf: {}, sync: {} }
const inEachJob = (failures) => ({ crawl: failures, okf: failures, sync: failures })
const word = (mark) => docx(paragraph(`${mark} leases. ${prose(1)}`))
const spec = (description, more) =>
  JSON.stringify({ openapi: '3.0.0', info: { title: 'API', description }, ...more })

async function siteWithDocuments(t) {
  const links = ['plan.docx', 'rates.csv', 'download', 'api.json', 'app.js', 'data.json', 'all.zip']
  return serve(t, {
    '/docs/': page('Home', links, marked('markhome', prose(2))),
    '/docs/plan.docx': typed('application/octet-stream', word('markplan')),
    '/docs/rates.csv': typed('text/csv', 'Name,Kind\nmarkrates,leases'),
    '/docs/download': typed('application/msword', word('markdownload')),
    '/docs/api.json': typed('application/json', spec('markapi leases.')),
    '/docs/app.js': typed('text/javascript', 'markscript(leases)'),
    '/docs/data.json': typed('application/json', '["markdata leases"]'),
  })
}
const MARKS = {
  '/docs/': 'markhome',
  '/docs/plan.docx': 'markplan',
  '/docs/rates.csv': 'markrates',
  '/docs/download': 'markdownload',
  '/docs/api.json': 'markapi',
}

test('without --documents, each job counts those that it passed over', async (t) => {
  const site = await siteWithDocuments(t)
  const jobs = threeJobs(t, site)
  for (const job of [jobs.crawl, jobs.okf, jobs.sync]) {
    assert.ok((await job()).notes.includes('Passed over 3 documents. --documents reads them.'))
  }
  await jobs.assertHolds({ '/docs/': 'markhome' })
  assert.equal(site.hits('/docs/plan.docx'), 0)
})

test('documents are pages like any other, and stay fresh once they are stored', async (t) => {
  const site = await siteWithDocuments(t)
  const jobs = threeJobs(t, site)
  assert.deepEqual(await jobs.run({ documents: true }), NO_FAILURES)
  await jobs.assertHolds(MARKS)

  site.routes['/docs/plan.docx'].body = word('markrevised')
  site.routes['/docs/download'].body = word('markcut').subarray(0, 200)
  site.routes['/docs/api.json'].body = '{"error":"maintenance"}'
  const failures = { '/docs/download': 'INVALID_DOCUMENT', '/docs/api.json': 'UNSUPPORTED_CONTENT' }
  assert.deepEqual(await jobs.run(), inEachJob(failures))
  await jobs.assertHolds({ ...MARKS, '/docs/plan.docx': 'markrevised' })
})

test('a document may be anywhere on the host, where it outlasts an outage, but on no other host', async (t) => {
  const other = await serve(t)
  const site = await serve(t, {
    '/docs/': page(
      'Home',
      ['lost', '/uploads/a.docx', '/uploads/b', `${other.url}/c.docx`],
      marked('markhome', prose(2)),
    ),
    '/uploads/a.docx': typed('application/msword', word('marka')),
  })
  const jobs = threeJobs(t, site, { documents: true })
  await jobs.run()
  assert.deepEqual([site.hits('/uploads/b'), other.requests], [0, []])
  site.routes['/docs/'] = { status: 503 }
  site.routes['/uploads/a.docx'].body = word('markb')
  await jobs.run()
  await jobs.assertHolds({ '/docs/': 'markhome', '/uploads/a.docx': 'markb' })
})

test("a viewer's page follows its document, and outlasts an outage of any part", async (t) => {
  const paths = { '/a': { $ref: 'a.json' } }
  const operation = (mark) =>
    typed('application/json', JSON.stringify({ get: { summary: `${mark} leases` } }))
  const site = await serve(t, {
    '/docs/': tagged('<redoc spec-url="/api.json"></redoc>'),
    '/api.json': typed('application/json', spec(prose(3), { paths })),
    '/a.json': operation('markone'),
  })
  const jobs = threeJobs(t, site)
  await jobs.run()
  site.routes['/a.json'] = operation('marktwo')
  assert.deepEqual(await jobs.run(), NO_FAILURES)
  site.routes['/a.json'] = { status: 503 }
  assert.equal((await jobs.run()).sync['/docs'], 'HTTP_STATUS')
  await jobs.assertHolds({ '/docs/': 'marktwo' })
})

/** A folder with `docs/` in it, which `threeJobs` takes for a site. */
function localSite(t, files) {
  const root = scratch(t)
  const at = (name) => path.join(root, 'docs', name)
  const write = (name, content) => {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true })
    fs.writeFileSync(at(name), content)
  }
  for (const file of Object.entries(files)) write(...file)
  return { url: pathToFileURL(root).href, root, at, write }
}
const note = (mark) => `# Note\n\n${mark} leases. ${prose(mark.length)}\n`

test('a folder is read less what is hidden, ignored, unknown or outside it', async (t) => {
  const site = localSite(t, {
    'a.html': page('A', [], marked('marka', prose(1))),
    'deep/plan.docx': word('markplan'),
    'deep/search.md': 'marksearch leases',
    'deep/.gitignore': 'drafts/\r\n*.log\r\n',
    'deep/drafts/b.md': note('markignored'),
    'deep/run.log': note('markignored'),
    'deep/~$plan.docx': 'marklock',
    '.notes/c.md': note('markhidden'),
    'server.key': note('markkey'),
    '../outside/d.md': note('markoutside'),
  })
  fs.symlinkSync('../outside', site.at('linked'))
  fs.symlinkSync('../outside/d.md', site.at('d.md'))
  const jobs = threeJobs(t, site)
  assert.deepEqual(await jobs.run(), NO_FAILURES)
  await jobs.assertHolds({
    '/docs/a.html': 'marka',
    '/docs/deep/plan.docx': 'markplan',
    '/docs/deep/search.md': 'marksearch',
  })
  const pages = (folder) =>
    Object.keys(readTree(folder)).filter((file) => !/^(docs\/)?(llms|log|index|manifest|\.git)/.test(file))
  assert.deepEqual(pages(jobs.tree), [
    'docs/a/index.md',
    'docs/deep/plan.docx/index.md',
    'docs/deep/search/index.md',
  ])
  assert.deepEqual(pages(jobs.bundle), ['a.md', 'deep/index.md', 'deep/plan.docx.md', 'deep/search.md'])
})

test("a folder's edits, removals and new rules go through, and a lost folder costs nothing", async (t) => {
  const names = ['a', 'bb', 'ccc', 'dddd', 'eeeee']
  const site = localSite(t, Object.fromEntries(names.map((name) => [`${name}.md`, note(`mark${name}`)])))
  const jobs = threeJobs(t, site)
  await jobs.run()
  site.write('a.md', 'markshort leases')
  fs.rmSync(site.at('bb.md'))
  site.write('.gitignore', 'ccc.md')
  fs.renameSync(site.at('dddd.md'), site.at('moved.md'))
  assert.deepEqual(await jobs.run(), NO_FAILURES)
  const marks = { '/docs/a.md': 'markshort', '/docs/moved.md': 'markdddd', '/docs/eeeee.md': 'markeeeee' }
  await jobs.assertHolds(marks)

  fs.renameSync(site.at(''), path.join(site.root, 'unmounted'))
  assert.notDeepEqual((await jobs.run()).sync, {})
  await jobs.assertHolds(marks, 'with no folder')
  fs.mkdirSync(site.at(''))
  await jobs.run()
  await jobs.assertHolds(marks, 'with an empty folder')
})

test('an unchanged file is not converted again, and a changed one is, whatever its date', async (t) => {
  const site = localSite(t, { 'a.md': 'One.', 'b.md': 'Two.' })
  const run = () => crawl(site.at(''), { output: path.join(site.root, 'out') })
  const date = new Date('2020-01-01')
  fs.utimesSync(site.at('a.md'), date, date)
  await until(async () => (await run()).pagesReused === 2)
  site.write('a.md', 'Uno.')
  fs.utimesSync(site.at('a.md'), date, date)
  const { pages, pagesReused } = await run()
  assert.deepEqual([pages.map(({ markdown }) => markdown), pagesReused], [['Uno.', 'Two.'], 1])
})

test('a folder that has moved keeps its files, and its links stay within its bundle', async (t) => {
  const site = localSite(t, {
    'a.md': `${note('marka')}\n[B](<deep/b c.md>)\n`,
    'deep/b c.md': note('markb'),
    'c.md': note('markcc'),
  })
  const [tree, bundle] = [scratch(t), scratch(t)]
  const run = async (folder) => {
    await crawl(folder, { output: tree })
    await okf(folder, { output: bundle, viz: false, llm: false })
    return [tree, bundle].map((output) => Object.keys(readTree(output)))
  }
  const before = await run(site.at(''))
  const moved = path.join(scratch(t), 'docs')
  fs.renameSync(site.at(''), moved)
  assert.deepEqual(await run(moved), before)
  assert.match(readTree(bundle)['a.md'], /\[B\]\(<?deep\/b%20c\.md>?\)/)
  await assert.rejects(okf(localSite(t, { 'z.md': 'Z.' }).at(''), { output: bundle }), {
    message: /another site/,
  })
})

test('the commands take a folder, never read their own output, and bound it by globs and depth', async (t) => {
  const site = localSite(t, { 'a.md': 'A.', 'b/b.md': 'B.', 'b/c/c.md': 'C.' })
  const run = async (...args) => cyte(args, { cwd: site.at('') })
  const found = async (...args) => {
    const { pages } = JSON.parse((await run('crawl', '.', '-o', 'out', '--json', ...args)).stdout)
    return pages.map(({ markdown }) => markdown).join('')
  }
  assert.deepEqual([await found(), await found()], ['A.B.C.', 'A.B.C.'])
  assert.deepEqual(
    [await found('--include', '/b'), await found('--exclude', 'docs'), await found('--depth', '2')],
    ['B.C.', 'A.B.C.', 'A.B.'],
  )
  assert.match((await run('crawl', './b', '-o', '.')).stderr, /holds the folder that is read/)
  assert.match((await run('crawl', './lost')).stderr, /Cannot read .*lost/)
  assert.equal((await run('sync', './b')).code, 0)
  const { records } = JSON.parse((await run('export')).stdout)
  assert.deepEqual(
    records.map((record) => record.section_path),
    ['B', 'C/C'],
  )
})

test('a program that takes addresses from others reads no folder', async (t) => {
  const site = localSite(t, { 'a.md': 'A.' })
  const options = { allowPrivate: false }
  for (const start of [site.at(''), site.url])
    await assert.rejects(crawl(start, options), { code: 'INVALID_URL' })
  await assert.rejects(sync(site.at(''), { store: scratch(t), ...options }), { code: 'INVALID_MANIFEST' })
  const web = await serve(t, {
    '/': page('Home', [`${site.url}/docs/a.md`, '/away']),
    '/away': { status: 302, headers: { location: `${site.url}/docs/a.md` } },
  })
  assert.equal((await crawl(web.url, { delay: 0 })).pagesSucceeded, 1)
})
