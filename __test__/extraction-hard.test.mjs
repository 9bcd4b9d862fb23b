// Hostile pages end with their text, on a small stack and with an output in proportion.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { extract } from 'cyte'
import { hardInputs } from '../bench/fuzz/hard-inputs.mjs'
import { serve, typed } from './support/site.mjs'

for (const [name, make] of hardInputs) {
  test(name, async (t) => {
    const html = make(1500)
    const site = await serve(t, { '/': typed('text/html', html) })
    const { markdown } = await extract(site.url, { render: 'never', full: true })
    assert.match(markdown, /survivor/)
    assert.ok(markdown.length < html.length * 20)
    await extract(site.url, { render: 'never', explain: true })
  })
}
