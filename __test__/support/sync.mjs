// Manifests, stores and indexes, for the tests of change tracking.
import fs from 'node:fs'
import path from 'node:path'
import { json } from 'node:stream/consumers'
import { exportRun, sync } from 'cyte'
import { scratch } from './files.mjs'
import { serve, typed } from './site.mjs'

/** A source of the site at `url` that lists `paths`, the first as its seed. */
export function source({ url }, [seed, ...prefixes], more) {
  return {
    source_id: 'docs',
    seed_url: url + seed,
    allowed_prefixes: prefixes.map((prefix) => url + prefix),
    extractor: 'html_main',
    priority_tier: 1,
    ...more,
  }
}

export const manifest = (sources, more) => ({
  manifest_id: 'docs',
  revision: 1,
  sources: [sources].flat(),
  ...more,
})

/** An empty store, with `sync` and `exportRun` bound to it. */
export function tracker(t, usual) {
  const cwd = scratch(t)
  const store = path.join(cwd, '.cyte')
  return {
    cwd,
    store,
    sync: (given, options) => sync(given, { store, delay: 0, retries: 0, ...usual, ...options }),
    export: (id, options) => exportRun(id, { store, ...options }),
    /** The latest run's `delta_class` for each path. */
    async deltas(options) {
      const { records } = await exportRun(null, { store, ...options })
      const pathOf = (url) => url.replace(/^http:\/\/[^/]+/, '') || '/'
      return Object.fromEntries(records.map((record) => [pathOf(record.canonical_url), record.delta_class]))
    },
    /** Saves a manifest where the command will find it, and gives the file's name. */
    save(given) {
      fs.writeFileSync(path.join(cwd, 'manifest.json'), JSON.stringify(given))
      return 'manifest.json'
    },
  }
}

/** A run's counters, less `fetched` and those that are 0. */
export function counts({ counters: { fetched, ...counters } }) {
  return Object.fromEntries(Object.entries(counters).filter(([, count]) => count > 0))
}

/** The paths that a site was asked for, less robots.txt. */
export const asked = (site) => site.requests.map(({ path }) => path).filter((path) => path !== '/robots.txt')

/**
 * A model on loopback that answers as a rewrite should: the text that it was sent, with `wording`
 * in place of "all about". `options` name it, and `calls` counts its requests.
 */
export async function rewriter(t) {
  const model = { title: 'Dense', wording: 'only on', status: 200 }
  const { url, requests } = await serve(t, {
    '*': async (request) => {
      const sent = (await json(request)).messages.at(-1).content.split('Markdown:\n\n').at(-1)
      const reply = {
        title: model.title,
        section_path: 'By/Model',
        content: sent.replaceAll('all about', model.wording),
      }
      const choices = [{ message: { content: JSON.stringify(reply) }, finish_reason: 'stop' }]
      return { ...typed('application/json', JSON.stringify({ choices })), status: model.status }
    },
  })
  return Object.assign(model, {
    options: { model: 'small', baseUrl: url, apiKey: 'key' },
    calls: () => requests.length,
  })
}
