// Picks the command, runs it, and turns how it ended into an exit code.
import { existsSync } from 'node:fs'
import { type Command, CommanderError } from 'commander'
import { toCyteError } from '../lib/boundary.js'
import { CyteError } from '../lib/error.js'
import { DiscreetCommand } from './discreet-command.js'
import { applyEnvironment, declareDotenv } from './environment.js'
import { interruption } from './interrupt.js'
import { json, printable, report } from './output.js'

/** Each command is a module of that name in ./commands, loaded only when it is used. */
const COMMANDS: Record<string, string> = {
  links: "List a page's links",
  tables: "Print a page's tables as CSV",
  crawl: 'Save a site as a tree of Markdown files',
  okf: 'Save a site as an Open Knowledge Format bundle',
  search: 'Search a crawl, a bundle or a sync store, offline',
  sync: 'Fetch the sources of a manifest and record what changed',
  export: "Print a run's records, or only what changed",
  diff: 'Show what changed in a run',
  runs: 'List the runs in a store, or prune them',
  serve: "Serve Firecrawl's and Jina Reader's APIs, search and change tracking",
  worker: "Work on a queue's jobs",
  mcp: 'Let an agent read pages, and store and search sites, over MCP',
}

const USAGE_CODES = ['INVALID_OPTION', 'INVALID_URL']

export async function main(args: string[]): Promise<void> {
  let wantsJson = args.some((arg) => /^(--json|(--format=)?jsonl?)$/.test(arg))
  try {
    const program = new DiscreetCommand('cyte')
      .exitOverride()
      .configureOutput({ outputError: () => {} })
      .helpOption('-h, --help', 'Show this help')
      .hook('preAction', (_, command) => {
        applyEnvironment(command)
        wantsJson ||= command.opts().json === true
      })
    define(program, args)
    await program.parseAsync(args, { from: 'user' })
  } catch (thrown) {
    process.exitCode = fail(thrown, wantsJson)
  }
}

function define(program: Command, [first, second]: string[]): void {
  const load = (name: string, command: Command) => {
    require(`./commands/${name}.js`).define(command)
    declareDotenv(command)
  }
  if (first && (first !== 'help' || second) && (Object.hasOwn(COMMANDS, first) || isBareWord(first))) {
    const wanted = first === 'help' ? second : first
    for (const [name, summary] of Object.entries(COMMANDS)) {
      const command = program.command(name).description(summary)
      if (name === wanted) load(name, command)
    }
    return
  }
  const width = Math.max(...Object.keys(COMMANDS).map((name) => name.length))
  const list = Object.entries(COMMANDS).map(([name, summary]) => `  cyte ${name.padEnd(width)}  ${summary}`)
  program
    .version(require('../../package.json').version, '-V, --version', 'Show the version')
    .addHelpText('after', `\nOther commands, each with its own --help:\n${list.join('\n')}`)
  load('extract', program)
  if (first === undefined || first === 'help') program.help({ error: !first })
}

/** A word that is neither an address nor a file is more likely a mistyped command than a host. */
function isBareWord(word: string): boolean {
  return /^[a-z][\w-]*$/i.test(word) && word !== 'localhost' && !existsSync(word)
}

function fail(thrown: unknown, wantsJson: boolean): number {
  if (thrown instanceof CommanderError && thrown.code.startsWith('commander.help'))
    return thrown.exitCode && 2
  if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0
  const { code, message } = thrown instanceof CommanderError ? usageError(thrown) : toCyteError(thrown)
  if (wantsJson) report(json({ error: { code, message } }))
  else if (code !== 'ABORTED') report(`cyte: ${printable(message).replace(/\s*\n\s*/g, ' ')}`)
  return interruption.exitCode ?? (USAGE_CODES.includes(code) ? 2 : 1)
}

function usageError({ message, code }: CommanderError): CyteError {
  const [problem = '', suggestion] = message.replace(/^error: /, '').split('\n')
  const sentence = problem.replace(/^./, (letter) => letter.toUpperCase()).replace(/\.?$/, '.')
  const forHosts = code === 'commander.unknownCommand' ? ' If it is a host, put http:// before it.' : ''
  return new CyteError(
    'INVALID_OPTION',
    `${sentence} ${suggestion?.slice(1, -1) ?? `See cyte --help.${forHosts}`}`,
  )
}
