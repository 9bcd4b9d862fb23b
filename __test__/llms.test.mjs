import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import MarkdownIt from 'markdown-it'
import { cyte } from './support/cli.mjs'
import { scratch } from './support/files.mjs'
import { page, serve } from './support/site.mjs'

const INTRO = 'Acme moves shards between regions, with no downtime.'
const SETUP = 'Install the package, and then run the program once.'

function serveDocs(t) {
  return serve(t, {
    '/docs/': page('Acme', ['faq', 'guide/setup', 'api/odd'], `<p>${INTRO}</p>`),
    '/docs/faq': page('FAQ', [], '<p>None yet.</p>'),
    '/docs/guide/setup': page('Setup', [], `<p>${SETUP}</p><pre>acme init</pre>`),
    '/docs/api/odd': page('a](b) &lt;i&gt;*c*', []).replace(
      '<title>',
      '<meta name="description" content="One\n## [two](x)"><title>',
    ),
  })
}

for (const command of ['crawl', 'okf']) {
  test(`${command} --llms-txt writes a map and the whole text, and rewrites them only on a change`, async (t) => {
    const [site, output] = [await serveDocs(t), scratch(t)]
    const docs = `${site.url}/docs/`
    const file = (name) => path.join(output, command === 'crawl' ? site.folder : '', name)
    const read = (name) => fs.readFileSync(file(name), 'utf8')
    const run = async (...flags) =>
      assert.equal((await cyte([command, docs, '-o', output, ...flags])).code, 0)
    await run()
    assert.ok(!fs.existsSync(file('llms.txt')))

    await run('--llms-txt')

    const item = (url, title, note) =>
      `<li><a href="${docs}${url}">${title}</a>${note ? `: ${note}` : ''}</li>`
    assert.equal(
      new MarkdownIt({ html: true }).render(read('llms.txt')).replaceAll('\n', ''),
      `<h1>Acme</h1><blockquote><p>${INTRO}</p></blockquote>` +
        `<h2>Pages</h2><ul>${item('', 'Acme', INTRO)}${item('faq', 'FAQ', command === 'okf' && 'None yet.')}</ul>` +
        `<h2>api</h2><ul>${item('api/odd', 'a](b) &lt;i&gt;*c*', 'One ## [two](x)')}</ul>` +
        `<h2>guide</h2><ul>${item('guide/setup', 'Setup', SETUP)}</ul>`,
    )
    assert.ok(read('llms-full.txt').startsWith(`# Acme\n\n> ${INTRO}\n`))
    assert.ok(
      read('llms-full.txt').endsWith(
        `# Setup\n\nSource: ${docs}guide/setup\n\n${SETUP}\n\n\`\`\`\nacme init\n\`\`\`\n`,
      ),
    )

    const stamps = () => ['llms.txt', 'llms-full.txt'].map((name) => fs.statSync(file(name)).mtimeMs)
    const before = stamps()
    await run('--llms-txt')
    assert.deepEqual(stamps(), before)
    site.routes['/docs/faq'] = { status: 410 }
    await run('--llms-txt')
    assert.doesNotMatch(read('llms.txt') + read('llms-full.txt'), /FAQ/)
  })
}
