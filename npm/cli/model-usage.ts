// Prints a run's model usage to stderr.
import type { ModelUsage } from 'cyte'
import { count, report } from './output.js'

export function reportUsage(usage: ModelUsage): void {
  const { model, calls, cached, discarded, failed, promptTokens, completionTokens } = usage
  const tokens = `${count(promptTokens, 'token')} in and ${count(completionTokens, 'token')} out`
  const facts = [
    `${count(calls, 'call')} with ${tokens}`,
    cached && `${count(cached, 'call')} spared by the cache`,
    discarded && `the reply discarded for ${count(discarded, 'page')}`,
    failed && `no reply for ${count(failed, 'page')}`,
  ]
  report(`Model ${model}: ${facts.filter(Boolean).join('; ')}.`)
  for (const problem of usage.problems) report(`  ${problem}`)
}
