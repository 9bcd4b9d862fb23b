// Runs the programs in examples/, as their opening comments say to.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { cleanEnv, root } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { manifestOf, serveManual } from './support/manual.mjs'

async function example(name, args, cwd) {
  const program = path.join(root, 'examples', name)
  return (await promisify(execFile)(process.execPath, [program, ...args], { cwd, env: cleanEnv })).stdout
}

test('the agent tool reads a page in turns, and gives errors as answers', async (t) => {
  const url = `${(await serveManual(t)).url}/long`
  const ask = (input, flags = ['--allow-private']) =>
    example('agent-tool.mjs', [JSON.stringify(input), ...flags])

  const first = await ask({ url })
  const second = await ask({ url, offset: Number(first.match(/offset (\d+)\]/)[1]) })

  assert.equal(`${first}${second}`.match(/^Step \d+/gm).length, 120)
  assert.match(await ask({ url, query: 'snapshot' }), /^## Rolling back/)
  assert.match(await ask({ url }, []), /^PRIVATE_ADDRESS: /)
})

test('the change feed touches only the chunks that changed', async (t) => {
  const [site, cwd] = [await serveManual(t), scratch(t)]
  fs.writeFileSync(path.join(cwd, 'manifest.json'), JSON.stringify(manifestOf(site)))
  const feed = () => example('change-feed.mjs', ['manifest.json', 'index.json'], cwd)

  assert.match(await feed(), /^(\d\d) upserted, 0 deleted, \1 in the index/)
  assert.match(await feed(), /^0 upserted, 0 deleted/)
  site.routes['/long'] = site.routes['/long'].replace('region 420,', 'zone 420,')
  site.routes['/zh'] = { status: 410 }
  assert.match(await feed(), /^1 upserted, 2 deleted/)

  const index = fs.readFileSync(path.join(cwd, 'index.json'), 'utf8')
  assert.deepEqual(
    ['zone 420', 'region 420', '代理'].map((text) => index.includes(text)),
    [true, false, false],
  )
})
