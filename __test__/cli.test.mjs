import assert from 'node:assert/strict'
import { execFile, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { extract, links } from 'cyte'
import { bin, cleanEnv, cyte, jsonLines } from './support/cli.mjs'
import { span } from './support/crawl.mjs'
import { readTree, scratch } from './support/files.mjs'
import { deadAddress, page, serve, typed } from './support/site.mjs'

const shell = (line, cwd) =>
  promisify(execFile)('bash', ['-o', 'pipefail', '-c', line], { cwd, env: cleanEnv, maxBuffer: 2 ** 26 })
const command = `"${process.execPath}" "${bin}"`

/** What a terminal of this width is sent, or nothing where util-linux's `script` is missing. */
async function onTerminal(t, args, columns) {
  if (!String(spawnSync('script', ['--version']).stdout).includes('util-linux'))
    return t.skip('SKIPPED: no `script`')
  const line = `script -qec 'stty cols ${columns}; TERM=xterm ${command} ${args}' /dev/null </dev/null`
  return (await shell(line, scratch(t))).stdout
}

const chain = () => ({
  '/docs/': page('Docs', ['/docs/a', '/blog']),
  '/docs/a': page('A', ['/docs/b']),
  '/docs/b': page('B'),
  '/blog': page('Blog'),
  '/docs/listed': page('Listed'),
  '/sitemap.xml': '<urlset><url><loc>/docs/listed</loc></url></urlset>',
})

test('a page goes to stdout and its status to stderr, and no file is written', async (t) => {
  const [site, cwd] = [await serve(t, { '/': page('Home', ['/a']) }), scratch(t)]
  const expected = await extract(site.url)
  const { code, stdout, stderr } = await cyte([site.url], { cwd })
  assert.deepEqual([code, stdout, fs.readdirSync(cwd)], [0, expected.markdown, []])
  assert.match(stderr, new RegExp(`^${site.url}/: 1 link,`))
  assert.deepEqual(JSON.parse((await cyte([site.url, '--json'])).stdout), expected)
  assert.deepEqual(jsonLines((await cyte([site.url, '--json', '--format', 'jsonl'])).stdout), [expected])
})

test('a file or standard input is read as a page', async (t) => {
  const [cwd, input] = [scratch(t), page('Saved', [], '<p>See <a href="a">this page</a> too.</p>')]
  fs.writeFileSync(path.join(cwd, 'my page.html'), `\ufeff${input.replaceAll('\n', '\r\n')}`)
  assert.equal((await cyte(['my page.html'], { cwd })).stdout, '# Saved\n\nSee [this page](a) too.\n')
  const { stdout } = await cyte(['links', '-', '--url', 'example.com/docs/', '--json'], { input })
  assert.deepEqual(JSON.parse(stdout), [
    { title: 'this page', url: 'https://example.com/docs/a', type: 'internal' },
  ])
})

test('links come as a table, as JSON and as JSONL', async (t) => {
  const site = await serve(t, { '/': page('Home', ['/a', 'https://other.example/b']) })
  const all = await links(site.url)
  const rows = (await cyte(['links', site.url])).stdout.trimEnd().split('\n')
  assert.deepEqual(
    rows.map((row) => row.split(/ {2,}/)),
    [['TYPE', 'TITLE', 'URL'], ...all.map(({ type, title, url }) => [type, title, url])],
  )
  assert.deepEqual(JSON.parse((await cyte(['links', site.url, '--json', '--internal'])).stdout), [all[0]])
  assert.deepEqual(jsonLines((await cyte(['links', site.url, '--json', '--format', 'jsonl'])).stdout), all)
})

test('the links table fits the terminal, wide characters too', async (t) => {
  const site = await serve(t, {
    '/': page('Home', [], `<a href="/${'long'.repeat(40)}">${'漢'.repeat(60)}</a>`),
  })
  const rows = (await onTerminal(t, `links ${site.url}`, 50))?.trim().split('\r\n')
  const width = (row) => row.replaceAll('漢', '..').length
  if (rows) assert.deepEqual([rows.length, Math.max(...rows.map(width))], [2, 50])
})

test('a crawl shows a progress line on a terminal, and none in a pipe', async (t) => {
  const site = await serve(t, chain())
  const shown = await onTerminal(t, `crawl ${site.url}/docs/ --delay 150`, 80)
  if (shown) assert.match(shown, /\r.{3}\d+s, \d pages?, http.*Saved 4 pages/s)
  assert.doesNotMatch((await cyte(['crawl', `${site.url}/docs/`], { cwd: scratch(t) })).stderr, /\r/)
})

test('--deep goes one link deep on the whole host, 150 ms apart, with the summary line first', async (t) => {
  const [site, cwd] = [await serve(t, chain()), scratch(t)]
  const { stdout } = await cyte([`${site.url}/docs/`, '--deep', '--json', '--format', 'jsonl'], { cwd })
  assert.deepEqual(
    jsonLines(stdout).map(({ type, title }) => title ?? type),
    ['summary', 'Docs', 'A', 'Blog'],
  )
  const files = ['blog', 'docs/a', 'docs'].map((route) => `${site.folder}/${route}/index.md`)
  assert.deepEqual(Object.keys(readTree(path.join(cwd, 'cyte'))), files)
  assert.ok(span(site.requests) > 2 * 150)
  const deeper = await cyte(
    [`${site.url}/docs/`, '--deep', '--depth', '2', '--sitemap', '--delay', '0', '--json'],
    { cwd },
  )
  assert.equal(JSON.parse(deeper.stdout).pagesSucceeded, 5)
})

test('crawl goes to any depth beneath its path, with the sitemap, and the summary line last', async (t) => {
  const site = await serve(t, chain())
  const { stdout } = await cyte(['crawl', `${site.url}/docs/`, '--format', 'jsonl'], { cwd: scratch(t) })
  assert.deepEqual(
    jsonLines(stdout).map(({ type, title }) => title ?? type),
    ['Docs', 'A', 'Listed', 'B', 'summary'],
  )
})

test('the summary gives the scope and each reason, --verbose names them, and a limit is said even with --json', async (t) => {
  const [site, cwd] = [await serve(t, chain()), scratch(t)]
  const { stdout, stderr } = await cyte(['crawl', `${site.url}/docs/`, '--verbose'], { cwd })
  assert.equal(stdout, '')
  assert.match(
    stderr,
    /^Skipped \(scope\): .*\/blog\nSaved 4 pages to \.\/cyte .*\n {2}Scope: +http.*\/docs\/\*\*\n {2}Skipped: +1 scope\n$/,
  )
  assert.match(
    (await cyte(['crawl', `${site.url}/docs/`, '--max-pages', '2', '--json'], { cwd })).stderr,
    /--max-pages/,
  )
})

test('a crawl exits 0 despite failed pages, and 1 when no page succeeded', async (t) => {
  const [site, cwd] = [await serve(t, { '/': page('Home', ['/missing']) }), scratch(t)]
  assert.equal((await cyte(['crawl', site.url], { cwd })).code, 0)
  const { code, stdout, stderr } = await cyte(['crawl', `${site.url}/missing`, '--json'], { cwd })
  assert.deepEqual(
    [code, JSON.parse(stdout).pagesFailed, JSON.parse(stderr).error.code],
    [1, 1, 'HTTP_STATUS'],
  )
})

test('bad input gets one line and the right exit code', async (t) => {
  const [site, cwd] = [
    await serve(t, { '/': page('Home'), '/zip': typed('application/zip', 'PK') }),
    scratch(t),
  ]
  fs.writeFileSync(path.join(cwd, 'photo.png'), Buffer.from('89504e470d0a1a0a0000000d', 'hex'))
  for (const [args, code, message] of [
    [['http://'], 2, /not a web address/],
    [[await deadAddress(t)], 1, /refused/],
    [[`${site.url}/missing`], 1, /\/missing answered HTTP 404/],
    [[`${site.url}/zip`], 1, /application\/zip/],
    [['photo.png'], 1, /binary|not a page/],
    [['missing.html'], 1, /Cannot read missing\.html/],
    [['crawl', site.url, '-o', 'photo.png/out'], 1, /Cannot write to photo\.png/],
    [['crawl', site.url, '--depth', '-1'], 2, /--depth: expected a whole number, 0 or more/],
    [['crawl', site.url, '--concurrency', '0'], 2, /--concurrency/],
    [['crawl', site.url, '--delay', '1s'], 2, /--delay/],
    [['crawl', site.url, '--include', '[a'], 2, /--include/],
    [[site.url, '--timeout', 'soon'], 2, /--timeout: expected a number above 0/],
    [[site.url, '--format', 'xml'], 2, /json, jsonl/],
    [['crwal', site.url], 2, /Did you mean crawl\?/],
    [['crawl', site.url, '--dept', '1'], 2, /Did you mean --depth\?/],
    [['links'], 2, /Missing required argument/],
  ]) {
    const ended = await cyte(args, { cwd })
    assert.deepEqual([ended.code, ended.stdout], [code, ''], args.join(' '))
    assert.match(ended.stderr, /^cyte: [^\n]+\n$/)
    assert.match(ended.stderr, message)
  }
  assert.deepEqual(fs.readdirSync(cwd), ['photo.png'])
})

test('under --json an error is one line of JSON on stderr', async () => {
  for (const [args, code] of [
    [['http://', '--json'], 'INVALID_URL'],
    [['links', '--json', '--nope'], 'INVALID_OPTION'],
  ]) {
    const { stdout, stderr } = await cyte(args)
    assert.deepEqual(
      [stdout, jsonLines(stderr).map(({ error }) => [error.code, typeof error.message])],
      ['', [[code, 'string']]],
    )
  }
})

test('help has examples, and the version is the package’s', async () => {
  for (const args of [['--help'], ['help'], ['links', '-h'], ['help', 'crawl']]) {
    const { code, stdout } = await cyte(args)
    assert.equal(code, 0)
    assert.match(stdout, /^Usage: cyte.*\nExamples:\n {2}cyte /s)
  }
  assert.equal((await cyte([])).code, 2)
  assert.match((await cyte(['--version'])).stdout, /^\d+\.\d+\.\d+\n$/)
})

test('large output is never cut short by a slow pipe, and head ends it quietly', async (t) => {
  const text = `${'A line of text.\n'.repeat(300_000)}The end.\n`
  const site = await serve(t, { '/': typed('text/plain', text) })
  assert.equal((await shell(`${command} ${site.url} | (sleep 0.5; cat)`)).stdout, text)
  assert.deepEqual(
    { ...(await shell(`${command} ${site.url} | head -1`)) },
    { stdout: 'A line of text.\n', stderr: '' },
  )
  assert.equal((await shell(`${command} crawl ${site.url} --json | head -1`, scratch(t))).stderr, '')
})

test('control characters from a server never reach the terminal', async (t) => {
  const evil = '\x1b]0;title\x07\x9b2J'
  const site = await serve(t, {
    '/': page(
      `T${evil}`,
      ['/text', '/odd'],
      `<p>${evil} <a href="/x${evil}">${evil}</a></p><pre>${evil}</pre>`,
    ),
    '/text': typed('text/plain; charset=utf-8', `Text ${evil}`),
    '/odd': { status: 302, headers: { location: 'x\x9b:y' } },
  })
  const cwd = scratch(t)
  for (const args of [
    [site.url],
    [`${site.url}/text`],
    [site.url, '--json'],
    ['links', site.url],
    ['crawl', site.url, '--verbose'],
  ]) {
    const { stdout, stderr } = await cyte(args, { cwd })
    assert.deepEqual(
      [...(stdout + stderr)].filter((character) => '\x1b\x07\x9b'.includes(character)),
      [],
      args.join(' '),
    )
  }
})

test('a mistyped flag is named without its value', async () => {
  for (const [args, named] of [
    [['--heder=Authorization: hunter2'], /'--heder…'\. Did you mean --header\?/],
    [['okf', '--api-keyhunter2'], /'--api-key…'/],
    [['links', '--cookie id=hunter2'], /'--cookie…'/],
    [['-uhunter2:hunter2'], /'-u…'/],
    [['—cookie', 'id=hunter2'], /'—cookie'/],
    [['crawl', '--headers', 'X-Key: hunter2'], /'--headers'/],
  ]) {
    const { code, stdout, stderr } = await cyte([...args, 'http://site.invalid'])
    assert.deepEqual([code, stdout, /hunter/.test(stderr), named.test(stderr)], [2, '', false, true], stderr)
  }
})
