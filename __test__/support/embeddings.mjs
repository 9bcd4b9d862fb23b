// What the tests of search by meaning need: a stand-in for an embedding API, and the real model.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { json } from 'node:stream/consumers'
import { serve, typed } from './site.mjs'

const CONCEPTS = [/\b(cat|kitten|feline)/gi, /\b(car|vehicle|automobile)/gi, /\b(rain|storm|weather)/gi]

/** An OpenAI-compatible API whose model knows three concepts. `texts` is all that it was sent. */
export async function serveEmbeddings(t) {
  const texts = []
  const api = await serve(t, {
    '/v1/embeddings': async (request) => {
      const { input } = await json(request)
      const failure = api.fail?.(input)
      if (failure) return failure
      texts.push(...input)
      const data = input.map((text, index) => {
        const counts = CONCEPTS.map((concept) => text.match(concept)?.length ?? 0)
        return { index, embedding: [...counts, 0.01, ...Array(api.padding ?? 0).fill(0)] }
      })
      return typed('application/json', JSON.stringify({ data: data.reverse() }))
    },
  })
  return Object.assign(api, { base: `${api.url}/v1`, texts })
}

const usualCache = {
  darwin: path.join(os.homedir(), 'Library', 'Caches'),
  win32: process.env.LOCALAPPDATA,
}[process.platform]
const cache = process.env.XDG_CACHE_HOME || usualCache || path.join(os.homedir(), '.cache')

/** Where `cyte search --semantic` keeps the default model. No test downloads it from outside. */
export const modelFolder = path.join(cache, 'cyte', 'models', 'Xenova--all-MiniLM-L6-v2')

/** The `skip` option of a test that needs the real model. */
export function skipWithoutModel() {
  if (fs.existsSync(modelFolder)) return false
  const reason = 'NOT TESTED: run `cyte search --semantic` once, which downloads the model for these tests'
  console.error(reason)
  return reason
}
