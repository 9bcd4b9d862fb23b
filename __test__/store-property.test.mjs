// Over many runs a site is edited, pruned and rearranged, has outages, and sees its crawls killed.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { exportRun, runs } from 'cyte'
import { dice } from './support/dice.mjs'
import { marked, prose, threeJobs } from './support/jobs.mjs'
import { page, redirect, serve, tagged } from './support/site.mjs'

const SEEDS = process.env.TEST_SEEDS?.split(',').map(Number) ?? [1, 2, 3]
const ROUNDS = 16
const HOME = '/docs/'

const notice = (title, text) => page(title, ['/docs/'], marked('marknotice', text))
let requestId = 1e6
const OUTAGES = [
  () => ({ status: 503 }),
  () => ({ status: 403 }),
  () => ({ body: '' }),
  () => redirect('/docs/nowhere', 302),
  ({ url }) => redirect(`/docs/login?next=${url}`, 302),
  ({ url }) => notice('Mantenimiento', `Volvemos pronto. Página ${url}, petición ${++requestId}.`),
  () => notice('エラー', 'しばらくしてからもう一度お試しください。'),
]

async function changingSite(t, { below, oneIn, pick }) {
  const [pages, moves] = [new Map(), new Map()]
  let serial = 0
  const paths = () => [...pages.keys()].filter((path) => path !== HOME)
  const write = (text = prose(++serial, 8)) => ({ mark: `mark${++serial}`, text })
  function add() {
    const [path, parent] = [`/docs/p${++serial}`, pick([HOME, ...pages.keys()])]
    pages.set(path, { title: `Page ${serial}`, links: [], ...write() })
    pages.get(parent).links.push(path)
  }
  pages.set(HOME, { title: 'Manual', links: [], ...write() })
  for (let n = 0; n < 14; n++) add()

  const edits = [
    add,
    add,
    (own) => Object.assign(own, write(`${own.text} ${prose(++serial, 1)}`)),
    (own) => Object.assign(own, write()),
    (own) => Object.assign(own, { title: `Title ${++serial}` }, write(own.text)),
    (own) => own.links.splice(below(own.links.length + 1), 1),
    (own) => own.links.push(pick(paths())),
    (_, path) => path !== HOME && pages.delete(path),
    (own, path) => {
      if (path === HOME) return
      moves.set(path, `/docs/moved/p${++serial}`)
      pages.set(moves.get(path), own).delete(path)
    },
  ]
  const world = {
    /** Answers in place of the pages that are down. */
    outage: new Map(),
    markAt: (path) => pages.get(path === '/docs' ? HOME : path)?.mark,
    change() {
      for (let n = below(4); n > 0; n--) {
        const path = pick([...pages.keys()])
        pick(edits)(pages.get(path), path)
      }
      const [all, answer] = [[...pages.keys()], pick(OUTAGES)]
      const outages = [
        all.map((path) => [path, answer]),
        all.map((path) => [path, () => ({ status: 404 })]),
        all.filter(() => oneIn(3)).map((path) => [path, answer]),
        all.filter(() => oneIn(3)).map((path) => [path, pick(OUTAGES)]),
      ]
      world.outage = new Map(oneIn(2) ? pick(outages) : [])
    },
  }
  world.site = await serve(t, {
    '*': (request) => {
      const { url } = request
      if (url.startsWith('/docs/login')) return notice('Connexion', '<input type="password">')
      if (world.outage.has(url)) return world.outage.get(url)(request)
      if (!pages.has(url)) return moves.has(url) ? redirect(moves.get(url)) : { status: 404 }
      const { title, links, mark, text } = pages.get(url)
      const html = page(title, links, marked(mark, text))
      return url.length % 2 ? tagged(html)(request) : html
    },
  })
  return world
}

describe('the three jobs follow a changing site', { concurrency: 2 }, () => {
  for (const seed of SEEDS) {
    test(`with seed ${seed}`, async (t) => {
      const { below, oneIn, pick } = dice(seed)
      const world = await changingSite(t, dice(seed + 1000))
      const jobs = threeJobs(t, world.site)
      const [index, fed] = [new Map(), new Set()]
      await jobs.run()
      let before = await jobs.pages()

      for (let round = 0; round < ROUNDS; round++) {
        const when = `in round ${round}`
        world.change()
        if (oneIn(3)) await jobs.kill(pick(['crawl', 'okf', 'sync']), 2 + below(14))
        const wasKilledInOutage = world.outage.size > 0 && oneIn(4)
        if (wasKilledInOutage) world.outage.clear()
        await jobs.run()

        const after = await jobs.pages(when)
        const fresh = world.outage.size === 0 && (await freshPages(t, world.site))
        for (const [job, held] of Object.entries(after)) {
          for (const path of [...world.outage.keys()].map((path) => path.replace(/\/$/, ''))) {
            if (path in before[job]) assert.equal(held[path], before[job][path], `${job} ${when}: ${path}`)
          }
          if (!fresh) continue
          // What a fresh job lacks is unlinked, and must be as the site has it.
          const current = Object.keys(held).map((path) => [path, world.markAt(path)])
          assert.deepEqual({ [job]: held }, { [job]: { ...Object.fromEntries(current), ...fresh } }, when)
        }
        before = after

        for (const { run_id } of (await runs({ store: jobs.store })).reverse()) {
          if (fed.has(run_id) || !fed.add(run_id)) continue
          for (const record of (await exportRun(run_id, { store: jobs.store, changed: true })).records) {
            if (record.delta_class === 'deleted') index.delete(record.record_id)
            else index.set(record.record_id, record.content)
          }
        }
        const { records } = await exportRun(null, { store: jobs.store })
        const living = records.filter((record) => record.delta_class !== 'deleted')
        assert.deepEqual(index, new Map(living.map((record) => [record.record_id, record.content])), when)
      }
    })
  }
})

async function freshPages(t, site) {
  const jobs = threeJobs(t, site)
  await jobs.run()
  const { crawl, ...others } = await jobs.pages()
  assert.deepEqual(others, { okf: crawl, sync: crawl })
  return crawl
}
