// `cyte serve` on a free port, and plain requests to it.
import { once } from 'node:events'
import http from 'node:http'
import { buffer, text } from 'node:stream/consumers'
import { jsonLines, start, until } from './cli.mjs'
import { page, serve } from './site.mjs'
import { tracker } from './sync.mjs'

const PARSERS = { 'application/json': JSON.parse, 'application/x-ndjson': jsonLines }

export async function server(t, args = ['--allow-private'], store = tracker(t)) {
  const started = start(['serve', '--port', '0', '--delay', '0', ...args], { cwd: store.cwd })
  t.after(() => started.child.kill('SIGKILL'))
  await until(() => started.output.stderr.includes('\n'))
  const [, port] = /^Listening on http:\/\/[\d.]+:(\d+)/.exec(started.output.stderr)
  /** With a body, it is a POST. */
  async function ask(path, body, headers, method = body === undefined ? 'GET' : 'POST') {
    headers = { 'content-type': 'application/json', ...headers }
    const request = http.request({ host: '127.0.0.1', port, path, method, headers })
    const [response] = await once(
      request.end(typeof body === 'object' ? JSON.stringify(body) : body),
      'response',
    )
    const [bytes, parse] = [await buffer(response), PARSERS[response.headers['content-type']] ?? String]
    return { status: response.statusCode, headers: response.headers, bytes, body: parse(String(bytes)) }
  }
  /** The status of a crawl or a batch, once it has ended. */
  async function ended(path) {
    await until(async () => (await ask(`${path}?limit=1`)).body.status !== 'scraping')
    return (await ask(path)).body
  }
  return { ...started, port, url: `http://127.0.0.1:${port}`, ask, store, jobEnded: ended }
}

/** A page that is not sent until `release` is called. */
export function gated() {
  const gate = {}
  const opened = new Promise((resolve) => Object.assign(gate, { release: resolve }))
  return Object.assign(gate, { route: ({ url }) => opened.then(() => page(url)) })
}

/** A webhook's receiver. `answer` gets the number of each call, from 1, and gives its status. */
export async function receiver(t, answer = () => 200) {
  const calls = []
  const site = await serve(t, {
    '*': async (request) => {
      const body = await text(request)
      return { status: answer(calls.push({ headers: request.headers, body, event: JSON.parse(body) })) }
    },
  })
  return { url: `${site.url}/hooks/secret-path`, calls }
}

/** A home page and `count` more beneath it, each with a mark of its own. */
export function smallSite(t, count = 4, more = {}) {
  const paths = Array.from({ length: count }, (_, n) => `/p${n + 1}`)
  const pages = paths.map((path, n) => [path, page(`Page ${n + 1}`, ['/'])])
  return serve(t, { '/': page('Home', paths), ...Object.fromEntries(pages), ...more })
}
