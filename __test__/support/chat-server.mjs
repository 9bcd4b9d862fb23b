// An OpenAI-compatible server on loopback, which answers or misbehaves as a test says.
import { text } from 'node:stream/consumers'
import { serve } from './site.mjs'

const asJson = (status, body, headers) => ({
  status,
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(body),
})

export const completion = (content, finish_reason = 'stop') =>
  asJson(200, {
    choices: [
      {
        message: { content: typeof content === 'string' ? content : JSON.stringify(content) },
        finish_reason,
      },
    ],
    usage: { prompt_tokens: 100, completion_tokens: 10 },
  })

export const refusal = (status, message, headers) => asJson(status, { error: { message } }, headers)

/** A sound answer about a page: it drops the blocks that ask the reader to subscribe. */
export const labels = ({ title, prompt }) => ({
  title: `On ${title}`,
  description: `The story of ${title}.`,
  tags: ['Modelled'],
  drop: [...prompt.matchAll(/^\[(\d+)\] Subscribe/gm)].map((match) => Number(match[1])),
})

/** The test may replace `model.answer`, which gets each call and returns as a route of `serve` does. */
export async function serveModel(t, answer = (call) => completion(labels(call))) {
  const model = { calls: [], answer, open: 0, mostOpen: 0 }
  const server = await serve(t, {
    '*': async (request) => {
      const body = JSON.parse(await text(request))
      const prompt = body.messages.at(-1).content
      const title = /^# (.*)/.exec(prompt)?.[1]
      const call = { path: request.url, headers: request.headers, body, prompt, title, at: performance.now() }
      model.calls.push(call)
      model.mostOpen = Math.max(model.mostOpen, ++model.open)
      const response = await model.answer(call)
      model.open--
      return response
    },
  })
  const baseUrl = `${server.url}/v1`
  return Object.assign(model, { url: server.url, baseUrl, options: { model: 'mock', baseUrl, apiKey: '' } })
}
