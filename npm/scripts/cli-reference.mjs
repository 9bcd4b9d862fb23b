// Makes the reference in docs/cli.md from each command's --help.
// Usage: cli-reference.mjs [--print]
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'

const PAGE = 'docs/cli.md'
const MARK = '<!-- `npm run generate` makes the rest of this page from --help. -->'

const help = (...command) => String(execFileSync(process.execPath, ['dist/cli/bin.js', ...command, '--help']))
const commands = [...help().matchAll(/^ {2}cyte (\w+) {2}/gm)].map(([, name]) => name)

/** A group of flags that several commands share is given in full only the first time. */
const given = new Map()

function section(title, text) {
  const repeated = []
  const isNew = (block) => {
    const key = block.replace(/\s+/g, ' ')
    if (given.has(key)) repeated.push(`"${block.split(':')[0]}" as for \`${given.get(key)}\``)
    return !given.has(key) && given.set(key, title)
  }
  const blocks = text
    .trim()
    .split('\n\n')
    .filter((block) => !/^\S.*:\n +-/.test(block) || block.startsWith('Options') || isNew(block))
  return `## ${title}\n\n\`\`\`\n${blocks.join('\n\n')}\n\`\`\`\n${repeated.length > 0 ? `\nAlso: ${repeated.join(', ')}.\n` : ''}`
}

const [introduction] = fs.readFileSync(PAGE, 'utf8').split(MARK)
const sections = [section('cyte', help()), ...commands.map((name) => section(`cyte ${name}`, help(name)))]
const text = `${introduction}${MARK}\n\n${sections.join('\n')}`

if (process.argv.includes('--print')) process.stdout.write(text)
else fs.writeFileSync(PAGE, text)
