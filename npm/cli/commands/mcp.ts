import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { Command } from 'commander'
import type { ExtractOptions, SemanticOptions } from 'cyte'
import { CyteError } from '../../lib/error.js'
import { extractMany } from '../../lib/extract.js'
import { ALLOW_FILES } from '../../lib/job.js'
import { checkSemanticOptions } from '../../lib/search-job.js'
import { serve } from '../../mcp/server.js'
import { declareAllowPrivate } from '../allow-private.js'
import { addExamples, declare } from '../flags.js'

/** Headers and cookies are not among them: they would go to whatever address a model names. */
const REQUEST_OPTIONS = [
  'userAgent',
  'timeout',
  'retries',
  'maxBytes',
  'proxy',
  'caFile',
  'render',
  'browser',
]

/** Hosts give up on a call after 60 seconds, whatever progress it reports. */
const ANSWER_WITHIN_SECONDS = 40

export function define(command: Command): void {
  command.option('--data <folder>', 'Where crawled sites are kept (default: cyte in your data folder)')
  command.option(
    '--answer-within <seconds>',
    `Answer a slow crawl after this long, and carry on in the background (default: ${ANSWER_WITHIN_SECONDS})`,
  )
  const allowsPrivate = declareAllowPrivate(command)
  const ofExtract = new Command()
  declare<ExtractOptions>(ofExtract, 'ExtractOptions')
  for (const option of ofExtract.options) {
    if (REQUEST_OPTIONS.includes(option.attributeName())) command.addOption(option)
  }
  const semantic = declare<SemanticOptions>(command, 'SemanticOptions')
  addExamples(command, [
    'cyte mcp',
    'cyte mcp --semantic',
    'cyte mcp --allow-private --data ./agent-data',
    'cyte mcp --allow-private 198.18.0.0/15',
  ])
  command.action(async ({ data = defaultDataFolder(), answerWithin = ANSWER_WITHIN_SECONDS, ...given }) => {
    const requests = Object.fromEntries(
      Object.entries(given).filter(([key]) => REQUEST_OPTIONS.includes(key)),
    )
    const allowPrivate = allowsPrivate()
    // An empty job validates the options at start-up, not at the first tool call.
    await extractMany([], requests).next()
    const reach = { allowPrivate, [ALLOW_FILES]: false }
    checkSemanticOptions(semantic())
    if (!(answerWithin > 0 && answerWithin <= 86_400))
      throw new CyteError('INVALID_OPTION', 'Invalid --answer-within: expected seconds above 0, up to a day.')
    serve({
      sites: resolve(data, 'sites'),
      requests: { ...requests, ...reach },
      semantic: semantic(),
      answerWithinMs: answerWithin * 1000,
    })
  })
}

/** The platform's data folder. MCP hosts start a server in any working directory, so that will not do. */
function defaultDataFolder(): string {
  const { XDG_DATA_HOME, LOCALAPPDATA } = process.env
  const byPlatform: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(homedir(), 'Library', 'Application Support'),
    win32: LOCALAPPDATA,
  }
  return join(XDG_DATA_HOME || byPlatform[process.platform] || join(homedir(), '.local', 'share'), 'cyte')
}
