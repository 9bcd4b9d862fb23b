// cyte's messages advise flags, which a model cannot pass. Here they come to name tool arguments.

const FLAG = /(?<=^|[\s(])--([a-z][a-z-]*)/g
/** The flags that a tool has as arguments. */
const ARGUMENTS = new Set([
  'depth',
  'documents',
  'exclude',
  'include',
  'maxPages',
  'maxTokens',
  'scope',
  'site',
])

const argumentFor = (flag: string) => flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase())

/** Drops each sentence of advice that only the server's operator could follow. */
export function forModel(message: string): string {
  const [problem = '', ...advice] = message.split(/(?<=[.)]\s)(?=[A-Z-])/)
  const canFollow = (sentence: string) =>
    [...sentence.matchAll(FLAG)].every(([, flag = '']) => ARGUMENTS.has(argumentFor(flag)))
  const kept = [problem, ...advice.filter(canFollow)].join('')
  return kept.replace(FLAG, (_, flag: string) => argumentFor(flag)).trimEnd()
}
