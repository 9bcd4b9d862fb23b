// The site that the released stores hold. It is served as a proxy, so that its address is fixed.
import { json } from 'node:stream/consumers'
import { completion, labels } from '../support/chat-server.mjs'
import { marked, prose } from '../support/jobs.mjs'
import { page, redirect, tagged, typed } from '../support/site.mjs'

export const SITE = { url: 'http://manual.invalid' }
export const MODEL = { llm: true, model: 'mock', baseUrl: 'http://model.invalid/v1', apiKey: '' }
export const MODEL_ROUTE = `${MODEL.baseUrl}/chat/completions`
export const at = (name) => `${SITE.url}/docs/${name}`

export const article = (n, mark = `mark${n}`) =>
  tagged(
    page(
      `Page ${n}`,
      [],
      `${marked(mark, prose(n))}<h2 id="s${n}">Limits</h2><p>Quota${n} ${prose(n + 20)}</p>`,
    ),
  )

/** As the last runs saw it, but for a failure of p3. */
export const routes = () => ({
  [at('')]: {
    headers: { 'last-modified': 'Tue, 03 Mar 2020 10:00:00 GMT' },
    body: page(
      'Manual',
      ['p0', 'p1', 'p2', 'p3', 'p4', 'old'],
      `${marked('markhome', prose(99))}<p>See the <a href="p0#s0">limits</a>.</p><p><img alt="Flow" src="/flow.png"></p>`,
    ),
  },
  ...Object.fromEntries([0, 3, 4, 5].map((n) => [at(`p${n}`), article(n)])),
  [at('p1')]: article(1, 'mark1b'),
  [MODEL_ROUTE]: async (request) => {
    const prompt = (await json(request)).messages.at(-1).content
    return completion(labels({ title: /^# (.*)/.exec(prompt)[1], prompt }))
  },
  [at('old')]: redirect('p5'),
  [`${SITE.url}/flow.png`]: typed('image/png', 'PNG bytes'),
})

export const PAGES = {
  '/docs/': 'markhome',
  ...Object.fromEntries([0, 3, 4, 5].map((n) => [`/docs/p${n}`, `mark${n}`])),
  '/docs/p1': 'mark1b',
}

/** All that a sync store gives of its past. */
export async function pastOf({ runs, exportRun }, store, count) {
  const past = []
  for (const run of (await runs({ store })).slice(-count)) {
    const kinds = [{}, { changed: true }, { chunks: true }, { chunks: true, changed: true }]
    const exports = kinds.map((options) => exportRun(run.run_id, { store, ...options }))
    past.push({ run, exports: await Promise.all(exports) })
  }
  return past
}
