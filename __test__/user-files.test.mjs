// crawl and okf change and remove only the files that they wrote.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { describe, test } from 'node:test'
import { crawl, okf, search } from 'cyte'
import { readTree, scratch } from './support/files.mjs'
import { prose } from './support/jobs.mjs'
import { page, serve } from './support/site.mjs'

const article = (more = '') => page('A', [], `<p>${prose(1)}${more}</p>`)

for (const [name, job] of Object.entries({ crawl, okf })) {
  async function setUp(t) {
    const site = await serve(t, { '/': page('Home', ['/sub/a']), '/sub/a': article() })
    const output = scratch(t)
    const top = path.join(output, job === crawl ? site.folder : '')
    const file = path.join(top, job === crawl ? 'sub/a/index.md' : 'sub/a.md')
    const run = (options) => job(site.url, { output, delay: 0, llmsTxt: true, ...options })
    return { site, output, top, file, run }
  }
  const put = (file, text) => {
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(file, text)
    return file
  }
  const read = (file) => fs.readFileSync(file, 'utf8')

  describe(name, () => {
    test('leaves the files that were there: in .cache, in a page’s place, and llms.txt', async (t) => {
      const { output, top, file, run } = await setUp(t)
      const cached = ['.gitignore', 'drafts/x', 'tmp/x'].map((it) => path.join(output, '.cache', it))
      const mine = [...cached, file, path.join(top, 'llms.txt')].map((it) => put(it, 'Mine'))

      const { notes } = await run()
      await run({ fresh: true })

      assert.deepEqual(mine.map(read), Array(5).fill('Mine'))
      assert.match(notes.join(), /llms\.txt is not cyte's/)
      assert.ok(Object.values(readTree(top)).some((text) => text.includes('# A\n')))
    })

    test('writes through no symbolic link', async (t) => {
      const [{ output, top, file, run }, outside] = [await setUp(t), scratch(t)]
      await run()
      fs.rmSync(file)
      fs.symlinkSync(put(path.join(outside, 'notes'), 'Mine'), file)
      await run({ fresh: true })
      fs.rmSync(path.join(top, 'sub'), { recursive: true })
      fs.symlinkSync(outside, path.join(top, 'sub'))
      await assert.rejects(run(), { code: 'IO', message: /Move away the file or link/ })
      fs.rmSync(path.join(output, '.cache'), { recursive: true })
      fs.symlinkSync(outside, path.join(output, '.cache'))
      await assert.rejects(run(), { code: 'IO', message: /symbolic link/ })

      assert.deepEqual(readTree(outside), { notes: 'Mine' })
    })

    test('keeps an edit in place, and beside the new file once the page changes', async (t) => {
      const { site, output, file, run } = await setUp(t)
      await run()
      fs.appendFileSync(file, '\nOtters.\n')
      const edited = read(file)
      await run()
      assert.equal(read(file), edited)

      site.routes['/sub/a'] = article(' Beavers.')
      const { notes } = await run()

      assert.match(read(file), /Beavers/)
      assert.equal(read(file.replace('.md', '.edited.md')), edited)
      assert.match(notes.join(), /Files that you edited.*\.edited\.md/)
      assert.deepEqual(await search('otters', { folder: output }), [])
    })

    test('refuses the other job’s folder', async (t) => {
      const { site, output, run } = await setUp(t)
      await (job === crawl ? okf : crawl)(site.url, { output, delay: 0 })
      const before = readTree(output)
      await assert.rejects(run(), { code: 'INVALID_OPTION', message: /another --output/ })
      assert.deepEqual(readTree(output), before)
    })
  })
}
