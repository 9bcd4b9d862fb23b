// Installs and builds whatever is missing or stale. It needs only Node, Rust and a C compiler.
// Usage: build.mjs [--dev]
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

const ABI = { linux: '-gnu', win32: '-msvc' }
const isDev = process.argv.includes('--dev')

process.chdir(fileURLToPath(new URL('../..', import.meta.url)))

/** Its output goes to stderr, so that `npm start` can be piped. */
function run(program, args, stdout = 2) {
  const shell = program === 'npm' && process.platform === 'win32'
  const options = { stdio: ['ignore', stdout, 2], shell, encoding: 'utf8', maxBuffer: 2 ** 28 }
  const result = spawnSync(program, args, options)
  if (result.error) console.error(`Cannot run ${program}: ${result.error.message}. Is it installed?`)
  if (result.status !== 0) process.exit(1)
  return result.stdout
}

const modified = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0

function installPackages() {
  const isBeingInstalled = process.env.npm_lifecycle_event === 'prepare'
  const isStale =
    !isBeingInstalled && modified('package-lock.json') > modified('node_modules/.package-lock.json')
  if (isStale || !fs.existsSync('node_modules/typescript')) {
    // `npm pack --dry-run` and `npm install --global` pass their settings on to this.
    run('npm', ['install', '--ignore-scripts', '--include=dev', '--no-save', '--no-dry-run', '--no-global'])
  }
}

function buildAddon() {
  const args = ['build', '--lib', '--message-format=json-render-diagnostics', ...(isDev ? [] : ['--release'])]
  const messages = run('cargo', args, 'pipe').trim().split('\n').map(JSON.parse)
  const { filenames } = messages.findLast(({ target }) => target?.kind.includes('cdylib'))
  const library = filenames.find((file) => /\.(so|dylib|dll)$/.test(file))
  const addon = `cyte.${process.platform}-${process.arch}${ABI[process.platform] ?? ''}.node`
  if (fs.existsSync(addon) && fs.readFileSync(addon).equals(fs.readFileSync(library))) return
  // Writing over a library would crash any process that has it loaded.
  fs.copyFileSync(library, `draft.${addon}`)
  fs.renameSync(`draft.${addon}`, addon)
}

function buildScripts() {
  const sources = fs.readdirSync('npm', { recursive: true }).map((file) => path.join('npm', file))
  if (Math.max(...sources.map(modified)) < modified('dist/cli/main.bytecode')) return
  fs.rmSync('dist', { recursive: true, force: true })
  run(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck'])
  run(process.execPath, ['npm/scripts/bundle.mjs'])
}

installPackages()
buildAddon()
buildScripts()
