// `cyte mcp`: the public API as four tools, over stdio.
import { fromJsonSchema, McpServer, type ServerContext } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { CyteError } from '../lib/index.js'
import { withData } from './data.js'
import { extractTool, linksTool } from './pages.js'
import { crawlTool, searchTool } from './sites.js'
import { type Settings, type Tool, truncate } from './tool.js'

const INSTRUCTIONS =
  'Use extract to read one web page, and links to see where it leads. ' +
  'For questions about a whole site, crawl it once, then search it as often as you need.'

/** Progress is sent no more often than the first, and no less often than the second. */
const MIN_PROGRESS_GAP_MS = 250
const HEARTBEAT_MS = 2000

/** Serves until the client closes standard input. */
export function serve(settings: Settings): void {
  const { version } = require('../../package.json')
  const onerror = (error: Error) => console.error(`cyte: ${truncate(error.message)}`)
  const create = () => {
    const server = new McpServer({ name: 'cyte', version }, { instructions: INSTRUCTIONS })
    register(server, withData(extractTool), settings)
    register(server, linksTool, settings)
    register(server, crawlTool, settings)
    register(server, searchTool, settings)
    return server
  }
  serveStdio(create, { onerror })
}

function register<Input>(server: McpServer, tool: Tool<Input>, settings: Settings): void {
  const { name, title, description, annotations, required, parameters } = tool
  // Only these arguments pass, so a model cannot set an option that is the operator's.
  const inputSchema = fromJsonSchema<Input>({
    type: 'object',
    properties: parameters,
    required: [required],
    additionalProperties: false,
  })
  server.registerTool(name, { title, description, annotations, inputSchema }, async (input, context) => {
    const { progress, end } = reporter(context)
    try {
      const text = await tool.answer(input, { ...settings, signal: context.mcpReq.signal, progress })
      return { content: [{ type: 'text', text }] }
    } catch (error) {
      if (!(error instanceof CyteError)) throw error
      return {
        isError: true,
        content: [{ type: 'text', text: `${error.code}: ${truncate(error.message, 2000)}` }],
      }
    } finally {
      end()
    }
  })
}

/** The heartbeat keeps a client from timing out while a host is slow or an index is built. */
function reporter({ mcpReq }: ServerContext) {
  const progressToken = mcpReq._meta?.progressToken
  let [sent, sentAt, latest] = [0, -MIN_PROGRESS_GAP_MS, 'Working']
  function progress(message: string): void {
    latest = message
    if (
      progressToken === undefined ||
      mcpReq.signal.aborted ||
      performance.now() - sentAt < MIN_PROGRESS_GAP_MS
    )
      return
    sentAt = performance.now()
    const params = { progressToken, progress: ++sent, message }
    // A client that has left is noticed through the call's signal.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {})
  }
  const heartbeat = setInterval(() => progress(latest), HEARTBEAT_MS)
  return { progress, end: () => clearInterval(heartbeat) }
}
