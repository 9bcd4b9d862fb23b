// Structured data through MCP's `extract`.
import assert from 'node:assert/strict'
import test from 'node:test'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { completion, serveModel } from './support/chat-server.mjs'
import { bin, cleanEnv } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'

test('extract gives fields, tables and data by a model, and long JSON in parts', async (t) => {
  const rows = Array.from({ length: 60 }, (_, n) => [`Part ${n}`, `${n} €`])
  const table = `<table><tr><th>Name<th>Price${rows.map((row) => `<tr><td>${row.join('<td>')}`).join('')}</table>`
  const site = await serve(t, { '/': page('Parts', [], table) })
  const model = await serveModel(t, () => completion({ count: 60 }))
  const env = { ...cleanEnv, OPENAI_MODEL: 'mock', OPENAI_BASE_URL: model.baseUrl }
  const args = [bin, 'mcp', '--allow-private', '--data', scratch(t)]
  const client = new Client({ name: 'test', version: '1' })
  t.after(() => client.close())
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }))
  const read = async (input) => {
    const { content } = await client.callTool({ name: 'extract', arguments: { url: site.url, ...input } })
    const [, json, offset] = /^Source: .*\n\n(.*)(?:\n.*offset (\d+))?/.exec(content[0].text)
    return offset ? [json, ...(await read({ ...input, offset: Number(offset) }))] : [json]
  }

  assert.deepEqual(await read({ fields: { title: 'h1' } }), ['{"data":{"title":"Parts"}}'])
  assert.deepEqual(await read({ schema: { required: ['count'] } }), ['{"data":{"count":60}}'])
  const parts = await read({ tables: true, maxTokens: 200 })
  assert.deepEqual([parts.length > 1, JSON.parse(parts.join('')).tables[0].rows], [true, rows])
})
