// Structured data, as further arguments of the tool that reads a page.
import type { ExtractOptions } from 'cyte'
import { CyteError, extract } from '../lib/index.js'
import { type Tool, truncateUrl, withinBudget } from './tool.js'

type DataInput = Pick<ExtractOptions, 'fields' | 'tables' | 'metadata' | 'schema'>

interface PageInput {
  url: string
  query?: string
  section?: string
  maxTokens?: number
  offset?: number
}

/** JSON is cut into pieces of up to so many characters, which even the least budget has room for. */
const PIECES = /.{1,60}/gsu

const parameters: Tool<DataInput>['parameters'] = {
  fields: {
    type: 'object',
    description:
      'Return JSON by CSS selectors, in place of the Markdown. Each field is a selector (its text), ' +
      '{"select", "attr"}, or {"each", "fields"} for a list.',
  },
  tables: { type: 'boolean', description: "Return the page's tables as JSON, in place of the Markdown." },
  metadata: { type: 'boolean', description: 'Return its meta tags and JSON-LD, in place of the Markdown.' },
  schema: {
    type: 'object',
    description: "Return JSON of this JSON Schema, by the server's model if it has one.",
  },
}

export function withData<Input extends PageInput>(tool: Tool<Input>): Tool<Input & DataInput> {
  return {
    ...tool,
    parameters: { ...tool.parameters, ...parameters } as Tool<Input & DataInput>['parameters'],
    async answer({ fields, tables, metadata, schema, ...input }, call) {
      if (!(fields || tables || metadata || schema)) return tool.answer(input as unknown as Input, call)
      const { url, query, section, maxTokens, offset = 0, ...others } = input
      const [other] = Object.entries(others).find(([, value]) => value) ?? []
      if (other)
        throw new CyteError('INVALID_OPTION', `Data comes from the whole live page. Leave out ${other}.`)
      const wanted = { fields, tables, metadata, schema, query, section }
      const page = await extract(url, { ...call.requests, ...wanted, signal: call.signal })
      const json = JSON.stringify({ data: page.data, tables: page.tables, metadata: page.metadata })
      const pieces = json.match(PIECES)?.slice(offset) ?? []
      const shown = withinBudget(pieces, maxTokens)
      const onwards = `\n[Cut short. Call again with offset ${offset + shown.length} for the rest of the JSON.]`
      return `Source: ${truncateUrl(page.url)}\n\n${shown.join('')}${shown.length < pieces.length ? onwards : ''}`
    },
  }
}
