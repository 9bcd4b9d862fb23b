import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { bin, cleanEnv, root } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'

const run = async (program, args, cwd) =>
  (await promisify(execFile)(program, args, { cwd, env: cleanEnv })).stdout
const read = (file) => fs.readFileSync(path.join(root, file), 'utf8')
const blocks = (file, language) =>
  [...read(file).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code)

/** A project that has cyte, and a function that points an example at a local stand-in for its site. */
async function setUp(t) {
  const retries = '<h2>Retries</h2><p>A failed request is retried three times, with a growing delay.</p>'
  const site = await serve(t, { '/': page('Home', ['/guide/']), '/guide/': page('Guide', ['/'], retries) })
  const cwd = scratch(t)
  fs.mkdirSync(path.join(cwd, 'node_modules'))
  fs.symlinkSync(root, path.join(cwd, 'node_modules/cyte'))
  const source = {
    source_id: 'guide',
    seed_url: `${site.url}/guide/`,
    allowed_prefixes: [],
    extractor: 'html_main',
    priority_tier: 0,
  }
  fs.writeFileSync(
    path.join(cwd, 'manifest.json'),
    JSON.stringify({ manifest_id: 'docs', revision: 1, sources: [source] }),
  )
  return {
    cwd,
    localised: (code) => code.replace(/https:\/\/docs\.(example\.com|python\.org\/3\/tutorial)/g, site.url),
  }
}

test('the README’s commands run', async (t) => {
  const { cwd, localised } = await setUp(t)
  assert.equal(JSON.parse(read('package.json')).scripts.start, 'node dist/cli/bin.js')
  const lines = blocks('README.md', 'sh').flatMap((code) =>
    localised(code).replaceAll('npm start --', 'cyte').split('\n'),
  )
  const commands = lines.filter((line) => line.startsWith('cyte '))
  assert.ok(commands.length > 5)
  for (const command of commands) {
    assert.doesNotMatch(command, /https:/)
    const stdout = await run(
      'bash',
      ['-c', `cyte() { "${process.execPath}" "${bin}" "$@" </dev/null; }; ${command}`],
      cwd,
    )
    if (/^cyte (search|export|http.*guide)/.test(command))
      assert.match(stdout, /retried three times/, command)
  }
})

test('the JS examples of the README and the API page run', async (t) => {
  const { cwd, localised } = await setUp(t)
  const examples = [...blocks('README.md', 'js'), ...blocks('docs/api.md', 'js')]
  assert.ok(examples.length > 3)
  for (const example of examples) {
    fs.writeFileSync(path.join(cwd, 'example.mjs'), localised(example))
    assert.notEqual(await run(process.execPath, ['example.mjs'], cwd), '', example)
  }
})

test('the CLI reference is what `npm run generate` makes from --help', async () => {
  assert.equal(
    read('docs/cli.md'),
    await run(process.execPath, ['npm/scripts/cli-reference.mjs', '--print'], root),
  )
})

test('every link within the manual leads to a file, and to a heading in it', () => {
  const pages = fs.readdirSync(path.join(root, 'docs')).filter((name) => name.endsWith('.md'))
  const slugs = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, text]) =>
      text
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  for (const file of ['README.md', 'CHANGELOG.md', ...pages.map((name) => `docs/${name}`)]) {
    const prose = read(file).replace(/^```.*?^```|`[^`\n]*`/gms, '')
    for (const [link, to, heading] of prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = to ? path.join(path.dirname(file), to) : file
      assert.ok(
        fs.existsSync(path.join(root, target)) && (!heading || slugs(target).includes(heading)),
        `${file}: ${link}`,
      )
    }
  }
})
