// Bundles the compiled CLI into one file, with its bytecode. Loading thirty modules would take longer than
// fetching a page.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { build } from 'esbuild'

const [BIN, MAIN, BYTECODE] = ['bin.js', 'main.js', 'main.bytecode'].map((name) => `dist/cli/${name}`)

/** Packages stay outside, to be loaded when they are used, but for commander, which every run needs. */
const onlyCommander = {
  name: 'only-commander',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[^.]/, namespace: 'file' }, ({ path, importer }) => {
      // It loads this for a kind of subcommand that cyte does not have.
      if (path === 'node:child_process' && importer.includes('commander'))
        return { path, namespace: 'unused' }
      return path === 'commander' ? undefined : { path, external: true }
    })
    onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }))
  },
}

await build({
  entryPoints: [`./${MAIN}`],
  outfile: MAIN,
  allowOverwrite: true,
  bundle: true,
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  lineLimit: 200,
  plugins: [onlyCommander],
  footer: { js: `/* This file includes commander.\n${fs.readFileSync('node_modules/commander/LICENSE')}*/` },
})
fs.chmodSync(BIN, 0o755)

const bundled = fs.readdirSync('dist/cli').map((name) => `dist/cli/${name}`)
for (const file of [...bundled, 'dist/mcp'].filter((file) => file !== BIN && file !== MAIN))
  fs.rmSync(file, { recursive: true })

fs.writeFileSync(BYTECODE, '')
const warmUp = `process.argv = ['node', 'cyte', '-']
  const { script } = require('./bin.js')
  process.on('exit', () => fs.writeFileSync('main.bytecode', script.createCachedData()))`
// Away from the user's .env and CYTE_ variables, since a bad setting would fail the build.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^CYTE_|_PROXY$/i.test(name)))
execFileSync(process.execPath, ['-e', warmUp], {
  cwd: 'dist/cli',
  env,
  input: '<p>A page.',
  stdio: 'pipe',
})
