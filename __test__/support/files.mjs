// Scratch folders, and what is in them.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

export function scratch(t) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cyte-test-'))
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** Every file's text by its relative path, in order, less the cache. */
export function readTree(folder) {
  if (!fs.existsSync(folder)) return {}
  const isFile = (file) => !file.startsWith('.cache') && fs.statSync(path.join(folder, file)).isFile()
  const files = fs.readdirSync(folder, { recursive: true }).filter(isFile).sort()
  return Object.fromEntries(
    files.map((file) => [file.replaceAll(path.sep, '/'), fs.readFileSync(path.join(folder, file), 'utf8')]),
  )
}
