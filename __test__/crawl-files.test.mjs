import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { cyte } from './support/cli.mjs'
import { quickCrawl } from './support/crawl.mjs'
import { readTree, scratch } from './support/files.mjs'
import { page, redirect, serve, tagged, typed } from './support/site.mjs'

/** A site, and a function that crawls it into one folder and gives that host's files. */
async function setUp(t, routes) {
  const [site, output] = [await serve(t, routes), scratch(t)]
  const host = path.join(output, site.folder)
  const recrawl = async (options) => {
    site.requests.length = 0
    const result = await quickCrawl(site.url, { output, retries: 0, ...options })
    return { result, files: readTree(host), names: Object.keys(readTree(host)) }
  }
  return { site, output, host, recrawl }
}

const threePages = () => ({
  '/': tagged(page('Home', ['/a', '/b'])),
  '/a': tagged(page('A')),
  '/b': tagged(page('B')),
})

test('pages are saved by host and route, with the same Markdown as the result', async (t) => {
  const links = ['/docs/intro.html', '/docs/', '/caf%C3%A9']
  const { recrawl, output } = await setUp(t, { '*': ({ url }) => page(url, links) })
  const { result, names } = await recrawl()
  assert.deepEqual(names, ['café/index.md', 'docs/index.md', 'docs/intro/index.md', 'index.md'])
  for (const { filePath, markdown } of result.pages) assert.equal(fs.readFileSync(filePath, 'utf8'), markdown)
  assert.equal(fs.readFileSync(path.join(output, '.cache/.gitignore'), 'utf8'), '*\n')
})

test('no two pages share a file, and every name is legal and inside the folder', async (t) => {
  const links = [
    ...[
      '/a',
      '/a/',
      '/a.html',
      '/a.php',
      '/A',
      '/a?x=1',
      '/a?x=2',
      '/a?x-1',
      '/a//',
      '/a/index.md/b',
      '/_errors.json/',
    ],
    ...[
      '/caf%C3%A9',
      '/cafe%CC%81',
      '/..%2f..%2fout',
      '/%2e%2e%5cout',
      '/con',
      '/b:c*d',
      '/b.',
      '/b%00',
      '/.git/x',
    ],
    ...[
      `/${'long'.repeat(200)}`,
      `/${'long'.repeat(200)}er`,
      `/${Array.from({ length: 20 }, (_, i) => `${i}${'x'.repeat(80)}`).join('/')}`,
    ],
  ]
  const { recrawl, output, site } = await setUp(t, { '*': ({ url }) => page(encodeURIComponent(url), links) })
  const { result, names } = await recrawl()
  assert.equal(result.pagesSucceeded, links.length + 1)
  assert.equal(new Set(names.map((name) => name.normalize().toLowerCase())).size, links.length + 1)
  assert.deepEqual(fs.readdirSync(output).sort(), ['.cache', site.folder])
  for (const name of names.flatMap((name) => name.split('/')))
    assert.doesNotMatch(name, /[<>:"\\|?*\0]|^\.|[. ]$|^con$|^.{200}/)
})

test('the same site gives the same bytes, whatever the order of arrival', async (t) => {
  const links = Array.from({ length: 12 }, (_, i) => [`/${i}`, `/${i}.html`, `/${i}/copy`]).flat()
  const answer = ({ url }) => page(url.endsWith('copy') ? 'Copy' : url, links)
  const { site } = await setUp(t, {
    '*': (request) => new Promise((resolve) => setTimeout(resolve, Math.random() * 30, answer(request))),
  })
  const [first, second] = [scratch(t), scratch(t)]
  await quickCrawl(site.url, { output: first, maxPages: 20, concurrency: 16 })
  await quickCrawl(site.url, { output: second, maxPages: 20, concurrency: 1 })
  assert.deepEqual(readTree(first), readTree(second))
})

test('failures go to _errors.json, which a clean run removes', async (t) => {
  const { site, recrawl } = await setUp(t, { '/': page('Home', ['/a']) })
  const [error] = JSON.parse((await recrawl()).files['_errors.json'])
  assert.deepEqual([error.url, error.code], [`${site.url}/a`, 'HTTP_STATUS'])
  site.routes['/a'] = page('A')
  assert.deepEqual((await recrawl()).names, ['a/index.md', 'index.md'])
})

test('a re-crawl asks what has changed, and rewrites only that', async (t) => {
  const date = 'Wed, 01 Jan 2025 00:00:00 GMT'
  const dated = ({ headers }) =>
    headers['if-modified-since'] === date
      ? { status: 304 }
      : { headers: { 'last-modified': date }, body: page('B') }
  const { site, host, recrawl } = await setUp(t, { ...threePages(), '/b': dated })
  const inodes = () => ['.', 'a', 'b'].map((folder) => fs.statSync(path.join(host, folder, 'index.md')).ino)
  const first = await recrawl()
  const before = inodes()
  site.routes['/a'] = tagged(page('A, revised'))
  const { result, files } = await recrawl()
  assert.deepEqual([result.pagesSucceeded, result.pagesReused], [3, 2])
  assert.deepEqual(
    result.pages.find(({ title }) => title === 'B'),
    first.result.pages[2],
  )
  assert.match(files['a/index.md'], /A, revised/)
  assert.deepEqual(
    inodes().map((inode, i) => inode === before[i]),
    [true, false, true],
  )
})

test('a file that was deleted comes back, even though its page is unchanged', async (t) => {
  const { host, recrawl } = await setUp(t, threePages())
  const { files } = await recrawl()
  fs.rmSync(host, { recursive: true })
  assert.deepEqual((await recrawl()).files, files)
})

test('changed options, and fresh, reuse nothing', async (t) => {
  const { recrawl } = await setUp(t, threePages())
  await recrawl()
  const { result, files } = await recrawl({ frontmatter: true })
  assert.deepEqual([result.pagesReused, files['index.md'].startsWith('---')], [0, true])
  assert.equal((await recrawl({ frontmatter: true, concurrency: 2 })).result.pagesReused, 3)
  assert.equal((await recrawl({ frontmatter: true, fresh: true })).result.pagesReused, 0)
  assert.equal((await recrawl({ frontmatter: true, cookie: 'who=another' })).result.pagesReused, 0)
})

test('an outage never removes or empties a file', async (t) => {
  const { site, recrawl } = await setUp(t, threePages())
  const { files } = await recrawl()
  const outages = [
    { '/a': { status: 503 }, '/b': '' },
    { '/a': redirect('/', 302), '/b': { status: 403 } },
    { '/': { status: 404 }, '/a': { status: 404 }, '/b': { status: 404 } },
  ]
  for (const outage of outages) {
    Object.assign(site.routes, outage)
    const { '_errors.json': _, ...after } = (await recrawl()).files
    assert.deepEqual(after, files)
  }
})

test('a page that is gone loses its file, linked or not, unless someone edited that', async (t) => {
  const links = ['/linked', '/unlinked', '/orphan', '/edited', '/moved']
  const { site, host, recrawl } = await setUp(
    t,
    Object.fromEntries(['/', ...links].map((link) => [link, page(link, links)])),
  )
  await recrawl()
  fs.appendFileSync(path.join(host, 'edited/index.md'), 'My notes')
  fs.writeFileSync(path.join(host, 'linked/mine.txt'), 'Mine')
  const gone = { status: 410 }
  Object.assign(site.routes, {
    '/': page('Home', ['/linked', '/moved']),
    '/orphan': page('Orphan'),
    '/new': page('New'),
  })
  Object.assign(site.routes, {
    '/linked': gone,
    '/unlinked': gone,
    '/edited': gone,
    '/moved': redirect('/new'),
  })
  const { result, names } = await recrawl()
  assert.deepEqual(names, [
    '_errors.json',
    'edited/index.md',
    'index.md',
    'linked/mine.txt',
    'new/index.md',
    'orphan/index.md',
  ])
  assert.deepEqual([result.pagesSucceeded, result.pagesFailed], [3, 1])
})

test('clean removes only this host’s folder, and only once the start has answered', async (t) => {
  const { site, output, host, recrawl } = await setUp(t, threePages())
  const { files } = await recrawl()
  for (const folder of [host, output]) fs.writeFileSync(path.join(folder, 'mine.txt'), 'Mine')
  site.routes['/'] = { status: 500 }
  assert.ok((await recrawl({ clean: true })).names.includes('mine.txt'))
  Object.assign(site.routes, threePages())
  assert.deepEqual((await recrawl({ clean: true })).files, files)
  assert.ok(fs.existsSync(path.join(output, 'mine.txt')))
})

test('the default folder is added to .gitignore once, in the file’s own style', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  for (const [before, flags, after] of [
    [undefined, [], 'cyte/\n'],
    ['a\r\nb', [], 'a\r\nb\r\ncyte/\r\n'],
    ['\ufeff/cyte\r\n', [], '\ufeff/cyte\r\n'],
    ['a\n', ['-o', 'elsewhere'], 'a\n'],
  ]) {
    const cwd = scratch(t)
    if (before) fs.writeFileSync(path.join(cwd, '.gitignore'), before)
    await cyte([site.url, '--deep', '--delay', '0', ...flags], { cwd })
    assert.equal(fs.readFileSync(path.join(cwd, '.gitignore'), 'utf8'), after)
  }
})

test('downloadMedia saves each image once, and one that cannot be had keeps its address', async (t) => {
  const images = (...sources) =>
    `<p>Pictures:</p>${sources.map((src) => `<p><img alt="A picture" src="${src}"></p>`).join('')}`
  const { site, recrawl } = await setUp(t, {
    '/': page('Home', ['/docs/a'], images('/my%20chart.png', '/huge.png', '/missing.png')),
    '/docs/a': page('A', [], images('/my%20chart.png', '/tool.exe')),
    '/my%20chart.png': typed('image/png', 'PNG bytes'),
    '/tool.exe': typed('image/gif', 'GIF bytes'),
    '/huge.png': typed('image/png', 'x'.repeat(5000)),
  })
  const { result, files } = await recrawl({ downloadMedia: true, maxBytes: 2000 })
  const shown = ({ markdown, filePath }) =>
    [...markdown.matchAll(/!\[.*?]\((.*?)\)/g)].map(([, to]) =>
      to.startsWith('http')
        ? to.slice(site.url.length)
        : fs.readFileSync(path.join(filePath, '..', decodeURI(to)), 'utf8'),
    )
  assert.deepEqual(result.pages.map(shown), [
    ['PNG bytes', '/huge.png', '/missing.png'],
    ['PNG bytes', 'GIF bytes'],
  ])
  assert.deepEqual(
    [site.hits('/my%20chart.png'), Object.keys(files).filter((name) => name.endsWith('.exe'))],
    [1, []],
  )
  assert.match(result.notes.join(), /Images not saved.*: 2/)
  assert.deepEqual((await recrawl({ downloadMedia: true, maxBytes: 2000 })).files, files)
  assert.equal(site.hits('/my%20chart.png'), 0)
})

test('credentials reach neither the output nor the store', async (t) => {
  const { site, output } = await setUp(t, { '/': tagged(page('Home', ['/missing'])) })
  const url = site.url.replace('//', '//ann:hunter2@')
  const result = await quickCrawl(url, { output, header: 'X-Key: hunter2', cookie: 'id=hunter2' })
  assert.equal(site.requests.at(-1).headers.authorization, `Basic ${btoa('ann:hunter2')}`)
  const files = fs.readdirSync(output, { recursive: true }).map((file) => path.join(output, file))
  const stored = files
    .filter((file) => fs.statSync(file).isFile())
    .map((file) => fs.readFileSync(file, 'latin1'))
  assert.doesNotMatch(JSON.stringify([result, stored]), /hunter2/)
})

test('a site that vanishes all at once keeps its files, and so does a page that turns blank', async (t) => {
  const links = ['/a', '/b', '/c']
  const { site, recrawl } = await setUp(t, { '*': ({ url }) => page(url, links) })
  const { 'index.md': _, ...children } = (await recrawl()).files
  const outages = [
    [{ '/a': '<html><body></body></html>' }, /^$/],
    [{ '/': page('Parked'), '/a': undefined, '*': { status: 404 } }, /Kept 3 stored pages/],
    [{ '/': undefined, '/notice': page('Maintenance'), '*': redirect('/notice') }, /Kept 4 stored pages/],
  ]
  for (const [routes, note] of outages) {
    Object.assign(site.routes, routes)
    const { result, files } = await recrawl()
    assert.deepEqual({ ...files, ...children }, files)
    assert.match(result.notes.join(), note)
  }
})

test('a page whose address is respelled keeps its file', async (t) => {
  const { site, recrawl } = await setUp(t, { '/': page('Home', ['/a.html']), '/a.html': page('A') })
  await recrawl()
  Object.assign(site.routes, {
    '/': page('Home', ['/a/']),
    '/a.html': redirect('/a/'),
    '/a/': page('A, moved'),
  })
  const { names, files } = await recrawl()
  assert.deepEqual(names, ['a/index.md', 'index.md'])
  assert.match(files['a/index.md'], /A, moved/)
})

test('a site with and without www. is one folder', async (t) => {
  const proxy = await serve(t, {
    'http://site.invalid/': page('Home', ['http://www.site.invalid/a']),
    'http://www.site.invalid/a': page('A'),
  })
  const output = scratch(t)
  await quickCrawl('http://site.invalid', { output, proxy: proxy.url })
  assert.deepEqual(Object.keys(readTree(output)), ['site.invalid/a/index.md', 'site.invalid/index.md'])
})

test('markdown: false leaves the text out of the result, and not out of the files', async (t) => {
  const { recrawl } = await setUp(t, { '/': page('Home') })
  const { result, files } = await recrawl({ markdown: false })
  assert.equal(result.pages[0].markdown, '')
  assert.match(files['index.md'], /all about Home/)
})
