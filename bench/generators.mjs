// A round trip: real generators build one Markdown page, and cyte must get it back from their HTML.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { extractHtml } from 'cyte'
import { page, plain } from './generators/page.mjs'
import { sites } from './generators/sites.mjs'
import { cache } from './support/install.mjs'
import { table } from './support/table.mjs'

function build(name) {
  const { folder = path.join(cache, 'sites', name), syntax, source, files, command, output } = sites[name]()
  for (const [file, text] of Object.entries({ ...files, [source]: page(syntax) })) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true })
    fs.writeFileSync(path.join(folder, file), text)
  }
  const env = { ...process.env, ASTRO_TELEMETRY_DISABLED: '1', NO_UPDATE_NOTIFIER: '1' }
  execFileSync(command[0], command.slice(1), { cwd: folder, env, stdio: 'pipe' })
  return fs.readFileSync(path.join(folder, output))
}

/** The blocks of a page, less differences that mean nothing: how a label or a formula is spelled, and trailing spaces. */
function blocks(markdown) {
  const formula = (tex) =>
    tex
      .replace(/\s/g, '')
      .replace(/\{(.)\}/g, '$1')
      .replaceAll('\\epsilon', 'ϵ')
  return markdown.match(/^```[\s\S]*?^```$|(?:^.+\n)+/gm).map((block) =>
    block
      .replace(/ +$/gm, '')
      .trim()
      .replace(/^\*\*(.*)\*\*$/, '$1')
      .replace(/^> \*\*\w+\*\*/, (label) => label.toLowerCase())
      .replace(/\$+[^$]+\$+/g, formula),
  )
}

export default function () {
  const wanted = blocks(page(plain))
  const results = Object.keys(sites).map((name) => {
    const got = blocks(extractHtml(build(name)).markdown)
    const missing = wanted.filter((block) => !got.includes(block))
    const added = got.filter((block) => !wanted.includes(block))
    for (const block of missing) console.log(`${name} lacks ${JSON.stringify(block)}`)
    for (const block of added) console.log(`${name} adds ${JSON.stringify(block)}`)
    return { name, missing, added }
  })
  console.log()
  table(
    results.map(({ name, missing, added }) => ({
      Generator: name,
      [`Exact, of ${wanted.length} blocks`]: wanted.length - missing.length,
      'Other blocks': added.length,
    })),
  )
  return results.every(({ missing, added }) => missing.length + added.length === 0)
}
