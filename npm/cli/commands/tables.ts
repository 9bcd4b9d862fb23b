import type { Command } from 'commander'
import type { ExtractOptions, Reading, Table } from 'cyte'
import { CyteError } from '../../lib/error.js'
import { run } from '../../lib/job.js'
import { native } from '../../lib/native.js'
import { csv } from '../csv.js'
import { addExamples, declare, declareFormat } from '../flags.js'
import { declareInput, readInput } from '../input.js'
import { interruptSignal } from '../interrupt.js'
import { count, printJson, printText, report } from '../output.js'

export function define(command: Command): void {
  command.usage('<url | file | -> [options]').argument('<url>')
  const format = declareFormat(command)
  declareInput(command)
  command.option('--table <n>', 'Only this table, counted from 1')
  const options = [
    declare<ExtractOptions>(command, 'ExtractOptions', { only: ['pages', 'select', 'remove'] }),
    declare<ExtractOptions>(command, 'BrowserOptions'),
    declare<ExtractOptions>(command, 'RequestOptions'),
  ]
  addExamples(command, [
    'cyte tables example.com/prices > prices.csv',
    'cyte tables report.pdf --table 2 --json',
  ])
  command.action(async (given: string) => {
    const number: string | undefined = command.opts().table
    if (number !== undefined && !/^[1-9]\d*$/.test(number))
      throw new CyteError('INVALID_OPTION', 'Invalid --table: expected a whole number, 1 or more.')
    const start = native.extract.bind(null, await readInput(given, command))
    const settings = Object.assign(
      { tables: true, signal: interruptSignal() },
      ...options.map((values) => values()),
    )
    const page = await run<Reading>(start, settings)
    const tables = choose(page.tables ?? [], number)
    page.notes?.forEach(report)
    if (format() !== 'text') return printJson(tables, format())
    await printText(
      tables.map(({ header, rows }) => csv(header.length ? [header, ...rows] : rows)).join('\n'),
    )
    if (tables.length === 0) report('No tables found.')
    if (tables.length > 1)
      report(`${count(tables.length, 'table')}, with a blank line between. --table chooses one.`)
  })
}

function choose(tables: Table[], number: string | undefined): Table[] {
  if (number === undefined) return tables
  const table = tables[Number(number) - 1]
  if (table) return [table]
  throw new CyteError(
    'NOT_FOUND',
    `There is no table ${number}: the page has ${count(tables.length, 'table')}.`,
  )
}
