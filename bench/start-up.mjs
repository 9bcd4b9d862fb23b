// `cyte <url>` on a local page, against a Node process that does nothing.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { bin, scratch, timed } from './support/measure.mjs'
import { debianSite } from './support/sites.mjs'
import { duration, table } from './support/table.mjs'

const MAX_RATIO = 1.75
const ROUNDS = 101

export default async function () {
  const [site, cwd] = [await debianSite('sqlite'), scratch()]
  fs.writeFileSync(`${cwd}/empty.js`, '')
  // Node reads these certificates as it starts, which would flatter the ratio.
  const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env
  const runs = { 'An empty script': ['empty.js'], '`cyte <url>`': [bin, `${site.url}json1.html`] }
  const times = Object.values(runs).map(() => [])
  for (let round = 0; round < ROUNDS; round++) {
    for (const [i, args] of Object.values(runs).entries()) {
      const { ms, value } = await timed(() => spawnSync(process.execPath, args, { cwd, env }))
      if (value.status !== 0) throw new Error(String(value.stderr))
      times[i].push(ms)
    }
  }
  const [empty, ours] = times.map((list) => list.sort((a, b) => a - b)[ROUNDS >> 1])
  table([
    { 'An empty script': duration(empty), '`cyte <url>`': duration(ours), Ratio: (ours / empty).toFixed(2) },
  ])
  return ours / empty <= MAX_RATIO
}
