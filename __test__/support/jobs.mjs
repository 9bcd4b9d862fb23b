// One site kept by crawl, okf and sync side by side, and what each of their outputs holds.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import * as current from 'cyte'
import { start as startCommand } from './cli.mjs'
import { dice } from './dice.mjs'
import { readTree, scratch } from './files.mjs'
import { manifest, source } from './sync.mjs'

/** Every page of a test holds one such word, which tells its texts apart in any output. */
const MARK = /\bmark[a-z\d]+\b/g

const marksIn = (texts) => texts.flatMap((text) => [...new Set(text.match(MARK))]).sort()

/** The three jobs on the pages beneath `/docs/` of a site or a `file:` address, each with a folder of its own. */
export function threeJobs(t, site, usual = {}, { crawl, exportRun, okf, search, sync } = current) {
  const cwd = scratch(t)
  const [tree, bundle, store] = ['cyte', 'bundle', '.cyte'].map((name) => path.join(cwd, name))
  const start = `${site.url}/docs/`
  const given = manifest(source(site, ['/docs/'], { follow: true }))
  const manifestFile = path.join(cwd, 'manifest.json')
  fs.writeFileSync(manifestFile, JSON.stringify(given))
  const pathOf = (url) => url.replace(site.url, '').replace(/^http:\/\/[^/]+|\/?(#.*)?$/g, '')
  const settings = (options) => ({ delay: 0, retries: 0, ...usual, ...options })
  const jobs = {
    crawl: (options) => crawl(start, { output: tree, llmsTxt: true, ...settings(options) }),
    okf: (options) =>
      okf(start, { output: bundle, llmsTxt: true, viz: false, llm: false, ...settings(options) }),
    sync: (options) => sync(given, { store, ...settings(options) }),
  }

  /** Runs each job in turn, and gives the codes of its failures by path, or the code that it threw. */
  async function run(options, beforeEach = () => {}) {
    const failures = {}
    for (const [name, job] of Object.entries(jobs)) {
      beforeEach(name)
      const result = await job(options).catch((error) => assert.ok(error.code, error) ?? error)
      const failed = result.failures ?? result.errors ?? result.pages?.filter(({ success }) => !success)
      failures[name] = failed
        ? Object.fromEntries(failed.map(({ url, code }) => [pathOf(url), code]))
        : result.code
    }
    return failures
  }

  /** Runs a job's command, and kills it at its `nth` request, if it makes so many. */
  async function kill(job, nth, flags = ['--delay', '0']) {
    const args = {
      crawl: [start, '-o', tree, '--llms-txt'],
      okf: [start, '-o', bundle, '--llms-txt', '--no-viz', '--no-llm'],
      sync: [manifestFile, '--store', store],
    }
    const { child, ended } = startCommand([job, ...args[job], '--retries', '0', ...flags])
    const last = site.requests.length + nth
    site.onRequest = () => site.requests.length === last && child.kill('SIGKILL')
    const { code, stderr } = await ended
    assert.notEqual(code, 2, stderr)
    site.onRequest = undefined
  }

  async function searched(folder) {
    const hits = await search('leases', { folder, limit: 1000 })
    return Object.fromEntries(
      hits.map(({ url, text }) => [pathOf(url), marksIn([text]).join()]).filter(([, mark]) => mark),
    )
  }

  function written(folder, isPage) {
    const files = Object.entries(readTree(folder))
    const named = (name) => files.filter(([file]) => path.basename(file) === name).map(([, text]) => text)
    const listed = [
      ...named('llms.txt')
        .join()
        .matchAll(/^- \[.*?\]\((.*?)\)/gm),
    ]
    return {
      files: { marks: marksIn(files.filter(([file]) => isPage(file)).map(([, text]) => text)) },
      'llms.txt': { paths: listed.map(([, url]) => pathOf(url)).sort() },
      'llms-full.txt': {
        marks: marksIn(named('llms-full.txt').flatMap((text) => text.split('\n---\n').slice(1))),
      },
    }
  }

  async function recorded() {
    const records = (await exportRun(null, { store })).records.filter((it) => it.delta_class !== 'deleted')
    const paths = records.map((record) => pathOf(record.canonical_url)).sort()
    return { records: { marks: marksIn(records.map(({ content }) => content)), paths } }
  }

  /** For each job, the mark of each path, once all of that job's outputs are found to agree. */
  async function pages(when = '') {
    const isConcept = (file) => file.endsWith('.md') && !/(^|\/)(index|log)\.md$/.test(file)
    const held = { crawl: await searched(tree), okf: await searched(bundle), sync: await searched(store) }
    const outputs = {
      crawl: written(tree, (file) => file.endsWith('.md')),
      okf: written(bundle, isConcept),
      sync: await recorded(),
    }
    for (const [job, views] of Object.entries(outputs)) {
      const found = { marks: Object.values(held[job]).sort(), paths: Object.keys(held[job]).sort() }
      for (const [view, parts] of Object.entries(views)) {
        const name = `${job}: ${view} against search ${when}`
        for (const part in parts) assert.deepEqual({ [name]: parts[part] }, { [name]: found[part] })
      }
    }
    return held
  }

  /** Asserts that every output holds just `marks`, which maps a path to its mark. */
  async function assertHolds(marks, when = '') {
    const expected = Object.fromEntries(Object.entries(marks).map(([url, mark]) => [pathOf(url), mark]))
    assert.deepEqual(
      { when, ...(await pages(when)) },
      { when, crawl: expected, okf: expected, sync: expected },
    )
  }

  return { ...jobs, cwd, tree, bundle, store, manifestFile, run, kill, pages, assertHolds }
}

const SUBJECTS = ['worker', 'broker', 'journal', 'scheduler', 'dashboard', 'gateway', 'replica', 'archive']
const VERBS = ['renews', 'compresses', 'inspects', 'discards', 'balances', 'encrypts', 'rotates', 'forwards']
const OBJECTS = ['payloads', 'tokens', 'backups', 'quotas', 'shards', 'timers', 'receipts', 'indexes']
const TIMES = [
  'at midnight',
  'before failover',
  'on every restart',
  'during upgrades',
  'when idle',
  'twice daily',
]

/** Sentences that differ from one `seed` to the next, as those of a manual's pages do. */
export function prose(seed, sentences = 5) {
  const { pick } = dice(seed)
  const sentence = () => `The ${pick(SUBJECTS)} ${pick(VERBS)} its ${pick(OBJECTS)} ${pick(TIMES)}.`
  return Array.from({ length: sentences }, sentence).join(' ')
}

/** The content of a page: its mark, the word that search asks for, and `text`. */
export const marked = (mark, text) => `<p>${mark} leases. ${text}</p>`
