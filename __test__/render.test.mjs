// What comes out of pages that need a browser.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { crawl, extract, links } from 'cyte'
import { app, appPage, docsify, LONG_TEXT, script, skip } from './support/apps.mjs'
import { cyte } from './support/cli.mjs'
import { readTree, scratch } from './support/files.mjs'
import { page, redirect, serve, typed } from './support/site.mjs'

const markdownOf = async (t, routes, options) =>
  (await extract((await serve(t, routes)).url, options)).markdown

const MANUAL = {
  'README.md': '# Welcome\n\nStart with the [guide](guide.md#install).\n\n## Why\n\nBecause it is small.',
  'guide.md': '# Guide\n\n## Install\n\n```sh\nnpm install it\n```\n\n## Use\n\nSee the [API](api/calls.md).',
  'api/calls.md': '# Calls\n\n| Name | Gives |\n| --- | --- |\n| open | a handle |',
  '_sidebar.md': '- [Welcome](/)\n- [Guide](guide.md)\n- [Calls](api/calls.md)\n- [Lost](lost.md)',
}

describe('rendering', { skip, concurrency: 3 }, () => {
  test('a hash-routed site is crawled route by route', async (t) => {
    const site = await serve(t, docsify(MANUAL))
    const output = scratch(t)
    const { code, stderr } = await cyte(['crawl', site.url, '-o', output])
    assert.equal(code, 0, stderr)
    const { '_errors.json': errors, ...files } = readTree(`${output}/${site.folder}`)
    assert.deepEqual(Object.keys(files), ['api/calls/index.md', 'guide/index.md', 'index.md'])
    assert.match(files['guide/index.md'], /^# Guide\n\n## Install\n\n```sh\nnpm install it\n```\n\n## Use\n/)
    assert.match(files['api/calls/index.md'], /\| open \| a handle \|/)
    assert.doesNotMatch(files['index.md'], /Calls/)
    assert.match(errors, /#\/lost has no content: HTTP 404/)
    assert.equal(site.hits('/docsify.js'), 1)
    assert.equal(site.hits('/guide.md'), 1, 'a link to a heading is no page')
  })

  test('a route can be named, and its links listed', async (t) => {
    const site = await serve(t, docsify(MANUAL))
    const found = await links(`${site.url}/#/guide`, { match: 'api' })
    assert.deepEqual(
      found.map(({ url }) => url),
      [`${site.url}/#/api/calls`],
    )
  })

  test('the document is fetched once, and keeps its language and charset', async (t) => {
    const body = Buffer.from(app(`show('<h1>Caf\xe9</h1><p>Ouvert le matin.</p>')`), 'latin1')
    const site = await serve(t, { '/': typed('text/html; charset=windows-1252', body) })
    const { markdown, lang } = await extract(site.url)
    assert.match(markdown, /# Café\n\nOuvert le matin\./)
    assert.equal(lang, 'en')
    assert.deepEqual(
      site.requests.map(({ path }) => path),
      ['/'],
    )
  })

  test('an address that the browser spells its own way, or a page sent as a download, still renders', async (t) => {
    const site = await serve(t, {
      '*': { headers: { 'content-disposition': 'attachment' }, body: appPage('Odd') },
    })
    assert.equal((await extract(`${site.url}/a|b^c/%7e`)).title, 'Odd')
  })

  test('--render chooses when scripts run', async (t) => {
    const adding = `${page('Static')}<script>document.querySelector('main').append('Added later.')</script>`
    assert.doesNotMatch(await markdownOf(t, { '/': adding }), /Added later/)
    assert.match(await markdownOf(t, { '/': adding }, { render: 'always' }), /Added later/)
    await assert.rejects(markdownOf(t, { '/': appPage('A') }, { render: 'never' }), {
      code: 'NEEDS_JAVASCRIPT',
    })
  })

  test('a few words are a page, and half a surrogate pair does not spoil it', async (t) => {
    assert.match(await markdownOf(t, { '/': app(`show('Hello \\ud83d')`) }), /Hello/)
  })

  for (const [what, source] of Object.entries({
    'a long timer': `await sleep(3500)`,
    'a slow request': `show('<h1>Shop</h1>'); await fetch('/slow')`,
    'a request after a timer': `show('<h1>Shop</h1>'); await sleep(700); await fetch('/slow')`,
    'an interval': `show('Loading…'); await new Promise((resolve) => setInterval(resolve, 1200))`,
    'a timer, beneath other content': `show('<p>${LONG_TEXT}</p>'); await sleep(900)`,
    'a poll': `show('Loading…'); for (let n = 0; n < 14; n++) { await fetch('/status'); await sleep(450) }`,
    'a long timer, beside hidden text': `show('<p style="display: none">${LONG_TEXT}</p>'); await sleep(3500)`,
    'a worker': `await new Promise((resolve) => { new Worker('/worker.js').onmessage = resolve })`,
  })) {
    test(`waits for content that follows ${what}`, async (t) => {
      const routes = {
        '/': app(`${source}; show('<h1>Shop</h1><p>Here at last.</p>')`),
        '/slow': () => sleep(1500, 'done'),
        '/worker.js': script(`fetch('/slow').then(() => postMessage(1))`),
      }
      assert.match(await markdownOf(t, routes), /Here at last/)
    })
  }

  test('a page that polls and ticks for ever is still taken', async (t) => {
    const source = `show('<p>${LONG_TEXT}</p><p id="clock"></p>')
      setInterval(() => { clock.textContent = Date.now(); fetch('/poll?at=' + Date.now()) }, 40)`
    const site = await serve(t, { '/': app(source), '*': 'ok' })
    assert.match((await extract(site.url, { timeout: 600 })).markdown, /This sentence/)
    assert.ok(site.requests.length < 2000, 'it was taken before it used up its requests')
  })

  test('--wait-for waits, even on a page that looks complete', async (t) => {
    const late = `<script>setInterval(() => { document.querySelector('main').innerHTML += '<p class="price">9 euros</p>' }, 4000)</script>`
    const site = await serve(t, { '/': page('Static', [], `<p>${LONG_TEXT}</p>`) + late })
    assert.match((await cyte([site.url, '--wait-for', '.price'])).stdout, /9 euros/)
  })

  test('--wait-for names a selector that is wrong or never matches', async (t) => {
    const routes = { '/': appPage('A') }
    await assert.rejects(markdownOf(t, routes, { waitFor: 'a[' }), {
      code: 'INVALID_OPTION',
      message: /--wait-for/,
    })
    const expected = { code: 'TIMEOUT', message: /nothing matched --wait-for "\.none"/ }
    await assert.rejects(markdownOf(t, routes, { waitFor: '.none', timeout: 3 }), expected)
  })

  test('open shadow trees are read, with their slots filled', async (t) => {
    const source = `show('<main><x-card>Slotted words.</x-card></main>')
      const outer = document.querySelector('x-card').attachShadow({ mode: 'open' })
      outer.innerHTML = '<h1>Card</h1><p><slot></slot></p><x-inner></x-inner>'
      outer.querySelector('x-inner').attachShadow({ mode: 'open' }).innerHTML = '<p class="deep">Nested words.</p>'`
    const markdown = await markdownOf(t, { '/': app(source) }, { waitFor: '.deep' })
    assert.match(markdown, /# Card\n\nSlotted words\.\n\nNested words\./)
  })

  test("a script's redirect is followed with its cookie and route, and pushState moves the address", async (t) => {
    const site = await serve(t, {
      '/': app(`document.cookie = 'seen=yes'; location.replace('/gate#/inner')`),
      '/gate': ({ headers }) => (headers.cookie === 'seen=yes' ? redirect('/app/') : { status: 403 }),
      '/app/': app(`show('<h1>Route ' + location.hash.slice(2) + '</h1><p><a href="next">On we go</a></p>')
        history.replaceState(null, '', '/app/home/')`),
    })
    const { url, markdown } = await extract(site.url)
    assert.equal(url, `${site.url}/app/home/`)
    assert.match(markdown, /Route inner/)
    assert.ok(markdown.includes(`(${site.url}/app/home/next)`))
  })

  test('a page may reload itself, but not redirect for ever', async (t) => {
    const once = `if (sessionStorage.again) show('<p>Second time.</p>'); else { sessionStorage.again = 1; location.reload() }`
    assert.match(await markdownOf(t, { '/': app(once) }), /Second time/)
    const routes = { '*': app(`location.href = '/' + Math.random()`) }
    await assert.rejects(markdownOf(t, routes), { code: 'TOO_MANY_REDIRECTS' })
  })

  test("a script's redirect is held to the scope and robots.txt before it is fetched", async (t) => {
    const other = await serve(t, { '*': page('Other') })
    const site = await serve(t, {
      '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /secret'),
      '/': page('Home', ['/away', '/hidden']),
      '/away': app(`location.href = '${other.url}/'`),
      '/hidden': app(`location.href = '/secret'`),
    })
    const { pages, skipped } = await crawl(site.url)
    assert.deepEqual([pages.length, skipped.scope, skipped.robots], [1, 1, 1])
    assert.deepEqual([other.requests.length, site.hits('/secret')], [0, 0])
  })

  test('what one page stores, the next does not see', async (t) => {
    const source = `const marks = [localStorage.a, sessionStorage.a, document.cookie, window.name].filter(Boolean)
      localStorage.a = sessionStorage.a = window.name = 'mark'; document.cookie = 'a=mark'; onbeforeunload = () => 'Stay'
      show('<p>' + location.pathname + ' found ' + marks.length + ' marks.</p><a href="/1">1</a> <a href="/2">2</a>')`
    const site = await serve(t, { '/': app(source), '/1': app(source), '/2': app(source) })
    const { pages } = await crawl(site.url, { concurrency: 1 })
    assert.deepEqual(
      pages.map(({ markdown }) => /found (\d)/.exec(markdown)[1]),
      ['0', '0', '0'],
    )
  })

  test('dialogs and pop-ups do not hold a page up', async (t) => {
    const source = `alert('Hi'); confirm('Sure?'); window.open('/popup'); onbeforeunload = () => 'Stay'; show('<p>Past them.</p>')`
    assert.match(await markdownOf(t, { '/': app(source) }), /Past them/)
  })

  for (const [what, source, options, expected] of [
    ['stays empty', '', {}, { code: 'NEEDS_JAVASCRIPT', message: /stayed empty after its scripts ran/ }],
    [
      'has lost its data',
      `show('<p>Sorry: ' + (await fetch('/down')).status + '</p>')`,
      { retries: 0 },
      { code: 'HTTP_STATUS', status: 500, message: /could not load its content.*\/down/ },
    ],
    [
      'never gets its data',
      `await fetch('/silent')`,
      { timeout: 8 },
      { code: 'TIMEOUT', message: /\/silent/ },
    ],
    ['is empty at the deadline', '', { timeout: 2 }, { code: 'TIMEOUT' }],
    ['spins for ever', 'for (;;);', { timeout: 2 }, { code: 'TIMEOUT', message: /its scripts/ }],
    ['grows too large', `show('word '.repeat(5000))`, { maxBytes: 9000 }, { code: 'TOO_LARGE' }],
  ]) {
    test(`a page that ${what} is a failure, not content`, async (t) => {
      const routes = { '/': app(source), '/down': { status: 500 }, '/silent': () => {} }
      await assert.rejects(markdownOf(t, routes, options), expected)
    })
  }
})
