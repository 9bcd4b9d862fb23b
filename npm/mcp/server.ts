// `cyte mcp`: the public API and a library of stored sites as tools, over stdio.
import { fromJsonSchema, McpServer, type ServerContext } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { report } from '../cli/output.js'
import { CyteError } from '../lib/index.js'
import { forModel } from './advice.js'
import { Crawls } from './crawls.js'
import { withData } from './data.js'
import { Indexer } from './indexer.js'
import { extractTool, linksTool } from './pages.js'
import { searchTool } from './search.js'
import { crawlTool, forgetTool, sitesTool } from './sites.js'
import { type Settings, type Shared, type Tool, truncate } from './tool.js'

const INSTRUCTIONS =
  'Use extract to read one web page, and links to see where it leads. ' +
  'For questions about a whole site, crawl it once, then search it as often as you need. ' +
  'Stored sites stay between conversations and work offline: sites lists them.'

/** Progress is sent no more often than the first, and no less often than the second. */
const MIN_PROGRESS_GAP_MS = 250
const HEARTBEAT_MS = 2000

/** Serves until the client closes standard input. */
export function serve(settings: Settings): void {
  const { version } = require('../../package.json')
  const shared = {
    ...settings,
    crawls: new Crawls(),
    indexer: new Indexer(settings.sites, settings.semantic),
  }
  // Work in the background would keep the process alive. A later crawl or search resumes it.
  process.stdin.once('close', async () => {
    await shared.crawls.drop(() => true)
    await shared.indexer.stop()
  })
  const create = () => {
    const server = new McpServer({ name: 'cyte', version }, { instructions: INSTRUCTIONS })
    register(server, withData(extractTool), shared)
    register(server, linksTool, shared)
    register(server, crawlTool, shared)
    register(server, searchTool, shared)
    register(server, sitesTool, shared)
    register(server, forgetTool, shared)
    return server
  }
  serveStdio(create, { onerror: log })
}

function log(error: Error): void {
  report(`cyte: ${truncate(error.message, 2000)}`)
}

function register<Input>(server: McpServer, tool: Tool<Input>, shared: Shared): void {
  const { name, title, description, annotations, required, parameters } = tool
  // Only these arguments pass, so a model cannot set an option that is the operator's.
  const inputSchema = fromJsonSchema<Input>({
    type: 'object',
    properties: parameters,
    required: required ? [required] : [],
    additionalProperties: false,
  })
  server.registerTool(name, { title, description, annotations, inputSchema }, async (input, context) => {
    const { progress, end } = reporter(context)
    try {
      const text = await tool.answer(input, { ...shared, signal: context.mcpReq.signal, progress })
      return { content: [{ type: 'text', text }] }
    } catch (error) {
      if (!(error instanceof CyteError)) throw error
      const message = forModel(error.message)
      // The advice that a model cannot follow is for the operator, who reads the server's log.
      if (message !== error.message) log(error)
      return { isError: true, content: [{ type: 'text', text: `${error.code}: ${truncate(message, 2000)}` }] }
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
