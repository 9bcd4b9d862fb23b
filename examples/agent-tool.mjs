// A tool for an agent loop: it reads a web page within a token budget, and says how to read on.
//
//   node examples/agent-tool.mjs '{"url": "https://example.com", "query": "domain"}'
import { pathToFileURL } from 'node:url'
import { CyteError, extract } from 'cyte'

/** Give this to your model's API. Some call `parameters` `input_schema`. */
export const definition = {
  name: 'read_page',
  description: 'Read a web page as Markdown. Pass `query` to get only the passages that match.',
  parameters: {
    type: 'object',
    properties: {
      url: { type: 'string' },
      query: { type: 'string', description: 'Words to look for in the page.' },
      offset: { type: 'integer', description: 'Where the last answer said to carry on.' },
    },
    required: ['url'],
  },
}

/** Call this with the model's arguments, and send back what it returns. */
export async function readPage({ url, query, offset }, { maxTokens = 2000, allowPrivate = false } = {}) {
  try {
    // The address comes from a model, so it may not lead into your own network.
    const { markdown, rest } = await extract(url, { query, offset, maxTokens, allowPrivate })
    return rest
      ? `${markdown}\n[${rest.tokens} more tokens: call again with offset ${rest.offset}]`
      : markdown
  } catch (error) {
    // The message says what to try, which lets the model recover by itself.
    if (error instanceof CyteError) return `${error.code}: ${error.message}`
    throw error
  }
}

if (process.argv[1] && import.meta.url === pathToFileURL(process.argv[1]).href) {
  const allowPrivate = process.argv.includes('--allow-private')
  console.log(await readPage(JSON.parse(process.argv[2]), { allowPrivate }))
}
