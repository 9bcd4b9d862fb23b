// Whether tools that are built on Firecrawl's clients work unchanged: its MCP server and LangChain's loader.
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import path from 'node:path'
import { promisify } from 'node:util'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { npmFolder, pythonPrograms } from './support/install.mjs'
import { bin, scratch, startMeasured } from './support/measure.mjs'
import { generatedSite } from './support/sites.mjs'
import { table } from './support/table.mjs'

const PAGES = 8

const LOADER = `import sys
from langchain_community.document_loaders.firecrawl import FireCrawlLoader
for mode in ("scrape", "crawl", "map"):
    print(sum(bool(it.page_content) for it in FireCrawlLoader(sys.argv[1], mode=mode).load()))`

async function mcpServer(env, url) {
  const script = path.join(
    npmFolder('firecrawl-mcp', ['firecrawl-mcp@3']),
    'node_modules/firecrawl-mcp/dist/index.js',
  )
  const client = new Client({ name: 'bench', version: '1' })
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [script], env, cwd: scratch() }),
  )
  const call = async (name, input) => {
    const { content, isError } = await client.callTool({ name: `firecrawl_${name}`, arguments: input })
    if (isError) throw new Error(`firecrawl_${name}: ${content[0].text}`)
    return JSON.parse(content[0].text)
  }
  const counts = [
    Number(
      (await call('scrape', { url, formats: ['markdown'], onlyMainContent: true })).markdown.includes(
        '# Page 0',
      ),
    ),
    (await call('crawl', { url, limit: 100 })).data.length,
    (await call('map', { url })).links.length,
  ]
  await client.close()
  return counts
}

async function langChain(env, url) {
  const python = pythonPrograms('langchain', ['langchain-community', 'firecrawl-py'])('python')
  const { stdout } = await promisify(execFile)(python, ['-c', LOADER, url], { env })
  return stdout.trim().split('\n').map(Number)
}

export default async function () {
  const site = await generatedSite(PAGES)
  const server = startMeasured([bin, 'serve', '--port', '0', '--allow-private', '--token', 'fc-local'], {
    cwd: scratch(),
  })
  const [api] = /http:\S+/.exec(await once(server.child.stderr, 'data'))
  // With this address set, neither tool uses Firecrawl's own.
  const env = { FIRECRAWL_API_URL: api, FIRECRAWL_API_KEY: 'fc-local' }
  const rows = []
  try {
    for (const [Tool, run] of Object.entries({ 'firecrawl-mcp': mcpServer, FireCrawlLoader: langChain })) {
      const [Scraped, Crawled, Mapped] = await run(env, site.url)
      rows.push({ Tool, Scraped, Crawled, Mapped })
    }
  } finally {
    server.child.kill()
    site.close()
  }
  table(rows)
  return rows.every(({ Scraped, Crawled, Mapped }) => Scraped === 1 && Crawled === PAGES && Mapped === PAGES)
}
