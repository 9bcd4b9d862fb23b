// Folds the compiled CLI into one file. Finding and reading thirty would take longer than fetching a page.
import fs from 'node:fs'
import { build } from 'esbuild'

const BIN = 'dist/cli/bin.js'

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
  entryPoints: [`./${BIN}`],
  outfile: BIN,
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

const folded = fs.readdirSync('dist/cli').map((name) => `dist/cli/${name}`)
for (const file of [...folded, 'dist/mcp'].filter((file) => file !== BIN))
  fs.rmSync(file, { recursive: true })
