// Every kind of job renders. Crawls and workers have their tests elsewhere.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { okf } from 'cyte'
import { appPage, docsify, skip, watchBrowser } from './support/apps.mjs'
import { bin, cleanEnv, until } from './support/cli.mjs'
import { readTree, scratch } from './support/files.mjs'
import { serve, typed } from './support/site.mjs'
import { counts, manifest, source, tracker } from './support/sync.mjs'

const MANUAL = {
  'README.md': '# Welcome\n\nStart with the [guide](guide.md).',
  'guide.md': '# Guide\n\nThe first edition.',
  '_sidebar.md': '- [Guide](guide.md)',
}

describe('a browser serves', { skip, concurrency: 3 }, () => {
  test('okf, whose links between routes stay in the bundle', async (t) => {
    const [site, output] = [await serve(t, docsify(MANUAL)), scratch(t)]
    await okf(site.url, { output, viz: false })
    const files = readTree(output)
    assert.match(files['guide.md'], /The first edition/)
    assert.match(files['home.md'], /\[guide\]\(guide\.md\)/)
  })

  test('sync, which sees a change behind the same shell, and takes no outage for one', async (t) => {
    const [site, store] = [await serve(t, docsify(MANUAL)), tracker(t)]
    const sync = async () => counts(await store.sync(manifest(source(site, ['/', '/'], { follow: true }))))
    assert.deepEqual(await sync(), { new: 2 })
    site.routes['/guide.md'] = typed('text/markdown', '# Guide\n\nThe second edition.')
    assert.deepEqual(await sync(), { updated: 1, unchanged: 1 })
    site.routes['/guide.md'] = { status: 500 }
    assert.deepEqual(await sync(), { errors: 1, unchanged: 1 })
  })

  test('mcp, which keeps none between calls', async (t) => {
    const [site, browser] = [await serve(t, { '/': appPage('Rendered') }), watchBrowser(t)]
    const client = new Client({ name: 'test', version: '1' })
    const launch = { command: process.execPath, args: [bin, 'mcp', '--allow-private'], cwd: scratch(t) }
    await client.connect(new StdioClientTransport({ ...launch, env: { ...cleanEnv, ...browser.env } }))
    t.after(() => client.close())
    const { content } = await client.callTool({ name: 'extract', arguments: { url: site.url } })
    assert.match(JSON.stringify(content), /All about Rendered/)
    await until(() => browser.processes().length === 0)
  })
})
