import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { cleanEnv, root } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'

const run = async (program, args, cwd) =>
  (await promisify(execFile)(program, args, { cwd, env: cleanEnv })).stdout
const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), 'utf8'))

/** A project with the packed tarball installed, offline: its dependencies are linked from here. */
async function install(t) {
  const project = scratch(t)
  const modules = path.join(project, 'node_modules')
  await run('npm', ['pack', '--ignore-scripts', '--pack-destination', project], root)
  await run('tar', ['xzf', fs.readdirSync(project)[0]], project)
  fs.mkdirSync(modules)
  fs.renameSync(path.join(project, 'package'), path.join(modules, 'cyte'))
  for (const name of Object.keys(readJson(root, 'package.json').dependencies)) {
    fs.mkdirSync(path.dirname(path.join(modules, name)), { recursive: true })
    fs.symlinkSync(path.join(root, 'node_modules', name), path.join(modules, name))
  }
  await run('npm', ['rebuild', 'cyte', '--ignore-scripts', '--offline'], project)
  return project
}

test('the packed tarball works with no install script', async (t) => {
  const [project, site] = [await install(t), await serve(t, { '/': page('Home', ['/a']), '/a': page('A') })]

  await t.test('through npx', async () => {
    const links = JSON.parse(await run('npx', ['--offline', 'cyte', 'links', site.url, '--json'], project))
    assert.deepEqual(links, [{ title: '/a', url: `${site.url}/a`, type: 'internal' }])
  })

  await t.test('through import and require', async () => {
    const use = `crawl('${site.url}', { delay: 0 }).then((result) => console.log(result.pagesSucceeded))`
    fs.writeFileSync(path.join(project, 'use.mjs'), `import { crawl } from 'cyte'\n${use}`)
    fs.writeFileSync(path.join(project, 'use.cjs'), `const { crawl } = require('cyte')\n${use}`)
    for (const file of ['use.mjs', 'use.cjs'])
      assert.equal(await run(process.execPath, [file], project), '2\n')
  })

  await t.test('with types that check a user’s code', async () => {
    const code = `import { crawlStream, CyteError, extract } from 'cyte'
      export const title: string = (await extract('a.example', { timeout: 5, signal: AbortSignal.abort() })).title
      for await (const event of crawlStream('a.example', { delay: 'auto' })) {
        if (event.type === 'page' && event.success) event.markdown.trim()
      }
      // @ts-expect-error
      await extract('a.example', { render: 'sometimes' })
      // @ts-expect-error
      new CyteError('NO_SUCH_CODE', '')`
    fs.writeFileSync(path.join(project, 'use.mts'), code)
    const flags = ['--noEmit', '--strict', '--module', 'node16', '--target', 'es2022', 'use.mts']
    assert.equal(
      await run(process.execPath, [path.join(root, 'node_modules/typescript/bin/tsc'), ...flags], project),
      '',
    )
  })
})

test('index.d.ts is what `npm run generate` makes', async () => {
  const made = await run(process.execPath, ['npm/scripts/types.mjs', '--print'], root)
  assert.equal(fs.readFileSync(path.join(root, 'index.d.ts'), 'utf8'), made)
})

test('the crate and every package have one version', () => {
  const platforms = path.join(root, 'npm/platforms')
  const versions = fs
    .readdirSync(platforms)
    .map((platform) => readJson(platforms, platform, 'package.json').version)
  const [, crate] = /^version = "(.*)"/m.exec(fs.readFileSync(path.join(root, 'Cargo.toml'), 'utf8'))
  assert.deepEqual([...new Set([...versions, crate])], [readJson(root, 'package.json').version])
})
