// Times the Python questions in a process of their own, so that its memory is theirs alone.
// Usage: time-queries.mjs FOLDER true|false
import { search } from 'cyte'
import { best, timed } from './measure.mjs'
import { python } from './questions.mjs'

const options = { folder: process.argv[2], semantic: process.argv[3] === 'true' }
const time = (query) => timed(() => search(query, options))

const { ms: first } = await time('warm up')
const times = []
for (const [question] of python) times.push((await best(3, () => time(question))).ms)
console.log(JSON.stringify({ first, median: times.sort((a, b) => a - b)[times.length >> 1] }))
