// A web site on loopback, which behaves or misbehaves as a test says.
import { once } from 'node:events'
import http from 'node:http'

/**
 * `routes` maps a path, with its query, to HTML, to `{status, headers, body}`, or to a function of
 * the request and response that returns either, or nothing if it answers by itself. `'*'` takes
 * every other path. The test may change `routes` at any time.
 */
export async function serve(t, routes = {}) {
  const requests = []
  const server = http.createServer(async (request, response) => {
    requests.push({ path: request.url, headers: request.headers, at: performance.now() })
    site.onRequest?.()
    const route = routes[request.url] ?? routes['*'] ?? { status: 404 }
    const answer = typeof route === 'function' ? await route(request, response) : route
    if (answer === undefined) return
    const { status = 200, headers, body = '' } = typeof answer === 'string' ? { body: answer } : answer
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => server.close().closeAllConnections()
  t.after(close)
  const { port } = server.address()
  const site = {
    url: `http://127.0.0.1:${port}`,
    port,
    /** The site's folder in a crawl's output. */
    folder: `127.0.0.1_${port}`,
    routes,
    requests,
    hits: (path) => requests.filter((request) => request.path === path).length,
    close,
  }
  return site
}

/** A page with content of its own, and a menu of `links`. */
export function page(
  title,
  links = [],
  content = `<p>This page is all about ${title}, and nothing else.</p>`,
) {
  const menu = links.map((link) => `<a href="${link}">${link}</a>`).join(' ')
  return `<!doctype html><html lang="en"><head><title>${title}</title></head>
<body><nav>${menu}</nav><main><h1>${title}</h1>${content}</main></body></html>`
}

export const redirect = (location, status = 301) => ({ status, headers: { location } })

export const typed = (type, body) => ({ headers: { 'content-type': type }, body })

/** A route with an ETag, which answers 304 when it can. */
export function tagged(
  body,
  etag = `"${body.length}-${[...body].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) >>> 0, 0)}"`,
) {
  return ({ headers }) => (headers['if-none-match'] === etag ? { status: 304 } : { headers: { etag }, body })
}

/** An address where nothing listens. */
export async function deadAddress(t) {
  const site = await serve(t)
  site.close()
  return site.url
}
