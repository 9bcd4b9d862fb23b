// A saved session: who gets its cookies, and that nothing else does.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import test from 'node:test'
import { extract } from 'cyte'
import { app, skip } from './support/apps.mjs'
import { cyte } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { marked, prose, threeJobs } from './support/jobs.mjs'
import { page, redirect, serve, tagged } from './support/site.mjs'

const SECRET = 's3ssion-0f-ann'
const cookie = (name, value, more) => ({ name, value, domain: '127.0.0.1', path: '/', expires: -1, ...more })
const session = cookie('sid', SECRET, { httpOnly: true })
const cookiesSent = (site) => site.requests.map(({ headers }) => headers.cookie)

function save(t, content) {
  const file = path.join(scratch(t), 'state')
  fs.writeFileSync(file, content)
  return file
}

test('each format gives the same cookies, however it was saved', async (t) => {
  const site = await serve(t, { '/docs/': page('Docs') })
  const cookies = [
    session,
    cookie('old', '1', { expires: 1000 }),
    cookie('deep', '1', { path: '/admin' }),
    cookie('foreign', '1', { domain: '.example.com' }),
  ]
  const line = (it) =>
    [
      (it.httpOnly ? '#HttpOnly_' : '') + it.domain,
      'FALSE',
      it.path,
      'FALSE',
      Math.max(0, it.expires),
      it.name,
      it.value,
    ].join('\t')
  const netscape = ['# Netscape HTTP Cookie File', '', ...cookies.map(line), ''].join('\n')
  const texts = [JSON.stringify({ cookies, origins: [] }), JSON.stringify(cookies), netscape]
  const files = texts.flatMap((text) => [
    text,
    `\ufeff${text.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${text}`, 'utf16le'),
  ])
  for (const storageState of [{ cookies }, ...files.map((content) => save(t, content))])
    await extract(`${site.url}/docs/`, { storageState })
  assert.deepEqual(cookiesSent(site), Array(10).fill(`sid=${SECRET}`))
})

test('a value beyond ASCII is sent as UTF-8', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  await extract(site.url, { storageState: { cookies: [cookie('city', 'Köln')] } })
  assert.equal(String(Buffer.from(cookiesSent(site)[0], 'latin1')), 'city=Köln')
})

test('a file that cannot be used is refused without being quoted', async (t) => {
  const contents = [
    '',
    `sid=${SECRET}`,
    `{"cookies": ["${SECRET}"]}`,
    `{"cookies": ${SECRET}`,
    `{"sid": "${SECRET}"}`,
  ]
  for (const storageState of [
    ...contents.map((content) => save(t, content)),
    `{"sid": "${SECRET}"}`,
    'missing.json',
  ]) {
    await assert.rejects(extract('http://127.0.0.1:1/', { storageState }), ({ code, message }) => {
      assert.deepEqual(
        [code, message.includes('--storage-state'), message.includes(SECRET)],
        ['INVALID_OPTION', true, false],
      )
      return true
    })
  }
})

test('a cookie goes to no other host or port, and the server may renew it', async (t) => {
  const other = await serve(t, { '*': page('Other') })
  const site = await serve(t, {
    '/': { status: 302, headers: { location: '/port', 'set-cookie': 'sid=renewed; Path=/port' } },
    '/port': redirect(other.url, 302),
    '/host': redirect(`http://localhost:${other.port}/`, 302),
  })
  for (const start of ['/', '/host'])
    await extract(site.url + start, { storageState: { cookies: [session] } })
  assert.deepEqual(cookiesSent(site), [`sid=${SECRET}`, 'sid=renewed', `sid=${SECRET}`])
  assert.deepEqual(cookiesSent(other), [undefined, undefined])
})

test('crawl, okf and sync pass a login, store no part of it, and reuse their pages', async (t) => {
  const guard = (html) => (request) =>
    request.headers.cookie === `sid=${SECRET}` ? tagged(html)(request) : { status: 401 }
  const site = await serve(t, {
    '/docs/': guard(page('Home', ['/docs/a', '/docs/logout'], marked('markhome', prose(1)))),
    '/docs/a': guard(page('A', [], marked('marka', prose(2)))),
  })
  const jobs = threeJobs(t, site, { storageState: save(t, JSON.stringify({ cookies: [session] })) })
  assert.deepEqual(await jobs.run(), { crawl: {}, okf: {}, sync: {} })
  await jobs.assertHolds({ '/docs/': 'markhome', '/docs/a': 'marka' })
  assert.equal(site.hits('/docs/logout'), 0)
  const files = fs.readdirSync(jobs.cwd, { recursive: true }).map((name) => path.join(jobs.cwd, name))
  assert.ok(!files.some((file) => fs.statSync(file).isFile() && fs.readFileSync(file).includes(SECRET)))

  const exportedAgain = {
    cookies: [{ ...session, expires: 4e9 }, cookie('ad', '1', { domain: 'example.com' })],
  }
  assert.equal((await jobs.crawl({ storageState: exportedAgain })).pagesReused, 2)
})

test('./.env cannot name a state, actions or a webhook', async (t) => {
  const [site, cwd] = [await serve(t, { '/': page('Home') }), scratch(t)]
  const state = save(t, JSON.stringify([session]))
  fs.writeFileSync(
    path.join(cwd, '.env'),
    `CYTE_STORAGE_STATE=${state}\nCYTE_ACTIONS=x\nCYTE_WEBHOOK=${site.url}/hook`,
  )
  const { code, stderr } = await cyte(['sync', site.url, '--no-sitemap'], { cwd })
  assert.deepEqual([code, site.hits('/hook'), cookiesSent(site).some(Boolean)], [0, 0, false])
  assert.match(stderr, /Ignored in .env: CYTE_STORAGE_STATE, CYTE_ACTIONS, CYTE_WEBHOOK/)
})

test("a page's scripts read its own storage, and cannot use another site's", { skip }, async (t) => {
  const other = await serve(t, { '*': page('Other') })
  const source = `await fetch('/data')
    await Promise.allSettled(['${other.url}', 'http://localhost:${other.port}'].map((url) => fetch(url, { credentials: 'include' })))
    show('<p>Seen: ' + document.cookie + ' ' + Object.entries(localStorage) + '</p>')`
  const site = await serve(t, { '/': app(source), '/data': page('Data') })
  const storageState = {
    cookies: [session, cookie('theme', 'dark'), cookie('bank', '1', { domain: 'localhost' })],
    origins: [
      { origin: site.url, localStorage: [{ name: 'consent', value: 'yes' }] },
      { origin: other.url, localStorage: [{ name: 'token', value: SECRET }] },
    ],
  }
  assert.match((await extract(site.url, { storageState })).markdown, /Seen: theme=dark consent,yes$/m)
  assert.deepEqual(cookiesSent(site)[1].split('; ').sort(), [`sid=${SECRET}`, 'theme=dark'])
  assert.deepEqual(cookiesSent(other), [undefined, undefined])
})
