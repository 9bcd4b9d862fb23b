// One site kept by crawl, okf and sync side by side, and what each of their outputs holds.
import assert from 'node:assert/strict'
import path from 'node:path'
import { crawl, exportRun, okf, search, sync } from 'cyte'
import { readTree, scratch } from './files.mjs'
import { manifest, source } from './sync.mjs'

/** Every page of a test holds one such word, which tells its texts apart in any output. */
const MARK = /\bmark[a-z\d]+\b/g

const marksIn = (texts) => texts.flatMap((text) => [...new Set(text.match(MARK))]).sort()

/** The three jobs on the pages beneath `/docs/`, each with a folder of its own. */
export function threeJobs(t, site, usual = {}) {
  const cwd = scratch(t)
  const [tree, bundle, store] = ['cyte', 'bundle', '.cyte'].map((name) => path.join(cwd, name))
  const start = `${site.url}/docs/`
  const given = manifest(source(site, ['/docs/'], { follow: true }))
  const pathOf = (url) => url.replace(/^http:\/\/[^/]+|\/?(#.*)?$/g, '')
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

  async function searched(folder) {
    const hits = await search('leases', { folder, limit: 1000 })
    return { marks: marksIn(hits.map(({ text }) => text)), paths: hits.map(({ url }) => pathOf(url)).sort() }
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

  /** For each output of each job: the marks of its texts and the paths of its pages, where it has them. */
  async function outputs() {
    const records = (await exportRun(null, { store })).records.filter((it) => it.delta_class !== 'deleted')
    const isConcept = (file) => file.endsWith('.md') && !/(^|\/)(index|log)\.md$/.test(file)
    return {
      crawl: { ...written(tree, (file) => file.endsWith('.md')), search: await searched(tree) },
      okf: { ...written(bundle, isConcept), search: await searched(bundle) },
      sync: {
        records: {
          marks: marksIn(records.map(({ content }) => content)),
          paths: records.map((record) => pathOf(record.canonical_url)).sort(),
        },
        search: await searched(store),
      },
    }
  }

  /** Asserts that every output holds just `pages`, which maps a path to its mark. */
  async function assertHolds(pages, when = '') {
    const expected = { marks: Object.values(pages).sort(), paths: Object.keys(pages).map(pathOf).sort() }
    for (const [job, views] of Object.entries(await outputs())) {
      for (const [view, held] of Object.entries(views)) {
        const name = `${job}: ${view} ${when}`
        for (const part in held) assert.deepEqual({ [name]: held[part] }, { [name]: expected[part] })
      }
    }
  }

  return { ...jobs, cwd, tree, bundle, store, manifest: given, run, outputs, assertHolds }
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
  let state = 1 + seed * 7919
  const pick = (words) => {
    state = (state * 48271) % 2147483647
    return words[state % words.length]
  }
  const sentence = () => `The ${pick(SUBJECTS)} ${pick(VERBS)} its ${pick(OBJECTS)} ${pick(TIMES)}.`
  return Array.from({ length: sentences }, sentence).join(' ')
}

/** The content of a page: its mark, the word that search asks for, and `text`. */
export const marked = (mark, text) => `<p>${mark} leases. ${text}</p>`
