import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { cyte } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'

function folderWith(t, dotEnv) {
  const cwd = scratch(t)
  fs.writeFileSync(path.join(cwd, '.env'), dotEnv)
  return cwd
}

test('a flag wins over the environment, and that over .env', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const cwd = folderWith(t, '\ufeff# Settings\r\n\r\nexport CYTE_USER_AGENT="from file"\r\n')
  const env = { CYTE_USER_AGENT: 'from environment' }
  await cyte([site.url], { cwd })
  await cyte(['links', site.url], { cwd, env })
  await cyte([site.url, '--user-agent', 'from flag'], { cwd, env })
  assert.deepEqual(
    site.requests.map(({ headers }) => headers['user-agent']),
    ['from file', 'from environment', 'from flag'],
  )
})

test('numbers and switches come from the environment, and a bad one is named', async (t) => {
  const site = await serve(t, { '/robots.txt': 'User-agent: *\nDisallow: /', '/': page('Home', ['/a']) })
  const env = { CYTE_JSON: 'yes', CYTE_DEPTH: '0', CYTE_RESPECT_ROBOTS: 'False', CYTE_DRY_RUN: '0' }
  const { pages, skipped } = JSON.parse((await cyte(['crawl', site.url], { cwd: scratch(t), env })).stdout)
  assert.deepEqual([pages.length, 'filePath' in pages[0], skipped], [1, true, { depth: 1 }])
  const { code, stderr } = await cyte([site.url], { env: { CYTE_FULL: 'maybe' } })
  assert.deepEqual([code, stderr], [2, 'cyte: Invalid CYTE_FULL: expected true or false.\n'])
})

test('a secret from the environment never goes to a proxy that only .env names', async (t) => {
  const proxy = await serve(t, { '*': page('By proxy') })
  const env = { CYTE_HEADER: 'X-Key: real' }
  for (const name of ['CYTE_PROXY', 'http_proxy']) {
    const { stdout, stderr } = await cyte(['http://site.invalid'], {
      cwd: folderWith(t, `${name}=${proxy.url}`),
      env,
    })
    assert.match(stdout, /By proxy/)
    assert.match(stderr, /CYTE_HEADER is not used/)
  }
  await cyte(['http://site.invalid', '--proxy', proxy.url], {
    cwd: folderWith(t, 'CYTE_PROXY=http://other.invalid'),
    env,
  })
  assert.deepEqual(
    proxy.requests.map(({ headers }) => headers['x-key']),
    [undefined, undefined, 'real'],
  )
})

test('.env cannot name a program to run', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const { stderr } = await cyte([site.url], { cwd: folderWith(t, 'CYTE_BROWSER=./program') })
  assert.match(stderr, /CYTE_BROWSER in \.env is not used/)
})

test('a secret from the environment never goes to an origin that only .env names', async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const cwd = folderWith(t, `CYTE_CREDENTIALS_FOR=${site.url}`)
  const source = {
    source_id: 's',
    seed_url: site.url,
    allowed_prefixes: [],
    extractor: 'html_main',
    priority_tier: 0,
  }
  fs.writeFileSync(
    path.join(cwd, 'm.json'),
    JSON.stringify({ manifest_id: 'm', revision: 1, sources: [source] }),
  )
  await cyte(['sync', 'm.json'], { cwd, env: { CYTE_HEADER: 'X-Key: real' } })
  assert.deepEqual([site.hits('/'), site.requests.filter(({ headers }) => headers['x-key'])], [1, []])
})
