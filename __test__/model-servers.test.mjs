// The ways in which OpenAI-compatible servers differ.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { completion, labels, refusal, serveModel } from './support/chat-server.mjs'
import { cyte } from './support/cli.mjs'
import { readTree, scratch } from './support/files.mjs'
import { page, serve, typed } from './support/site.mjs'

const ok = (body) => typed('application/json', JSON.stringify(body))
const withMessage = (message) => ok({ choices: [{ message, finish_reason: 'stop' }] })
const story = (name, links) => page(name, links, `<p>The story of ${name} is told here, in full.</p>`)

async function distil(t, answer, flags = [], routes = { '/': story('Home') }) {
  const [site, model, output] = [await serve(t, routes), await serveModel(t, answer), scratch(t)]
  const args = ['okf', site.url, '-o', output, '--model', 'm', '--base-url', model.baseUrl, ...flags]
  const ended = await cyte(args)
  return { ...ended, calls: model.calls, isDistilled: /title: On Home/.test(readTree(output)['home.md']) }
}

test('a passing error is tried again, inside a 200 or as a 529', async (t) => {
  const errors = [
    ok({ error: { code: 429, message: 'Rate limited upstream' } }),
    ok({ choices: [{ message: { content: '{' }, finish_reason: 'error', error: { message: 'Lost' } }] }),
    refusal(529, 'Overloaded'),
  ]
  const { calls, isDistilled } = await distil(t, (call) => errors.shift() ?? completion(labels(call)))
  assert.deepEqual([calls.length, isDistilled], [4, true])
})

test('a lasting error inside a 200 ends the job, in the server’s words', async (t) => {
  const { code, stderr, calls } = await distil(t, () => ok({ error: { code: 402, message: 'Buy credits' } }))
  assert.deepEqual([code, calls.length], [1, 1])
  assert.match(stderr, /402 \(Buy credits\)/)
})

test('the answer is found among parts, and after a thought with no opening tag', async (t) => {
  const draft = JSON.stringify({ title: 'Home draft', description: 'The story.', tags: [], drop: [] })
  const inParts = (json) => [
    { type: 'thinking', text: draft },
    { type: 'text', text: json.slice(0, 20) },
    { type: 'text', text: json.slice(20) },
  ]
  for (const shape of [inParts, (json) => `Perhaps ${draft}.\n</think>\n\n${json}`]) {
    const answer = (call) => withMessage({ content: shape(JSON.stringify(labels(call))), refusal: null })
    assert.ok((await distil(t, answer)).isDistilled)
  }
})

test('a refusal is named, and the page keeps its local labels', async (t) => {
  const { code, stderr, isDistilled } = await distil(t, () => withMessage({ content: null, refusal: 'No.' }))
  assert.deepEqual([code, isDistilled], [0, false])
  assert.match(stderr, /was a refusal/)
})

test('the cap on a reply takes the name that the server wants, once for all', async (t) => {
  const answer = (call) =>
    'max_tokens' in call.body
      ? refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
      : completion(labels(call))
  const routes = { '/': story('Home', ['/a']), '/a': story('Another') }
  const { calls, isDistilled } = await distil(t, answer, ['--llm-max-tokens', '300'], routes)
  assert.ok(isDistilled)
  assert.deepEqual(
    calls.map(({ body }) => `${body.max_completion_tokens} ${body.response_format.type}`),
    ['undefined json_schema', '300 json_schema', '300 json_schema'],
  )
})
