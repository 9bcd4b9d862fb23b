// `--delay auto` against a host that is distant but strong, and against hosts that limit the rate.
import { once } from 'node:events'
import http from 'node:http'
import { crawl } from 'cyte'
import { generatedPage } from './support/sites.mjs'
import { table } from './support/table.mjs'

const LIMIT = 10

const LIMITERS = {
  'each clock second'() {
    const counts = new Map()
    return (now) => {
      const second = Math.floor(now / 1000)
      return counts.set(second, (counts.get(second) ?? 0) + 1).get(second) <= LIMIT
    }
  },
  'any one second'() {
    const times = []
    return (now) => now - (times.at(-LIMIT) ?? -Infinity) >= 1000 && times.push(now) > 0
  },
  'token bucket'() {
    let [tokens, last] = [LIMIT, 0]
    return (now) => {
      ;[tokens, last] = [Math.min(LIMIT, tokens + ((now - last) * LIMIT) / 1000), now]
      return tokens >= 1 && tokens-- > 0
    }
  },
}

async function crawlHost({ pages, latency = 0, admits = () => true, headers }) {
  const tally = { requests: 0, refused: 0 }
  const server = http.createServer(({ url }, response) => {
    const number = url === '/' ? 0 : Number(/^\/p\/(\d+)/.exec(url)?.[1])
    const status = !admits(performance.now()) ? 429 : Number.isNaN(number) ? 404 : 200
    tally.requests++
    if (status === 429) tally.refused++
    const answer = () =>
      response.writeHead(status, { 'content-type': 'text/html', ...(status === 429 && headers) })
    setTimeout(() => answer().end(status === 200 ? generatedPage(number, pages) : ''), latency)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const began = performance.now()
  const { pagesSucceeded } = await crawl(`http://127.0.0.1:${server.address().port}/`)
  server.close().closeAllConnections()
  const rate = pagesSucceeded / ((performance.now() - began) / 1000)
  return { rate, lost: pages - pagesSucceeded, refused: tally.refused / tally.requests }
}

export default async function () {
  const results = { '100 ms latency, 400 pages': await crawlHost({ pages: 400, latency: 100 }) }
  const limited = Object.entries(LIMITERS).flatMap(([name, limiter]) => [
    [`10 in ${name}`, { admits: limiter() }],
    [
      `10 in ${name}, Retry-After: 1, 100 ms`,
      { admits: limiter(), latency: 100, headers: { 'retry-after': '1' } },
    ],
  ])
  const runs = await Promise.all(limited.map(([, host]) => crawlHost({ pages: 200, ...host })))
  for (const [i, [name]] of limited.entries()) results[name.replace('in token', 'a second, token')] = runs[i]
  table(
    Object.entries(results).map(([Host, { rate, lost, refused }]) => ({
      Host,
      'Pages a second': rate.toFixed(1),
      'Pages lost': lost,
      'Requests refused': `${(100 * refused).toFixed(1)}%`,
    })),
  )
  const [distant] = Object.values(results)
  return (
    distant.rate >= 50 && Object.values(results).every(({ lost, refused }) => lost === 0 && refused < 0.05)
  )
}
