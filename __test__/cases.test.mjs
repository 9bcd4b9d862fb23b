import assert from 'node:assert/strict'
import { test } from 'node:test'
import { extractHtml } from 'cyte'
import { cases, misses } from './support/cases.mjs'

for (const page of cases) {
  test(page.name, () => {
    assert.deepEqual(misses(page, extractHtml(page.html, { url: page.url }).markdown), [])
  })
}
