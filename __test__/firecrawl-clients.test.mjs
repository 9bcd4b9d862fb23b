// Firecrawl's official clients, unchanged, against `cyte serve`. Both use the address that they are given alone.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, test } from 'node:test'
import { promisify } from 'node:util'
import { Firecrawl } from 'firecrawl'
import { gated, server, smallSite } from './support/api.mjs'
import { cleanEnv, root } from './support/cli.mjs'
import { skipWithout } from './support/programs.mjs'
import { page } from './support/site.mjs'

// axios would take loopback through the developer's proxy.
process.env.no_proxy = process.env.NO_PROXY = '127.0.0.1'

const python = [path.join(root, 'target/python/bin/python')].find(fs.existsSync)
const skip = skipWithout({ 'firecrawl-py in target/python, as .ci/run does,': python })
const titles = ({ data }) => data.map(({ metadata }) => metadata.title)

const setUp = (t, more) =>
  Promise.all([
    smallSite(t, 4, { '/slow': gated().route, ...more }),
    server(t, ['--allow-private', '--token', 'fc-local']),
  ])

describe("Firecrawl's clients", { concurrency: 3 }, () => {
  test('the JavaScript client', async (t) => {
    const [site, api] = await setUp(t)
    const client = new Firecrawl({ apiKey: 'fc-local', apiUrl: api.url })
    const urls = [`${site.url}/p2`, `${site.url}/gone`, `${site.url}/p1`]
    const [one, map, crawl, batch, oldOne, oldMap, oldCrawl, oldBatch] = await Promise.all([
      client.scrape(urls[0], { formats: ['markdown', 'links'] }),
      client.map(site.url),
      client.crawl(site.url, { limit: 3, pollInterval: 1 }),
      client.batchScrape(urls, { pollInterval: 1 }),
      client.v1.scrapeUrl(urls[0]),
      client.v1.mapUrl(site.url),
      client.v1.crawlUrl(site.url, { limit: 2 }, 1),
      client.v1.batchScrapeUrls(urls, { formats: ['markdown'] }, 1),
    ])
    assert.deepEqual(
      [one.metadata.title, one.links, oldOne.markdown],
      ['Page 2', [`${site.url}/`], one.markdown],
    )
    assert.deepEqual([map.links.length, map.links.map(({ url }) => url)], [5, oldMap.links])
    assert.deepEqual([crawl, oldCrawl, batch, oldBatch].map(titles).map(String), [
      'Home,Page 1,Page 2',
      'Home,Page 1',
      'Page 2,Page 1',
      'Page 2,Page 1',
    ])
    assert.equal((await client.getBatchScrapeErrors(batch.id)).errors[0].url, urls[1])

    const { id } = await client.startCrawl(`${site.url}/slow`)
    assert.deepEqual([await client.cancelCrawl(id), await client.cancelCrawl(crawl.id)], [true, false])
    await assert.rejects(client.scrape(site.url, { mobile: true }), { status: 400, message: /mobile/ })
    await assert.rejects(new Firecrawl({ apiKey: 'wrong', apiUrl: api.url }).map(site.url), { status: 401 })
  })

  test('the JavaScript client follows results of more than one page', async (t) => {
    const [site, api] = await setUp(t, { '/big': `${page('Big')}<!--${'x'.repeat(6 << 20)}-->` })
    const client = new Firecrawl({ apiKey: 'fc-local', apiUrl: api.url })
    const { id, data } = await client.batchScrape(Array(3).fill(`${site.url}/big`), {
      options: { formats: ['rawHtml'] },
      pollInterval: 1,
    })
    assert.deepEqual(
      [data.length, (await client.getBatchScrapeStatus(id, { autoPaginate: false })).data.length],
      [3, 2],
    )
  })

  test('the Python client', { skip }, async (t) => {
    const [site, api] = await setUp(t)
    const script = path.join(root, '__test__/support/firecrawl_client.py')
    const { stdout } = await promisify(execFile)(python, [script, api.url, site.url], { env: cleanEnv })
    assert.deepEqual(JSON.parse(stdout), {
      scrape: ['Page 1', 200, [`${site.url}/`], '<!doctype'],
      map: 5,
      crawl: ['Home', 'Page 1', 'Page 2'],
      batch: ['Page 2', 'Page 1'],
      errors: [`${site.url}/gone`],
      active: true,
      cancel: true,
      v1: 'Page 2',
      'v1 map': 5,
      'v1 crawl': 2,
    })
  })
})
