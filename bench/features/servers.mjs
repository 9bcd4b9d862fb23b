// The HTTP API and the MCP server, timed from a client.
import { once } from 'node:events'
import fs from 'node:fs'
import { createInterface } from 'node:readline'
import { freePort } from '../../__test__/support/programs.mjs'
import { best, bin, scratch, startMeasured, timed } from '../support/measure.mjs'

export async function* httpApi({ manifest }) {
  const [cwd, port] = [scratch(), await freePort()]
  const { child, ended } = startMeasured(
    [bin, 'serve', '--port', port, '--allow-private', '--max-pages', '0'],
    { cwd },
  )
  await once(child.stderr, 'data')
  const request = (route, body) =>
    timed(async () => {
      const post = body && {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      }
      const response = await fetch(`http://127.0.0.1:${port}${route}`, post)
      if (!response.ok) throw new Error(`${route}: ${await response.text()}`)
      return route.includes('exports') ? response.body.pipeTo(new WritableStream()) : response.json()
    })
  const run = await request('/api/crawls', manifest)
  const { run_id } = run.value
  yield ['`POST /api/crawls`', run]
  yield ['`GET /api/crawls/{run_id}`', await best(5, () => request(`/api/crawls/${run_id}`))]
  yield ['`GET /api/sources`', await best(5, () => request('/api/sources'))]
  yield ['`POST /api/exports/build`', await request('/api/exports/build', { run_id })]
  yield ['`GET /healthz`', await best(5, () => request('/healthz'))]
  child.kill()
  yield ['The server, at its peak', { megabytes: (await ended).megabytes }]
  fs.rmSync(cwd, { recursive: true })
}

export async function* mcpTools({ url, page, query }) {
  const cwd = scratch()
  const { child, ended } = startMeasured([bin, 'mcp', '--allow-private', '--data', cwd])
  const lines = createInterface(child.stdout)
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  let id = 0
  async function ask(method, params) {
    send({ id: ++id, method, params })
    const [line] = await once(lines, 'line')
    const { result } = JSON.parse(line)
    if (!result || result.isError) throw new Error(line)
  }
  const tool = (name, input) => timed(() => ask('tools/call', { name, arguments: input }))
  const clientInfo = { name: 'benchmark', version: '1' }
  yield [
    'Starting',
    await timed(() => ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo })),
  ]
  send({ method: 'notifications/initialized' })
  yield ['`extract`', await best(5, () => tool('extract', { url: page }))]
  yield ['`links`', await best(5, () => tool('links', { url: page }))]
  yield ['`crawl`', await tool('crawl', { url, maxPages: 20_000 })]
  yield ['`search`, first', await tool('search', { query })]
  yield ['`search`', await best(5, () => tool('search', { query }))]
  child.stdin.end()
  yield ['The server, at its peak', { megabytes: (await ended).megabytes }]
  fs.rmSync(cwd, { recursive: true })
}
