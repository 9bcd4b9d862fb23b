// Finding the browser, losing it, and leaving nothing of it behind.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, test } from 'node:test'
import { extract } from 'cyte'
import { app, appPage, chromium, skip, watchBrowser } from './support/apps.mjs'
import { cleanEnv, cyte, root, start, until } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { startServer } from './support/programs.mjs'
import { deadAddress, page, serve } from './support/site.mjs'

/** Runs a program that has `cyte` and `url`, and gives what it printed. */
async function program(source, url, env) {
  const whole = `const cyte = require('cyte'), url = '${url}'; (async () => { ${source} })()`
  const child = spawn(process.execPath, ['-e', whole], { cwd: root, env: { ...cleanEnv, ...env } })
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ])
  assert.deepEqual({ code, stderr }, { code: 0, stderr: '' })
  return stdout.trim()
}

/** A start that renders at once, and pages that stay in their tabs until the test ends. */
const stallingSite = (t) =>
  serve(t, {
    '/': appPage('Home', ['/a', '/b']),
    '/a': app(`await fetch('/stall')`),
    '/b': app(`await fetch('/stall')`),
    '/stall': () => {},
  })

describe('without a browser', () => {
  const without = {
    'a browser': `require('./dist/browser/find.js').findBrowser = () => undefined`,
    'playwright-core': `require('./dist/browser/find.js').findBrowser = () => process.execPath
      const Module = require('node:module'), resolve = Module._resolveFilename
      Module._resolveFilename = (name, ...rest) => resolve(name === 'playwright-core' ? './absent' : name, ...rest)`,
  }
  for (const [what, hide] of Object.entries(without)) {
    test(`with no ${what.replace('a ', '')}, the error says what to install`, async (t) => {
      const site = await serve(t, { '/': appPage('Home') })
      const source = `${hide}
        for (const render of ['auto', 'always'])
          await cyte.extract(url + '/#/guide', { render }).catch((error) => console.log(error.code, error.message))`
      const [auto, always] = (await program(source, site.url)).split('\n')
      const advice =
        what === 'a browser' ? /Install Google Chrome or Chromium/ : /npm install playwright-core/
      assert.match(auto, /^NEEDS_JAVASCRIPT .*#\/guide needs JavaScript/)
      assert.match(always, /^BROWSER /)
      for (const message of [auto, always]) assert.match(message, advice)
    })
  }

  test('a job that never renders loads nothing for it', async (t) => {
    const site = await serve(t, { '/': page('Static') })
    const source = `await cyte.extract(url); await cyte.crawl(url)
      console.log(Object.keys(require.cache).filter((file) => /playwright|dist.browser/.test(file)).length)`
    assert.equal(await program(source, site.url), '0')
  })

  test('a bad --browser is named, less any token', async (t) => {
    const site = await serve(t, { '/': appPage('Home') })
    for (const [browser, message] of [
      [path.join(scratch(t), 'chrome'), /chrome, which is not a program/],
      [process.execPath, /did not start/],
      [`${await deadAddress(t)}/?token=hush`, /^(?!.*hush).*no browser answers at 127\.0\.0\.1:\d+\./],
    ]) {
      await assert.rejects(extract(site.url, { browser }), { code: 'BROWSER', message })
    }
  })
})

describe('the browser', { skip, concurrency: 2 }, () => {
  test('is the program that --browser names, started once for a crawl and gone at its end', async (t) => {
    const [folder, browser] = [scratch(t), watchBrowser(t)]
    const wrapper = path.join(folder, 'my browser')
    fs.writeFileSync(wrapper, `#!/bin/sh\necho "$@" >> "${folder}/starts"\nexec "${chromium}" "$@"\n`, {
      mode: 0o755,
    })
    const site = await serve(t, {
      '/': appPage('Home', ['/a', '/b']),
      '/a': appPage('A'),
      '/b': appPage('B'),
    })
    const { stdout } = await cyte(['crawl', site.url, '--json', '--browser', wrapper], {
      cwd: folder,
      ...browser,
    })
    assert.equal(JSON.parse(stdout).pagesSucceeded, 3)
    const starts = fs.readFileSync(`${folder}/starts`, 'utf8').trim().split('\n')
    assert.equal(starts.length, 1)
    assert.equal(starts[0].includes('--no-sandbox'), process.getuid() === 0)
    assert.deepEqual([browser.processes(), browser.files()], [[], []])
  })

  test('may be one that is running, which stays so', async (t) => {
    const flags = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync']
    flags.push(
      '--disable-background-networking',
      '--disable-component-update',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    )
    if (process.getuid() === 0) flags.push('--no-sandbox')
    const profile = watchBrowser(t)
    flags.push('--remote-debugging-port=0', `--user-data-dir=${profile.env.TMPDIR}`)
    const running = await startServer(t, chromium, flags, (output) => /ws:\S+\n/.test(output))
    const address = new URL(/ws:\S+/.exec(running.output())[0])
    const site = await serve(t, { '/': appPage('Home') })
    for (const browser of [address.href, `http://${address.host}`]) {
      assert.match((await extract(site.url, { browser })).markdown, /All about Home/)
    }
    await running.stop()
    await until(() => profile.processes().length === 0)
  })

  test('is shared by calls made together, in a bounded number of tabs', async (t) => {
    const browser = watchBrowser(t)
    const seen = { tabs: 0, mostTabs: 0, mostBrowsers: 0 }
    const site = await serve(t, {
      '/': app(`await fetch('/enter'); await sleep(300); await fetch('/leave'); show('<p>Done.</p>')`),
      '/enter': () => {
        seen.mostTabs = Math.max(seen.mostTabs, ++seen.tabs)
        seen.mostBrowsers = Math.max(seen.mostBrowsers, browser.mains().length)
        return 'ok'
      },
      '/leave': () => String(--seen.tabs),
    })
    const source = `const pages = await Promise.all(Array.from({ length: 12 }, () => cyte.extract(url, { waitFor: 'p' })))
      console.log(pages.filter((page) => page.markdown.includes('Done')).length)`
    assert.equal(await program(source, site.url, browser.env), '12')
    assert.equal(seen.mostBrowsers, 1)
    assert.ok(seen.mostTabs <= 8)
    assert.deepEqual(browser.processes(), [])
  })

  for (const [what, choose] of Object.entries({
    tab: (browser) => browser.processes().filter(({ command }) => command.includes('--type=renderer')),
    browser: (browser) => browser.mains(),
  })) {
    test(`a crashed ${what} is replaced, and a page that crashes it again fails alone`, async (t) => {
      const browser = watchBrowser(t)
      const crash = () => {
        for (const { pid } of choose(browser)) process.kill(pid, 'SIGKILL')
      }
      const site = await serve(t, {
        '/': page('Home', ['/once', '/always', '/fine']),
        '/once': app(`await fetch('/crash-once'); show('<p>Survived.</p>')`),
        '/always': app(`await fetch('/crash')`),
        '/fine': appPage('Fine'),
        '/crash-once': () => (site.hits('/crash-once') === 1 ? crash() : 'ok'),
        '/crash': crash,
      })
      const { stdout } = await cyte(['crawl', site.url, '--json', '--concurrency', '1'], {
        cwd: scratch(t),
        ...browser,
      })
      assert.deepEqual(
        JSON.parse(stdout).pages.map(({ code }) => code),
        [undefined, undefined, 'BROWSER', undefined],
      )
      await until(() => browser.processes().length === 0)
    })
  }

  for (const [signal, exitCode] of [
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGKILL', null],
  ]) {
    test(`is gone after ${signal}`, async (t) => {
      const [site, browser] = [await stallingSite(t), watchBrowser(t)]
      const { child, ended } = start(['crawl', site.url], { cwd: scratch(t), ...browser })
      await until(() => site.hits('/stall') === 2)
      assert.equal(browser.mains().length, 1)
      child.kill(signal)
      assert.equal((await ended).code, exitCode)
      await until(() => browser.processes().length === 0)
      if (exitCode) assert.deepEqual(browser.files(), [])
    })
  }

  test('is gone after the reader closes the pipe', async (t) => {
    const [site, browser] = [await stallingSite(t), watchBrowser(t)]
    const { child, ended } = start(['crawl', site.url, '--format', 'jsonl'], { cwd: scratch(t), ...browser })
    child.stdout.destroy()
    assert.equal((await ended).code, 0)
    await until(() => browser.processes().length === 0)
  })

  const children = `process.getActiveResourcesInfo().filter((kind) => kind === 'ProcessWrap').length`
  for (const [what, source] of Object.entries({
    'an early break': `for await (const _ of cyte.crawlStream(url)) { console.log(${children}); break }`,
    'an abort': `const stop = new AbortController()
      const poll = setInterval(() => { if (${children}) { console.log(1); clearInterval(poll); stop.abort() } }, 5)
      await cyte.extract(url + '/a', { signal: stop.signal }).catch((error) => { if (error.code !== 'ABORTED') throw error })`,
  })) {
    test(`is gone by the time that ${what} returns`, async (t) => {
      const [site, browser] = [await stallingSite(t), watchBrowser(t)]
      assert.equal(await program(`${source}; console.log(${children})`, site.url, browser.env), '1\n0')
      assert.deepEqual([browser.processes(), browser.files()], [[], []])
    })
  }

  test('is gone after its worker thread is terminated', async (t) => {
    const [site, browser] = [await stallingSite(t), watchBrowser(t)]
    const source = `const inside = 'require("cyte").crawlStream(process.argv[2]).next().then(() => { require("node:worker_threads").parentPort.postMessage(1); setInterval(() => {}, 1000) })'
      const worker = new (require('node:worker_threads').Worker)(inside, { eval: true, argv: [url] })
      await require('node:events').once(worker, 'message')
      await worker.terminate()
      console.log((await cyte.extract(url)).title)`
    assert.equal(await program(source, site.url, browser.env), 'Home')
    await until(() => browser.processes().length === 0)
  })
})
