// Drives `cyte mcp` through the official clients.
import path from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { bin, cleanEnv } from './cli.mjs'
import { scratch } from './files.mjs'

const identity = { name: 'test', version: '1.0.0' }
export const LINES = {
  current: {
    create: () => new Client(identity, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    Transport: StdioClientTransport,
    callTool: (client, request, options) => client.callTool(request, options),
  },
  '1.x': {
    create: () => new OldClient(identity),
    Transport: OldTransport,
    callTool: (client, request, options) => client.callTool(request, undefined, options),
  },
}

/** Starts a server whose home and working folder are one empty scratch folder. */
export async function connect(
  t,
  flags = ['--allow-private'],
  { create, Transport, callTool } = LINES.current,
) {
  const client = create()
  t.after(() => client.close())
  const home = scratch(t)
  const env = {
    ...cleanEnv,
    HOME: home,
    XDG_DATA_HOME: path.join(home, 'share'),
    XDG_CACHE_HOME: path.join(home, 'cache'),
  }
  await client.connect(
    new Transport({ command: process.execPath, args: [bin, 'mcp', ...flags], cwd: home, env }),
  )
  async function call(name, input, options) {
    const { isError, content } = await callTool(client, { name, arguments: input }, options)
    return `${isError ? 'Error: ' : ''}${content[0].text}`
  }
  return { client, call, home }
}
