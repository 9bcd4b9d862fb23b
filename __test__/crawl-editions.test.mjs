// A crawl keeps to its start's version and language, and takes a folder that only looks like one.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { crawl } from 'cyte'
import { marked, prose, threeJobs } from './support/jobs.mjs'
import { page, redirect, serve, tagged, typed } from './support/site.mjs'

const NAMES = ['install', 'quotas', 'tokens', 'regions']
const withHead = (html, head) => html.replace('<head>', `<head>${head}`)
const under = (folder, names = NAMES) => [folder, ...names.map((name) => folder + name)]

/** One edition of a manual. Each page links to its own, and to `others`. */
function edition(
  folder,
  { others = [], lang = 'en', head = () => '', title = (name) => name, names = NAMES } = {},
) {
  const routes = ['', ...names].map((name, n) => {
    const mark = `mark${folder}${name}`.replace(/\W/g, '').toLowerCase()
    const html = page(title(name || 'Manual'), [...under(folder, names), ...others], marked(mark, prose(n)))
    return [folder + name, tagged(withHead(html, head(name)).replace('lang="en"', `lang="${lang}"`))]
  })
  return Object.fromEntries(routes)
}

async function crawled(site, start, options) {
  const result = await crawl(site.url + start, { delay: 0, retries: 0, ...options })
  const paths = result.pages.filter((it) => it.success).map(({ url }) => url.replace(site.url, ''))
  return Object.assign(paths.sort(), { result })
}

async function assertTakes(t, routes, start, expected, options) {
  const site = await serve(t, routes)
  for (const concurrency of [1, 8]) {
    assert.deepEqual([...(await crawled(site, start, { concurrency, ...options }))], expected.toSorted())
  }
  return site
}

const FOLDERS = ['/docs/', '/docs/1.x/', '/docs/next/', '/docs/fr/']
const manual = () => ({
  ...edition('/docs/', { others: FOLDERS }),
  ...edition('/docs/1.x/', {
    others: FOLDERS,
    names: [...NAMES, 'removed'],
    title: (name) => `${name} (v1.x)`,
  }),
  ...edition('/docs/next/', { others: FOLDERS }),
  ...edition('/docs/fr/', { others: FOLDERS, lang: 'fr', title: (name) => `Le ${name}` }),
})

test('each job keeps the start’s own edition, in a second run and through an outage too', async (t) => {
  const site = await serve(t, manual())
  const jobs = threeJobs(t, site)
  const own = Object.fromEntries(under('/docs/').map((path) => [path, `mark${path.replaceAll('/', '')}`]))
  for (const down of [[], [], under('/docs/').slice(1)]) {
    for (const path of down) site.routes[path] = { status: 503 }
    await jobs.run()
    await jobs.assertHolds(own)
  }
  const { notes } = await jobs.sync()
  assert.match(
    notes.join(),
    /other languages.*: fr\. --all-languages.*other versions.*: 1\.x, next\. --all-versions/,
  )
})

test('the flags take the others, which then stay until a fresh run', async (t) => {
  const jobs = threeJobs(t, await serve(t, manual()))
  const counts = async (options) => {
    await jobs.run(options)
    return Object.values(await jobs.pages()).map((pages) => Object.keys(pages).length)
  }
  assert.deepEqual(await counts({ allLanguages: true }), [10, 10, 10])
  assert.deepEqual(await counts({ allVersions: true }), [21, 21, 21])
  assert.deepEqual(await counts(), [21, 21, 21])
  assert.deepEqual(await counts({ fresh: true }), [5, 5, 5])
})

test('the summary counts what was left out, and --include takes what it names', async (t) => {
  const site = await serve(t, manual())
  assert.deepEqual((await crawled(site, '/docs/')).result.skipped, { version: 2, language: 1 })
  assert.deepEqual(
    [...(await crawled(site, '/docs/', { include: '/docs/fr/**' }))],
    ['/docs/', ...under('/docs/fr/')].sort(),
  )
})

test('from an old version or a translation, the main edition is the other one', async (t) => {
  const site = await serve(t, manual())
  const taken = await crawled(site, '/docs/next/install', { scope: 'host' })
  assert.deepEqual([...taken], ['/docs/', ...under('/docs/next/')].sort())
})

test('a start with no edition takes its language, and the version that is called current', async (t) => {
  const folders = ['/en/2.0/', '/en/stable/', '/ja/stable/']
  const editions = folders.map((folder) => edition(folder, { others: folders, lang: folder.slice(1, 3) }))
  await assertTakes(t, Object.assign({ '/': page('Home', folders) }, ...editions), '/', [
    '/',
    ...under('/en/stable/'),
  ])
})

test('a start that redirects beneath itself keeps its scope, and gives the edition', async (t) => {
  const others = ['/v/16/', '/v/17/', '/v/faq']
  const routes = {
    '/v/': redirect('/v/17/', 302),
    '/v/faq': page('FAQ'),
    ...edition('/v/16/', { others }),
    ...edition('/v/17/', { others }),
  }
  await assertTakes(t, routes, '/v/', ['/v/faq', ...under('/v/17/')])
  routes['/v/'] = `<noscript><meta http-equiv="refresh" content="1; url=17/"></noscript>
    <script>location.replace('17/')</script>Redirecting to <a href="17/">17/</a>...`
  await assertTakes(t, routes, '/v/', ['/v/faq', ...under('/v/17/')])
})

test('an edition may be a query, a name that pages declare, or only a sitemap’s', async (t) => {
  const version = (name) => () => `<meta name="docsearch:version" content="${name}">`
  const own = edition('/d/', { others: ['/d/install?hl=de', '/d/quotas?version=4.2', '/d/bookworm/'] })
  const variants = NAMES.flatMap((name) =>
    ['?hl=de', '?version=4.2'].map((query) => [
      `/d/${name}${query}`,
      page(
        name,
        NAMES.map((it) => it + query),
        `<p>As of ${query}.</p>`,
      ),
    ]),
  )
  const routes = {
    ...own,
    ...Object.fromEntries(variants),
    ...edition('/d/bookworm/', { head: version('bookworm') }),
    ...edition('/d/v3/'),
  }
  routes['/sitemap.xml'] = ({ headers }) =>
    typed(
      'text/plain',
      under('/d/v3/')
        .map((path) => `http://${headers.host}${path}`)
        .join('\n'),
    )
  await assertTakes(t, routes, '/d/', under('/d/'))
})

test('a front page with no closing slash is known by its links', async (t) => {
  const others = ['/docs/next', '/docs/beta']
  const routes = { ...edition('/docs/', { others }), ...edition('/docs/next/'), '/docs/beta': page('Beta') }
  routes['/docs/next'] = routes['/docs/next/']
  await assertTakes(t, routes, '/docs/', [...under('/docs/'), '/docs/beta'])
})

test('an edition may be in an archive, have a name of its own, or end a file’s name', async (t) => {
  const others = ['/d/versions/1_0/', '/d/buster/', '/d/deutsch/', '/d/install.fr.html']
  const routes = {
    ...edition('/d/', { others }),
    ...edition('/d/versions/1_0/', { title: (name) => `${name} (unmaintained)` }),
    ...edition('/d/buster/', { head: (name) => `<link rel="canonical" href="/d/${name}">` }),
    ...edition('/d/deutsch/', { lang: 'de' }),
    '/d/install.fr.html': page('Installer').replace('lang="en"', 'lang="fr"'),
  }
  const taken = await crawled(await serve(t, routes), '/d/')
  // A front page alone shows nothing of what is beneath it.
  assert.deepEqual(
    taken.filter((path) => !/(buster|deutsch)\/$/.test(path)),
    under('/d/').sort(),
  )
})

test('a version is known although most of its pages are translations', async (t) => {
  const others = ['/d/2.0/', '/d/2.0/fr/', '/d/2.0/ja/'].flatMap((folder) => under(folder))
  const translations = ['fr', 'ja'].map((lang) => edition(`/d/2.0/${lang}/`, { lang }))
  const routes = Object.assign(edition('/d/', { others }), edition('/d/2.0/'), ...translations)
  await assertTakes(t, routes, '/d/', under('/d/'))
})

test('hreflang shows a translation whatever its address', async (t) => {
  const pair = (en, de) =>
    `<link rel="alternate" hreflang="en" href="${en}"><link rel="alternate" hreflang="de" href="${de}">`
  const routes = {
    '/': withHead(page('Home', ['/preise', '/start', '/prices']), pair('/', '/start')),
    '/start': withHead(page('Start'), pair('/', '/start')),
    '/prices': withHead(page('Prices'), pair('/prices', '/preise')),
    '/preise': withHead(page('Preise'), pair('/prices', '/preise')),
  }
  const site = await assertTakes(t, routes, '/', ['/', '/prices'])
  assert.equal(site.hits('/start'), 0)
})

test('a parameter on one page is no version, and nor is the next chapter', async (t) => {
  const videos = ['/docs/install?v=1a', '/docs/install?v=2b']
  const routes = {
    ...edition('/docs/', { others: [...videos, '/docs/course/1.1/'] }),
    ...Object.fromEntries(videos.map((path) => [path, page('install', [], `<p>${path}</p>`)])),
    ...edition('/docs/course/1.1/', { others: ['/docs/course/1.2/'] }),
    ...edition('/docs/course/1.2/'),
  }
  await assertTakes(t, routes, '/docs/', Object.keys(routes))
})

for (const [what, folders] of Object.entries({
  'release notes with pages of their own': { '/docs/2.0/': { names: ['changes', 'thanks', 'install'] } },
  'release notes that reuse the names': { '/docs/2.0/': { title: (name) => `Changes to ${name}` } },
  'a folder for each release': { '/docs/releases/2.0/': {}, '/docs/releases/latest/': {} },
  'two versions of an API, of which neither is the start’s': { '/docs/api/v1/': {}, '/docs/api/v2/': {} },
  'departments and programming languages': { '/docs/it/': {}, '/docs/hr/': {}, '/docs/cs/': {} },
  'a guide for developers': {
    '/docs/dev/': { names: ['building', 'testing', 'style', 'install', 'tokens'] },
  },
  'guides to countries, in the start’s language': { '/docs/de/': { title: (name) => `${name} in Germany` } },
})) {
  test(`content is kept: ${what}`, async (t) => {
    const editions = Object.entries(folders).map(([folder, options]) => edition(folder, options))
    const routes = Object.assign(edition('/docs/', { others: Object.keys(folders) }), ...editions)
    await assertTakes(t, routes, '/docs/', Object.keys(routes))
  })
}
