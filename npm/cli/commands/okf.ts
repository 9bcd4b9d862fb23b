import type { Command } from 'commander'
import type { OkfOptions, OkfResult } from 'cyte'
import { events } from '../../lib/job.js'
import { bundleJob, type OkfEvent } from '../../lib/okf-job.js'
import { reportCrawl, reportInterruption } from '../crawl-summary.js'
import { addExamples, declare, declareFormat, type Format } from '../flags.js'
import { startOf } from '../input.js'
import { interruptSignal } from '../interrupt.js'
import { reportUsage } from '../model-usage.js'
import { count, printJson, report } from '../output.js'
import { Progress } from '../progress.js'

export function define(command: Command): void {
  command.usage('<url | folder> [options]').argument('<url>')
  const format = declareFormat(command)
  const options = declare<OkfOptions>(command, 'OkfOptions')
  addExamples(command, [
    'cyte okf https://docs.python.org/3/tutorial/ -o tutorial',
    'cyte okf example.com --base-url http://localhost:11434/v1 --model llama3.1',
    'cyte okf example.com --model gpt-5-mini --max-pages 200',
  ])
  command.action(async (url: string) => {
    const began = performance.now()
    const result = await follow(startOf(url, options().output), options(), format())
    if (format() !== 'text') await printJson(result, format())
    summarise(result, (performance.now() - began) / 1000, format())
  })
}

async function follow(url: string, options: OkfOptions, format: Format): Promise<OkfResult> {
  const job = events<OkfEvent, OkfResult>(bundleJob(url, options), { ...options, signal: interruptSignal() })
  const progress = new Progress()
  let pages = 0
  try {
    for (;;) {
      const { done, value } = await job.next()
      if (done) return value
      if (value.type === 'page') progress.show(`${count(++pages, 'page')}  ${value.url}`)
      if (value.type === 'distilled')
        progress.show(`${count(pages, 'page')}, ${value.waiting} waiting for the model`)
      if (value.type === 'skipped' && format === 'text') report(`Skipped (${value.reason}): ${value.url}`)
      if (value.type === 'failed' && format === 'text') report(`Failed: ${value.error}`)
    }
  } finally {
    progress.end()
    reportInterruption(format)
  }
}

function summarise(result: OkfResult, seconds: number, format: Format): void {
  const { created, updated, removed, unchanged, kept, chrome, usage } = result
  const changes = Object.entries({ created, updated, removed, unchanged }).filter(([, amount]) => amount)
  const detail = changes.map(([word, amount]) => `${amount} ${word}`).join(', ')
  const headline = `Saved ${count(result.concepts, 'concept')} to ${result.output} in ${seconds.toFixed(1)} s: ${detail}.`
  reportCrawl(headline, { ...result, pagesReused: 0 }, format)
  if (format !== 'text') return
  if (kept) report(`Kept ${count(kept, 'concept')} whose page failed or was not reached.`)
  if (chrome.length) report(`Left out ${count(chrome.length, 'recurring block')}, listed in manifest.json.`)
  if (usage) reportUsage(usage)
}
