import assert from 'node:assert/strict'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { test } from 'node:test'
import { root } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'

// Windows cannot remove a loaded addon. Static TLS is glibc's limit in any case.
test('several copies of the package work in one process', {
  skip: process.platform === 'win32',
}, async (t) => {
  const site = await serve(t, { '/': page('Home') })
  const addon = fs.readdirSync(root).find((name) => name.endsWith('.node'))
  const copies = [1, 2, 3].map(() => {
    const folder = scratch(t)
    for (const name of ['dist', 'package.json', addon]) {
      fs.cpSync(path.join(root, name), path.join(folder, name), { recursive: true })
    }
    return createRequire(import.meta.url)(folder)
  })
  for (const { extract } of copies) assert.equal((await extract(site.url)).title, 'Home')
})
