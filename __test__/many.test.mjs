import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { extractMany } from 'cyte'
import { cyte, jsonLines, start, until } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'

const anyPage = (t) => serve(t, { '*': ({ url }) => page(`Page ${url}`), '/gone': { status: 404 } })
const numbered = (site, length) => Array.from({ length }, (_, n) => `${site.url}/${n}`)

test('several inputs give a line each, in order, and a failure stops nothing', async (t) => {
  const [site, cwd] = [await anyPage(t), scratch(t)]
  fs.writeFileSync(path.join(cwd, 'saved.html'), page('Saved'))
  const secret = `${site.url.replace('//', '//user:hunter2@')}/gone`

  const { code, stdout } = await cyte([`${site.url}/a`, secret, 'missing.html', 'saved.html', 'ftp://x'], {
    cwd,
  })

  assert.equal(code, 0)
  assert.deepEqual(
    jsonLines(stdout).map((line) => [line.url, line.success, line.title ?? line.code]),
    [
      [`${site.url}/a`, true, 'Page /a'],
      [`${site.url}/gone`, false, 'HTTP_STATUS'],
      ['missing.html', false, 'IO'],
      ['saved.html', true, 'Saved'],
      ['ftp://x', false, 'INVALID_URL'],
    ],
  )
  assert.doesNotMatch(stdout, /hunter2/)
})

test('a list is read as people save it, and never names a local file', async (t) => {
  const [site, cwd] = [await anyPage(t), scratch(t)]
  fs.writeFileSync(path.join(cwd, 'saved.html'), page('Saved'))
  const list = `\ufeff# To read\r\n${site.url}/a \r\n\r\n\t${site.url}/b\r\n./saved.html`
  fs.writeFileSync(path.join(cwd, 'list.txt'), list, 'utf16le')

  const piped = await cyte(['--urls', '-'], { input: list, cwd })
  const saved = await cyte(['--urls', 'list.txt', '--json'], { cwd })

  assert.deepEqual(
    jsonLines(piped.stdout).map((line) => line.title ?? line.code),
    ['Page /a', 'Page /b', 'INVALID_URL'],
  )
  assert.deepEqual(JSON.parse(saved.stdout), jsonLines(piped.stdout))
})

test('the exit code tells no page at all from wrong usage', async (t) => {
  const site = await anyPage(t)

  assert.equal((await cyte([`${site.url}/gone`, `${site.url}/gone`])).code, 1)
  assert.equal((await cyte(['--urls', '-'], { input: '\n' })).code, 2)
  assert.equal((await cyte([site.url, site.url, '--deep'], { cwd: scratch(t) })).code, 2)
  const { code, stdout } = await cyte([site.url, site.url, '--concurrency', '0', '--json'])
  assert.deepEqual([code, stdout], [2, ''])
})

test('a page is printed while a later one is still on its way', async (t) => {
  const site = await anyPage(t)
  site.routes['/slow'] = () => until(() => output.stdout.includes('Page /a')).then(() => page('Slow'))

  const { output, ended } = start([`${site.url}/a`, `${site.url}/slow`])

  assert.deepEqual(
    jsonLines((await ended).stdout).map(({ title }) => title),
    ['Page /a', 'Slow'],
  )
})

test('the delay holds for each host', async (t) => {
  const site = await anyPage(t)
  const began = performance.now()

  for await (const { success } of extractMany(numbered(site, 4), { delay: 300 })) assert.ok(success)

  assert.ok(site.requests.at(-1).at - began >= 900)
})

test('concurrency bounds each host, and a busy host does not hold up another', async (t) => {
  const other = await anyPage(t)
  let [open, mostOpen] = [0, 0]
  const busy = await serve(t, {
    '*': async () => {
      mostOpen = Math.max(mostOpen, ++open)
      await until(() => other.requests.length > 0 && mostOpen > 1)
      await sleep(20)
      open--
      return page('Busy')
    },
  })

  const options = { concurrency: 2, delay: 0, outline: true }
  for await (const { outline } of extractMany([...numbered(busy, 6), other.url], options)) {
    assert.equal(outline.length, 1)
  }

  assert.equal(mostOpen, 2)
})

test('leaving the loop stops the rest', async (t) => {
  const site = await anyPage(t)

  for await (const _ of extractMany(numbered(site, 1000), { delay: 0 })) break

  assert.ok(site.requests.length < 200, `${site.requests.length} requests`)
  await assert.rejects(extractMany(site.url).next(), { code: 'INVALID_URL' })
})

test('credentials are refused with a list that spans origins', async (t) => {
  const [own, other] = [await serve(t, { '*': page('Own') }), await serve(t)]
  const withList = (...urls) => cyte(['--urls', '-', '--cookie', 'id=1'], { input: urls.join('\n') })
  assert.equal((await withList(own.url, other.url)).code, 2)
  await assert.rejects(extractMany([own.url, other.url], { header: { 'X-Key': '1' } }).next(), {
    code: 'INVALID_OPTION',
    message: /every site in the list/,
  })
  assert.equal((await withList(own.url, `${own.url}/a`)).code, 0)
  assert.deepEqual(
    [own.requests.map(({ headers }) => headers.cookie), other.requests],
    [['id=1', 'id=1'], []],
  )
})
