// Installs what the benchmarks need on first use, outside the project.
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

export const cache = process.env.CYTE_BENCH_CACHE ?? path.join(os.tmpdir(), 'cyte-bench')
fs.mkdirSync(cache, { recursive: true })

const toStderr = { stdio: ['ignore', 2, 2] }

/** Installs `specs` as one group, and returns its folder. */
export function npmFolder(group, specs) {
  const folder = path.join(cache, group)
  if (!fs.existsSync(path.join(folder, 'node_modules'))) {
    execFileSync('npm', ['install', '--silent', '--prefix', folder, ...specs], toStderr)
  }
  return folder
}

/** Installs `specs` as one group, and returns a `require` that finds them. */
export const npmPackages = (group, specs) => createRequire(path.join(npmFolder(group, specs), 'index.js'))

/** Installs `specs` in a virtual environment, and returns a function from a program's name to its path. */
export function pythonPrograms(group, specs) {
  const program = (name) => path.join(cache, group, 'bin', name)
  if (!fs.existsSync(program('pip'))) {
    execFileSync('python3', ['-m', 'venv', path.join(cache, group)], toStderr)
    execFileSync(program('pip'), ['install', '--quiet', ...specs], toStderr)
  }
  return program
}

/** The file or folder of a Debian package that ends in `suffix`. Only root can install a missing one. */
export function fromDebian(name, suffix) {
  const files = () => String(spawnSync('dpkg', ['-L', name]).stdout).split('\n')
  const find = () => files().find((file) => file.endsWith(suffix))
  if (!find()) {
    if (process.getuid?.() !== 0) throw new Error(`This benchmark needs the Debian package ${name}.`)
    execFileSync('apt-get', ['update', '-qq'], toStderr)
    execFileSync('apt-get', ['install', '-y', '-qq', '--no-install-recommends', name], toStderr)
  }
  return find()
}

/** Builds the Rust peers, which takes minutes the first time, and returns the program's path. */
export function rustPeers() {
  const folder = path.join(cache, 'peers')
  fs.cpSync(fileURLToPath(new URL('../peers', import.meta.url)), folder, {
    recursive: true,
    preserveTimestamps: true,
  })
  execFileSync('cargo', ['build', '--quiet', '--release', '--target-dir', 'target'], {
    ...toStderr,
    cwd: folder,
  })
  return path.join(folder, 'target/release/peers')
}
