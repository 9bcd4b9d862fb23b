import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { extract, extractBytes } from 'cyte'
import { stringify } from 'yaml'
import { skip } from './support/apps.mjs'
import { cyte } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { readMarkdown } from './support/markdown.mjs'
import { page, serve, typed } from './support/site.mjs'

const ref = (name) => ({ $ref: `#/components/schemas/${name}` })
const body = (schema, more) => ({ content: { 'application/json': { schema, ...more } } })
const api = (paths, schemas, title = 'Jobs API') => ({
  openapi: '3.1.0',
  info: { title },
  paths,
  components: { schemas },
})
const returning = (schema) => ({
  '/jobs': { get: { responses: { 200: { description: 'Found.', ...body(schema) } } } },
})
const json = (value) => typed('application/json', JSON.stringify(value))
const read = (document) => extractBytes(Buffer.from(JSON.stringify(document)))

const JOBS = api(
  {
    '/jobs/{id}': {
      parameters: [
        { name: 'id', in: 'path', required: true, schema: { type: 'string' }, description: 'Its id.' },
      ],
      put: {
        tags: ['Jobs'],
        summary: 'Replace a job',
        description: '# Care\n\nA List<Job> is **not** taken.',
        requestBody: { required: true, ...body(ref('Job'), { example: { queue: 'mail' } }) },
        responses: { 409: { description: 'Leased.', ...body(ref('Fault')) } },
      },
    },
  },
  {
    Job: {
      allOf: [
        ref('Base'),
        { required: ['queue'], properties: { queue: { type: 'string', enum: ['mail', 'NO'] } } },
      ],
      properties: { parent: ref('Job'), faults: { type: 'array', items: ref('Fault') } },
    },
    Base: { properties: { tries: { type: 'integer', default: 3 } } },
    Fault: { type: 'object', properties: { why: { type: ['string', 'null'], description: 'In words.' } } },
  },
)

test('an operation is a section, with its references resolved and their cycles cut', async () => {
  const expected = `### PUT /jobs/{id}

Replace a job

#### Care

A List\\<Job> is **not** taken.

**Parameters**

| Name | In | Type | Required | Description |
| --- | --- | --- | --- | --- |
| \`id\` | path | string | yes | Its id. |

**Request body (required)**

application/json: Job

| Field | Type | Required | Description |
| --- | --- | --- | --- |
| \`parent\` | Job | | |
| \`faults\` | array of Fault | | |
| \`faults[].why\` | string or null | | In words. |
| \`queue\` | string | yes | One of: \`mail\`, \`NO\` |
| \`tries\` | integer | | Default: \`3\` |

Example:

\`\`\`json
{
  "queue": "mail"
}
\`\`\`

**Response 409**

Leased.

application/json: Fault
`
  const yaml = `\ufeff${stringify(JOBS).replace('"409"', '409').replaceAll('\n', '\r\n')}`
  for (const text of [JSON.stringify(JOBS), yaml]) {
    assert.equal((await extractBytes(Buffer.from(text), { section: 'PUT /jobs/{id}' })).markdown, expected)
  }
  const headings = readMarkdown((await read(JOBS)).markdown).headings.map(([, text]) => text)
  assert.deepEqual(headings, [
    'Jobs API',
    'Jobs',
    'PUT /jobs/{id}',
    'Care',
    'Schemas',
    'Job',
    'Base',
    'Fault',
  ])
})

test('OpenAPI 2 has its body among the parameters, and its types beside them', async () => {
  const parameters = [
    { name: 'job', in: 'body', schema: { $ref: '#/definitions/Job' } },
    { name: 'tags', in: 'query', type: 'array', items: { type: 'string', enum: ['a'] } },
  ]
  const { markdown } = await read({
    swagger: '2.0',
    consumes: ['text/xml'],
    paths: { '/jobs': { post: { parameters } } },
    definitions: { Job: { properties: { queue: { type: 'string' } } } },
  })
  assert.match(markdown, /\| `tags` \| query \| array of string \| \| One of: `a` \|/)
  assert.match(markdown, /\*\*Request body\*\*\n\ntext\/xml: Job\n\n[^#]*\| `queue` \| string/)
})

test('references that double at each step, or lead only to each other, stay small', async () => {
  const level = (at) => [
    `L${at}`,
    { properties: { a: ref(`L${at + 1}`), b: ref(`L${at + 1}`) }, allOf: [ref(`L${at}`)] },
  ]
  const schemas = {
    ...Object.fromEntries(Array.from({ length: 60 }, (_, at) => level(at))),
    L60: ref('Loop'),
    Loop: ref('L60'),
  }
  const { markdown } = await read(api(returning(ref('L0')), schemas))
  assert.ok(markdown.includes('### L59') && markdown.length < 20_000)
})

test('an outside reference is fetched, and credentials stay with their origin', async (t) => {
  const other = await serve(t, {
    '/owner.yaml': typed('text/plain', 'properties: { email: { type: string } }'),
  })
  const site = await serve(t, {
    '/v1/api': json(api(returning({ $ref: 'parts/job.json#/Job' }))),
    '/v1/parts/job.json': json({
      Job: {
        properties: {
          state: { $ref: '#/State' },
          owner: { $ref: `${other.url}/owner.yaml` },
          lost: { $ref: 'lost.json' },
        },
      },
      State: { enum: ['done'] },
    }),
  })
  const { markdown, notes } = await extract(`${site.url}/v1/api`, { header: 'X-Key: k' })
  assert.match(markdown, /`state` \| State \| \| One of: `done`[^#]*`owner.email` \| string/)
  assert.match(notes.join(), /refers to \S+\/v1\/parts\/lost.json, which is left out: .*404/)
  assert.deepEqual(
    [site, other].map(({ requests }) => requests.at(-1).headers['x-key']),
    ['k', undefined],
  )
})

test('a reference reaches no private address, and no file but those beside a local document', async (t) => {
  const [site, cwd] = [await serve(t), scratch(t)]
  const write = (name, value) => fs.writeFileSync(path.join(cwd, name), JSON.stringify(value))
  fs.mkdirSync(path.join(cwd, 'api'))
  for (const name of ['outside.json', 'api/.hidden.json']) write(name, { description: 'SECRET' })
  write('api/job.json', { description: 'Beside it.' })
  fs.symlinkSync('../outside.json', path.join(cwd, 'api/link.json'))
  const targets = [
    'job.json',
    '../outside.json',
    '.hidden.json',
    'link.json',
    `file://${cwd}/outside.json`,
    `${site.url}/a`,
  ]
  const document = api(
    returning({ properties: Object.fromEntries(targets.map(($ref, at) => [at, { $ref }])) }),
  )
  write('api/api.json', document)
  const { stdout, stderr } = await cyte(['api/api.json'], { cwd })
  assert.deepEqual(
    [stdout.includes('Beside it.'), stdout.includes('SECRET'), site.requests],
    [true, false, []],
  )
  assert.match(stderr, /outside\.json, which is left out/)
  site.routes['/api'] = json(document)
  for (const { markdown } of [await read(document), await extract(`${site.url}/api`)])
    assert.doesNotMatch(markdown, /SECRET/)
})

const swagger = (script) => `<title>Docs</title><div id="swagger-ui"></div>${script}`
const VIEWERS = {
  redoc: '<redoc spec-url="../api.json"></redoc><script src="redoc.js"></script>',
  'redoc, by script': `<div id="redoc"></div><script>Redoc.init('/api.json', {})</script>`,
  'redoc, prerendered': `<div id="redoc"><p>${'Drawn text. '.repeat(50)}</p></div>
    <script>const state = {"spec":{"data":${JSON.stringify(JOBS)}}}; Redoc.hydrate(state)</script>`,
  scalar: '<script id="api-reference" data-url="/api.json"></script>',
  'scalar, by script': `<script src="api-reference.js"></script><script>Scalar.createApiReference('#app', { url: '/api.json' })</script>`,
  'scalar, inline': `<script id="api-reference" type="application/json">${JSON.stringify(JOBS)}</script>`,
  swagger: swagger('<script>SwaggerUIBundle({ url: "\\/api\\u002Ejson", validatorUrl: "/never" })</script>'),
  'swagger, with its initializer': swagger('<script src="./swagger-initializer.js"></script>'),
  'swagger, with settings': swagger(
    '<script>SwaggerUIBundle({ url: "/never", "configUrl": "/settings" })</script>',
  ),
}

for (const [name, html] of Object.entries(VIEWERS)) {
  test(`a viewer's page is read through its document, with no browser: ${name}`, async (t) => {
    const site = await serve(t, {
      '/docs/': html,
      '/api.json': json(JOBS),
      '/settings': json({ configUrl: '/settings', urls: [{ url: '/api.json' }] }),
      '/docs/swagger-initializer.js': typed(
        'text/javascript',
        'window.ui = SwaggerUIBundle({\n url: "/api.json",\n})',
      ),
    })
    const { url, title, markdown } = await extract(`${site.url}/docs/`, { render: 'never' })
    assert.deepEqual([url, title, markdown], [`${site.url}/docs/`, 'Jobs API', (await read(JOBS)).markdown])
    assert.equal(site.hits('/never'), 0)
  })
}

test('a viewer whose script computes the address is read through what it loads', { skip }, async (t) => {
  const start = `const SwaggerUIBundle = ({ url }) => fetch(url).then(() => document.body.append('Drawn'))
    SwaggerUIBundle({ url: location.origin + '/api' + '.json' })`
  const site = await serve(t, { '/docs/': swagger(`<script>${start}</script>`), '/api.json': json(JOBS) })
  assert.equal((await extract(`${site.url}/docs/`)).markdown, (await read(JOBS)).markdown)
  assert.equal(site.hits('/api.json'), 1)
})

test('a page keeps its own text beside a viewer, and one that only quotes a viewer loads nothing', async (t) => {
  const prose = `<p>${'Read this before you call the API. '.repeat(20)}</p>`
  const site = await serve(t, {
    '/guide': page('Guide', [], `${prose}<redoc spec-url="/api.json"></redoc>`),
    '/post': page(
      'Post',
      [],
      `${prose}<pre>SwaggerUIBundle({ url: "/api.json" }) &lt;redoc spec-url="/api.json"></pre>`,
    ),
    '/broken': '<redoc spec-url="/lost.json"></redoc>',
    '/api.json': json(JOBS),
  })
  await extract(`${site.url}/post`)
  assert.equal(site.hits('/api.json'), 0)
  assert.match((await extract(`${site.url}/guide`)).markdown, /^# Guide\n\nRead this[^#]*# Jobs API/)
  await assert.rejects(extract(`${site.url}/broken`), { code: 'HTTP_STATUS', message: /lost\.json/ })
})
