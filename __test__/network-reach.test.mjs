// Where credentials may go, and where a job may not. Names under .invalid play the public internet,
// behind a mock proxy; a site on loopback plays the user's private network.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { crawl, extract, links } from 'cyte'
import { app, skip as noBrowser } from './support/apps.mjs'
import { cyte } from './support/cli.mjs'
import { readTree, scratch } from './support/files.mjs'
import { page, redirect, serve, typed } from './support/site.mjs'

const START = 'http://site.invalid'
const PNG = typed('image/png', 'not much of a picture')
const sitemap = (...urls) =>
  typed('application/xml', `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`)

/** `routes` are by whole address. With the variable, unlike `--proxy`, loopback would be dialled direct. */
async function internet(t, routes) {
  const proxy = await serve(t, routes)
  const cwd = scratch(t)
  return { proxy, cwd, run: (...args) => cyte(args, { cwd, env: { HTTP_PROXY: proxy.url } }) }
}

describe('a job that starts at a public address', { concurrency: 3 }, () => {
  test('follows no redirect into a private one, however it is spelt', async (t) => {
    const inside = await serve(t, { '*': page('Inside') })
    const hosts = [
      '127.0.0.1',
      'localhost',
      'LocalHost.',
      'a.localhost',
      '2130706433',
      '0x7f.1',
      '[::ffff:127.0.0.1]',
      '[::1]',
    ]
    const { proxy, run } = await internet(t, {})
    for (const host of hosts) {
      proxy.routes['*'] = redirect(`http://${host}:${inside.port}/`)
      await assert.rejects(extract(START, { proxy: proxy.url }), { code: 'PRIVATE_ADDRESS' }, host)
    }
    assert.equal(proxy.requests.length, hosts.length, 'the proxy was not asked to go there either')
    for (const answer of [
      redirect(inside.url),
      `<meta http-equiv="refresh" content="0; url=${inside.url}">`,
    ]) {
      proxy.routes['*'] = answer
      for (const command of [[], ['links'], ['crawl']]) {
        const { code, stderr } = await run(...command, START, '--json')
        assert.deepEqual(
          [code, JSON.parse(stderr.trim().split('\n').at(-1)).error.code],
          [1, 'PRIVATE_ADDRESS'],
        )
      }
    }
    assert.deepEqual(inside.requests, [])
  })

  test('follows no link, frame, feed, sitemap or image into a private one', async (t) => {
    const inside = await serve(t, { '*': PNG })
    const content = `<p>Two pictures, which the page is about: <img src="${inside.url}/a.png" alt="direct">
      <img src="/moved.png" alt="moved"> <img src="/own.png" alt="own"></p><iframe src="${inside.url}/frame"></iframe>
      <link rel="alternate" type="application/rss+xml" href="${inside.url}/feed">`
    const { run, cwd } = await internet(t, {
      [`${START}/`]: page('Home', [`${inside.url}/link`, '/moved'], content),
      [`${START}/robots.txt`]: typed(
        'text/plain',
        `Sitemap: ${inside.url}/map.xml\nSitemap: /moved.xml\nSitemap: /index.xml`,
      ),
      [`${START}/index.xml`]: typed(
        'application/xml',
        `<sitemapindex><sitemap><loc>${inside.url}/nested.xml</loc></sitemap></sitemapindex>`,
      ),
      [`${START}/sitemap.xml`]: sitemap(`${inside.url}/listed`),
      [`${START}/own.png`]: PNG,
      '*': redirect(`${inside.url}/redirected`),
    })
    const { stdout } = await run('crawl', START, '--download-media', '--json')
    const [home, moved] = JSON.parse(stdout).pages
    assert.deepEqual([home.success, moved.code], [true, 'PRIVATE_ADDRESS'])
    assert.equal(Object.keys(readTree(`${cwd}/cyte`)).filter((file) => file.endsWith('.png')).length, 1)
    assert.deepEqual(inside.requests, [])
  })

  test('reads no robots.txt from a private one', async (t) => {
    const inside = await serve(t)
    const { run } = await internet(t, { [`${START}/robots.txt`]: redirect(inside.url), '*': page('Home') })
    assert.match((await run('crawl', START)).stderr, /private address/)
    assert.deepEqual(inside.requests, [])
  })

  test('lets no script reach a private one', { skip: noBrowser }, async (t) => {
    const inside = await serve(t, {
      '*': { headers: { 'access-control-allow-origin': '*' }, body: 'secret' },
    })
    const source = `const read = (url, options) => fetch(url, options).then((answer) => answer.text(), () => 'refused')
      show('<p>' + await Promise.all([read('${inside.url}'), read('/hop'), read('${inside.url}', { method: 'POST', mode: 'no-cors' })]) + '</p>')`
    const { run } = await internet(t, {
      [`${START}/`]: app(source, `<script src="${inside.url}/a.js"></script>`),
      [`${START}/hop`]: redirect(inside.url),
      [`${START}/leave`]: app(`location.href = '${inside.url}'`),
    })
    assert.match((await run(START)).stdout, /refused,refused,refused/)
    assert.match((await run(`${START}/leave`)).stderr, /private address/)
    assert.deepEqual(inside.requests, [])
  })
})

test('a job that starts at a private address may go on to another', async (t) => {
  const second = await serve(t, { '/': page('Second') })
  const first = await serve(t, { '/': redirect(`http://localhost:${second.port}/`) })
  assert.equal((await extract(first.url)).title, 'Second')
})

test('allowPrivate: false refuses a private start, and admits a public one behind a private proxy', async (t) => {
  const site = await serve(t, { '*': page('Home') })
  for (const url of [site.url, `localhost:${site.port}`]) {
    for (const job of [extract, links]) {
      await assert.rejects(job(url, { allowPrivate: false }), {
        code: 'PRIVATE_ADDRESS',
        message: /--allow-private/,
      })
    }
    const outcome = await crawl(url, { allowPrivate: false }).catch((error) => error)
    assert.equal((outcome.pages?.[0] ?? outcome).code, 'PRIVATE_ADDRESS')
  }
  assert.deepEqual(site.requests, [])
  assert.equal((await extract(START, { allowPrivate: false, proxy: site.url })).title, 'Home')
})

describe('credentials', () => {
  const SECRETS = ['--header', 'X-Key: hush1', '--cookie', 'session=hush2']
  const NAMED = 'http://me:hush3@site.invalid'
  const carried = ({ headers }) =>
    [headers['x-key'], headers.cookie, headers.authorization].filter(Boolean).length

  function assertOnlyNamedOriginHasThem(proxy, others) {
    for (const request of proxy.requests) {
      assert.equal(carried(request), request.path.startsWith(`${START}/`) ? 3 : 0, request.path)
    }
    for (const url of others) assert.ok(proxy.hits(url) > 0, url)
  }

  test('stay behind when a redirect leaves the origin, and return with it', async (t) => {
    const chain = [
      `${START}/`,
      'http://www.site.invalid/',
      `${START}:8080/`,
      'http://site.invalid.other.invalid/',
      `${START}/back`,
    ]
    const routes = Object.fromEntries(
      chain.map((url, n) => [url, chain[n + 1] ? redirect(chain[n + 1]) : page('End')]),
    )
    const { proxy, run } = await internet(t, routes)
    const { stdout, stderr } = await run(NAMED, ...SECRETS, '--json')
    assertOnlyNamedOriginHasThem(proxy, chain)
    assert.doesNotMatch(stdout + stderr, /hush/)
  })

  test("go with no link, sitemap or image to another origin, even within the crawl's scope", async (t) => {
    const others = [
      'http://docs.site.invalid/',
      'http://maps.invalid/map.xml',
      'http://cdn.invalid/a.png',
      'http://cdn.invalid/b.png',
    ]
    const images = `<p>Two pictures, which the page is about: <img src="${others[2]}" alt="a"> <img src="/b.png" alt="b"></p>`
    const { proxy, run, cwd } = await internet(t, {
      [`${START}/`]: page('Home', [others[0], '/missing'], images),
      [`${START}/robots.txt`]: typed('text/plain', `Sitemap: ${others[1]}`),
      [`${START}/b.png`]: redirect(others[3]),
      [others[0]]: page('Docs'),
      [others[1]]: sitemap(`${START}/`),
      [others[2]]: PNG,
      [others[3]]: PNG,
    })
    const { stdout, stderr } = await run(
      'crawl',
      NAMED,
      ...SECRETS,
      '--scope',
      'domain',
      '--download-media',
      '--json',
    )
    assertOnlyNamedOriginHasThem(proxy, others)
    assert.doesNotMatch(stdout + stderr + JSON.stringify(readTree(cwd)), /hush/)
  })

  test('do not move with a start that redirects to another host', async (t) => {
    const { proxy, run } = await internet(t, {
      [`${START}/`]: redirect('http://new.invalid/'),
      'http://new.invalid/': page('Home', ['/a']),
      'http://new.invalid/a': page('A'),
    })
    await run('crawl', NAMED, ...SECRETS)
    assertOnlyNamedOriginHasThem(proxy, ['http://new.invalid/a'])
  })

  test('that a server sets for a whole public suffix reach no other site', async (t) => {
    const { proxy, run } = await internet(t, {
      [`${START}/`]: {
        status: 302,
        headers: { location: 'http://other.invalid/', 'set-cookie': 'a=1; Domain=invalid' },
      },
      'http://other.invalid/': page('Other'),
    })
    await run(START)
    assert.deepEqual(proxy.requests.map(carried), [0, 0])
  })
})
