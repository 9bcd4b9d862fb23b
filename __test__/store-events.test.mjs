// What a site can do between two runs. Each event goes through crawl, okf and sync, and must leave
// the same pages in the files, the bundle, the records, search and llms.txt.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { marked, prose, threeJobs } from './support/jobs.mjs'
import { page, redirect, serve, typed } from './support/site.mjs'

const NUMBERS = [...Array(10).keys()]
const at = (n) => `/docs/p${n}`
const HOME = '/docs/'
const LINKED = NUMBERS.slice(0, 7).map(at)
/** The last page of the menu is a hub, which alone leads to the rest. */
const [HUB, BEHIND_HUB] = [at(6), NUMBERS.slice(7).map(at)]
const ALL = [HOME, ...NUMBERS.map(at)]

const article = (n, more = '', mark = `mark${n}`) =>
  page(`Page ${n}`, at(n) === HUB ? BEHIND_HUB : [], marked(mark, prose(n)) + more)
const home = (links = LINKED) => page('Manual', links, marked('markhome', prose(99)))
const healthy = () => ({ [HOME]: home(), ...Object.fromEntries(NUMBERS.map((n) => [at(n), article(n)])) })
const PAGES = { [HOME]: 'markhome', ...Object.fromEntries(NUMBERS.map((n) => [at(n), `mark${n}`])) }

const each = (paths, value) =>
  Object.fromEntries(paths.map((path, n) => [path, typeof value === 'function' ? value(path, n) : value]))
const notice = (title, text) => page(title, [], marked('marknotice', text))
const LOGIN = page(
  'Anmelden',
  [],
  `${marked('marknotice', 'Bitte melden Sie sich mit Ihrem Firmenkonto an, um fortzufahren. '.repeat(5))}
  <form><input name="user"><input type="password" name="secret"></form>`,
)
const LONG_NOTICE = `Nous effectuons une maintenance planifiée afin d’améliorer notre service. Toutes nos équipes
  travaillent pour rétablir l’accès au plus vite. Vos données restent en sécurité pendant toute l’opération.
  Merci de votre patience, et veuillez nous excuser pour la gêne occasionnée par cette interruption.`

let requests = 0
/** A route whose text differs on every request. */
const changing = (answer) => (request) => answer(++requests, request)
const hex = (n) => (n * 2654435761).toString(16)

/** Answers 404 once in each job, as in the middle of a deploy. */
function missingOnce(n, world) {
  return () => {
    const isFirst = !world.refused.has(n)
    world.refused.add(n)
    return isFirst ? { status: 404 } : article(n)
  }
}

/**
 * `routes` are laid over the healthy site. `pages` is what differs afterwards, with null for a page
 * that has gone. `failed` is what each job must count among its failures.
 */
const EVENTS = {
  'nothing changes': { routes: {} },
  'every page gains a paragraph': {
    routes: each(NUMBERS.map(at), (_, n) => article(n, `<p>${prose(n + 50)}</p>`, `mark${n}b`)),
    pages: each(NUMBERS.map(at), (_, n) => `mark${n}b`),
  },
  'a page is written anew': {
    routes: {
      [at(1)]: page(
        'Calendars',
        [],
        marked(
          'markanew',
          `Each rule names a zone, so that summer moves nothing.
        Missed slots are caught up in order. Holidays come from a file which operators may edit.`,
        ),
      ),
    },
    pages: { [at(1)]: 'markanew' },
  },
  'a page is cut to its first sentence': {
    routes: { [at(1)]: page('Page 1', [], marked('mark1b', prose(1, 1))) },
    pages: { [at(1)]: 'mark1b' },
  },
  'a page about signing in gains a password field': {
    routes: { [at(1)]: article(1, '<form><input type="password"></form>', 'mark1b') },
    pages: { [at(1)]: 'mark1b' },
  },
  'two pages answer 404 and 410': {
    routes: { [at(1)]: { status: 404 }, [at(2)]: { status: 410 } },
    pages: { [at(1)]: null, [at(2)]: null },
  },
  'a page that nothing links to any more is gone': {
    routes: { [HOME]: home(LINKED.slice(1)), [at(0)]: { status: 404 } },
    pages: { [at(0)]: null },
  },
  'a page that nothing links to any more is edited': {
    routes: { [HOME]: home(LINKED.slice(1)), [at(0)]: article(0, '', 'mark0b') },
    pages: { [at(0)]: 'mark0b' },
  },
  'a page moves for good': {
    routes: {
      [at(1)]: redirect('/docs/hop'),
      '/docs/hop': redirect('/docs/new', 308),
      '/docs/new': article(1),
    },
    pages: { [at(1)]: null, '/docs/new': 'mark1' },
  },
  'a page moves out of the scope for good': {
    routes: { [at(1)]: redirect('/blog/post'), '/blog/post': article(1) },
    pages: { [at(1)]: null },
  },
  'a page moves for good to one that is gone': {
    routes: { [at(1)]: redirect('/docs/nowhere') },
    pages: { [at(1)]: null },
  },
  'most pages move for good': {
    routes: {
      ...each(LINKED.slice(0, 6), (path) => redirect(`${path}-new`)),
      ...each(
        NUMBERS.slice(0, 6).map((n) => `${at(n)}-new`),
        (_, n) => article(n),
      ),
    },
    pages: {
      ...each(LINKED.slice(0, 6), null),
      ...each(
        NUMBERS.slice(0, 6).map((n) => `${at(n)}-new`),
        (_, n) => `mark${n}`,
      ),
    },
  },
  'a page is merged into another by a redirect': {
    routes: { [at(1)]: redirect(at(2)) },
    pages: { [at(1)]: null },
  },
  'a page becomes a copy of a later one': { routes: { [at(1)]: article(2) }, pages: { [at(1)]: null } },
  'a page becomes a copy of an earlier one': { routes: { [at(3)]: article(2) }, pages: { [at(3)]: null } },
  'new addresses give a page that is there': {
    routes: { [HOME]: home([`${at(1)}?ref=menu`, ...LINKED]), [`${at(1)}?ref=menu`]: article(1) },
  },
  'a page becomes a short hub for its new parts': {
    routes: {
      [at(1)]: page('Page 1', ['a', 'b', 'c'], marked('mark1b', 'Pick a part.')),
      ...each(['/docs/a', '/docs/b', '/docs/c'], (_, n) => article(n + 20)),
    },
    pages: { [at(1)]: 'mark1b', ...each(['/docs/a', '/docs/b', '/docs/c'], (_, n) => `mark${n + 20}`) },
  },
  'one page gives a long notice, which cannot be told from a rewrite': {
    routes: { [at(1)]: page('Page 1', [], marked('mark1b', `${LONG_NOTICE} `.repeat(3))) },
    pages: { [at(1)]: 'mark1b' },
  },

  'every page but the start takes one title, over texts that differ': {
    routes: each(LINKED, (_, n) => notice('For sale', prose(n + 70, 6))),
    failed: each(LINKED, 'SUSPECT_CONTENT'),
  },
  'a page gives its first sentence, and asks for a login': {
    routes: { [at(1)]: page('Page 1', [], marked('mark1', `${prose(1, 1)} Sign in to read on, please.`)) },
    failed: { [at(1)]: 'SUSPECT_CONTENT' },
  },
  'every page redirects for good to its own path elsewhere': {
    routes: each(ALL, (path) => redirect(`/parked${path}`)),
  },
  'the start fails, and the rest is split between 404 and 503': {
    routes: each(ALL, (_, n) => ({ status: n % 3 === 1 ? 404 : 503 })),
  },
  'error statuses': {
    routes: { [at(1)]: { status: 500 }, [at(2)]: { status: 403 }, [HUB]: { status: 401 } },
    failed: each([at(1), at(2), HUB], 'HTTP_STATUS'),
  },
  'an empty body and a dropped connection': {
    routes: { [at(1)]: { body: '' }, [at(2)]: (request) => void request.socket.destroy() },
    failed: { [at(1)]: 'BAD_RESPONSE', [at(2)]: 'NETWORK' },
  },
  'robots.txt closes a page': {
    routes: { '/robots.txt': typed('text/plain', `User-agent: *\nDisallow: ${at(1)}`) },
    failed: { [at(1)]: 'ROBOTS_DISALLOWED' },
  },
  'pages answer 404 once, during a deploy': {
    routes: (world) => each(LINKED.slice(0, 3), (_, n) => missingOnce(n, world)),
  },
  'most pages answer 404': { routes: each(LINKED, { status: 404 }), failed: each(LINKED, 'HTTP_STATUS') },
  'everything answers 404': { routes: each(ALL, { status: 404 }) },
  'a temporary redirect to another page': {
    routes: { [at(1)]: redirect(at(2), 302), [at(3)]: redirect('/status', 307) },
    failed: each([at(1), at(3)], 'HTTP_STATUS'),
  },
  'a temporary redirect to a 404': {
    routes: { [at(1)]: redirect('/docs/nowhere', 302) },
    failed: { [at(1)]: 'HTTP_STATUS' },
  },
  'a permanent redirect, and then a temporary one to a login': {
    routes: {
      [at(1)]: redirect(`${at(1)}/`),
      [`${at(1)}/`]: redirect('/docs/login', 302),
      '/docs/login': LOGIN,
    },
    failed: { [at(1)]: 'HTTP_STATUS' },
  },
  'a permanent redirect to a login that knows the way back': {
    routes: { [at(1)]: redirect(`/login?next=${at(1)}`) },
    failed: { [at(1)]: 'HTTP_STATUS' },
  },
  'a page keeps only its title': {
    routes: { [at(1)]: page('Page 1', [], '') },
    failed: { [at(1)]: 'SUSPECT_CONTENT' },
  },
  'a delayed refresh': {
    routes: {
      [at(1)]: notice('Back soon', '').replace(
        '<head>',
        `<head><meta http-equiv="refresh" content="5;url=${HOME}">`,
      ),
      [at(2)]: { headers: { refresh: `3; url=${HOME}` }, body: notice('Un instant', LONG_NOTICE) },
    },
    failed: each([at(1), at(2)], 'HTTP_STATUS'),
  },
  'a session lapses, and every page redirects to a login': {
    routes: {
      ...each(ALL, (path) => redirect(`/docs/login?next=${encodeURIComponent(path)}`, 302)),
      '*': ({ url }) => (url.includes('login') ? LOGIN : { status: 404 }),
    },
  },
  'every page redirects for good to one notice': {
    routes: { ...each(ALL, redirect('/docs/parked')), '/docs/parked': notice('À vendre', LONG_NOTICE) },
  },
  'every page redirects for good to a parking site': { routes: each(ALL.slice(1), redirect('/parked')) },
  'one page gives a login form': { routes: { [at(1)]: LOGIN }, failed: { [at(1)]: 'SUSPECT_CONTENT' } },
  'the hub says that something went wrong': {
    routes: { [HUB]: notice('出错了', '请稍后再试。') },
    failed: { [HUB]: 'SUSPECT_CONTENT' },
  },
  'two pages give a long notice with a request id and their own address': {
    routes: each([at(1), at(2)], () =>
      changing((n, { url }) => notice('Maintenance', `${LONG_NOTICE} Page ${url}, référence ${hex(n)}.`)),
    ),
    failed: each([at(1), at(2)], 'SUSPECT_CONTENT'),
  },
  'every page gives a notice that links to pages of its own': {
    routes: {
      ...each(ALL, () =>
        changing((n) =>
          page('Maintenance', ['/docs/status'], marked('marknotice', `${LONG_NOTICE} ${hex(n)}`)),
        ),
      ),
      '/docs/status': notice('État du service', 'Tout sera rétabli avant midi.'),
    },
  },
  'a new page gives the same notice as the old ones': {
    routes: {
      [HOME]: home([...LINKED, '/docs/new']),
      ...each([at(1), at(2), '/docs/new'], () =>
        changing((n) => notice('Maintenance', `${LONG_NOTICE} ${hex(n)}`)),
      ),
    },
    failed: each([at(1), at(2), '/docs/new'], 'SUSPECT_CONTENT'),
  },
}

describe('in every job', { concurrency: 2 }, () => {
  for (const [name, event] of Object.entries(EVENTS)) {
    test(name, async (t) => {
      const site = await serve(t, healthy())
      const [jobs, world] = [threeJobs(t, site), { refused: new Set() }]
      await jobs.run()
      const pages = Object.fromEntries(
        Object.entries({ ...PAGES, ...event.pages }).filter(([, mark]) => mark),
      )

      Object.assign(site.routes, typeof event.routes === 'function' ? event.routes(world) : event.routes)
      for (const when of ['after the event', 'after one more run']) {
        const failures = await jobs.run({}, () => world.refused.clear())
        await jobs.assertHolds(pages, when)
        for (const [job, failed] of Object.entries(event.failed ? failures : {})) {
          assert.deepEqual({ [job]: failed }, { [job]: event.failed })
        }
      }

      for (const route in site.routes) delete site.routes[route]
      Object.assign(site.routes, healthy())
      await jobs.run()
      await jobs.assertHolds(PAGES, 'once the site is as it was')
    })
  }
})
