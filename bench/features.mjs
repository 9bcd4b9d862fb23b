// Every command, function, route and tool, on a usual input and on one over ten times its size.
// No speed was tuned on these two sites.
import fs from 'node:fs'
import path from 'node:path'
import { commands } from './features/commands.mjs'
import { functions } from './features/functions.mjs'
import { httpApi, mcpTools } from './features/servers.mjs'
import { debianSite } from './support/sites.mjs'
import { duration, table } from './support/table.mjs'

const INPUTS = [
  { site: 'sqlite', page: 'json1.html', query: 'how do I create a partial index' },
  { site: 'java', page: 'index-files/index-19.html', query: 'how do I read all lines of a file' },
]

export default async function () {
  const inputs = []
  for (const { site, page, query } of INPUTS) {
    const { url, root } = await debianSite(site)
    const source = {
      source_id: site,
      seed_url: url,
      allowed_prefixes: [url],
      extractor: 'html_main',
      priority_tier: 0,
    }
    const manifest = { manifest_id: site, revision: 1, sources: [{ ...source, follow: true }] }
    const files = fs.readdirSync(root, { recursive: true }).filter((file) => file.endsWith('.html'))
    const file = path.join(root, page)
    const megabytes = (bytes) => `${Number((bytes / 1e6).toPrecision(2))} MB`
    const bytes = files.reduce((sum, name) => sum + fs.statSync(path.join(root, name)).size, 0)
    console.log(
      `${site}: a page of ${megabytes(fs.statSync(file).size)}, a site of ${files.length} pages and ${megabytes(bytes)}\n`,
    )
    inputs.push({ site, url, page: url + page, file, query, manifest, urls: files.map((name) => url + name) })
  }
  for (const [Interface, timeAll] of Object.entries({
    Command: commands,
    Function: functions,
    Route: httpApi,
    'MCP tool': mcpTools,
  })) {
    const rows = {}
    for (const input of inputs) {
      for await (const [name, { ms, megabytes }] of timeAll(input)) {
        rows[name] ??= { [Interface]: name }
        rows[name][input.site] = [ms && duration(ms), megabytes && `${megabytes.toFixed(0)} MB`]
          .filter(Boolean)
          .join(', ')
      }
    }
    table(Object.values(rows))
  }
  return true
}
