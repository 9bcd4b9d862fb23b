// viz.html, in a real browser.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { okf } from 'cyte'
import { chromium as executablePath, skip } from './support/apps.mjs'
import { readTree, scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'

const AWKWARD = '</script><img src=x onerror=alert(1)> "a": [b]'

test('the map works offline: search, details, picking, zoom, pan and both themes', { skip }, async (t) => {
  const linking = (title, ...routes) =>
    page(
      title,
      [],
      `<p>${title} is a topic. ${routes.map((route) => `<a href="${route}">See this</a>`).join(', ')}.</p>`,
    )
  const site = await serve(t, {
    '/': linking('Home', '/guide/queue', '/api/odd'),
    '/guide/queue': linking('The queue', '/guide/retry'),
    '/guide/retry': linking('Retries', '/guide/queue'),
    '/api/odd': linking(AWKWARD.replaceAll('<', '&lt;')),
  })
  const output = scratch(t)
  await okf(site.url, { output, delay: 0, llm: false })
  assert.match(readTree(output)['viz.html'], /d3-force[^*]*Copyright .* Mike Bostock/)

  const { chromium } = await import('playwright-core')
  const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] })
  t.after(() => browser.close())
  const tab = await browser.newPage({ offline: true, reducedMotion: 'reduce' })
  tab.setDefaultTimeout(120_000)
  const trouble = []
  tab.on('pageerror', (error) => trouble.push(error.message))
  tab.on('console', (message) => message.type() === 'error' && trouble.push(message.text()))
  tab.on('request', (request) => /^(file|blob):/.test(request.url()) || trouble.push(request.url()))
  await tab.goto(pathToFileURL(path.join(output, 'viz.html')).href)
  await tab.waitForSelector('#map[aria-busy=false]')
  const texts = (selector) => tab.locator(selector).allTextContents()
  /** Where each node has been drawn, and the colour of the pixel there. */
  const drawn = () =>
    tab.evaluate(async () => {
      for (let frames = 0; frames < 2; frames++) await new Promise(requestAnimationFrame)
      const context = document.getElementById('map').getContext('2d')
      const colour = ({ left, top }) => context.getImageData(left, top, 1, 1).data.join()
      return Object.fromEntries(
        graph.nodes.map((node) => [node.title, { x: node.left, y: node.top, colour: colour(node) }]),
      )
    })

  assert.deepEqual(await texts('#totals'), ['4 pages, 4 links'])
  assert.deepEqual(await texts('#sections .name'), ['guide', 'api', '/'])
  const first = await drawn()
  assert.equal(first.Retries.colour, first['The queue'].colour)
  assert.notEqual(first.Retries.colour, first.Home.colour)

  await tab.mouse.click(first['The queue'].x, first['The queue'].y)
  assert.deepEqual((await texts('#details p')).slice(0, 3), [
    'Web Page',
    'The queue is a topic. See this.',
    `${site.url}/guide/queue`,
  ])
  assert.deepEqual(await texts('#details .tags button'), ['guide', 'queue'])
  assert.deepEqual(
    [await texts('#links .name'), await texts('#backlinks .name')],
    [['Retries'], ['Retries', 'Home']],
  )
  await tab.keyboard.press('Escape')
  assert.ok(await tab.locator('#details').isHidden())

  await tab.mouse.move(400, 690)
  await tab.mouse.down()
  await tab.mouse.move(450, 660)
  await tab.mouse.up()
  const panned = await drawn()
  assert.deepEqual([panned.Home.x - first.Home.x, panned.Home.y - first.Home.y].map(Math.round), [50, -30])
  await tab.mouse.wheel(0, -300)
  const apart = ({ Home, Retries }) => Math.hypot(Home.x - Retries.x, Home.y - Retries.y)
  while (apart(await drawn()) === apart(panned)) await tab.waitForTimeout(20)
  assert.ok(apart(await drawn()) > apart(first) * 1.2)

  await tab.fill('#search', 'ONERROR img')
  assert.deepEqual(await texts('#results .name'), [AWKWARD])
  await tab.press('#search', 'Enter')
  assert.deepEqual([await texts('#details h2'), await tab.locator('img').count()], [[AWKWARD], 0])

  const background = () => tab.evaluate(() => getComputedStyle(document.body).backgroundColor)
  const light = await background()
  await tab.emulateMedia({ colorScheme: 'dark' })
  assert.notEqual(await background(), light)
  assert.deepEqual(trouble, [])
})
