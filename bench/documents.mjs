// The time that a page of a PDF takes, beside markitdown and pymupdf4llm, and the memory of a long file.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { extractBytes } from 'cyte'
import { fromDebian, pythonPrograms } from './support/install.mjs'
import { best, bin, scratch, startMeasured, timed } from './support/measure.mjs'
import { duration, table } from './support/table.mjs'

const MIN_RATIO = 20
const MAX_MEGABYTES = 500
const ROUNDS = 2
/** Manuals from Texinfo, dblatex and Sphinx. */
const MANUALS = [
  ['r-doc-pdf', 'doc/manual/R-intro.pdf'],
  ['debian-reference-en', 'debian-reference.en.pdf'],
  ['developers-reference', 'developers-reference.pdf'],
]
/** The pages taken from each, since the peers need minutes for a whole manual. */
const EXCERPT = { first: 31, pages: 40 }
const LONG = { first: 1, pages: 1000 }

function peers(...args) {
  const python = pythonPrograms('pdf-peers', ['markitdown[pdf]==0.1.10', 'pymupdf4llm==2.2'])('python')
  const script = fileURLToPath(new URL('./peers/pdf.py', import.meta.url))
  return execFileSync(python, [script, ...args.map(String)], { encoding: 'utf8' })
}

function excerpt(file, { first, pages }) {
  const part = path.join(scratch(), path.basename(file))
  peers('cut', file, first, pages, part)
  return part
}

async function timeCyte(files) {
  const documents = files.map((file) => fs.readFileSync(file))
  const readAll = async () => {
    for (const bytes of documents) await extractBytes(bytes, { name: 'manual.pdf' })
  }
  await readAll()
  return (await best(ROUNDS, () => timed(readAll))).ms
}

const timePeer = (name, files) =>
  Number(
    peers('time', name, ROUNDS, ...files)
      .trim()
      .split('\n')
      .at(-1),
  )

/** Runs the command on a file, and adds the peak memory of its child processes to its own. */
async function measureWithChildren(file) {
  const { child, ended } = startMeasured([bin, file])
  const peaks = new Map()
  const poll = setInterval(() => {
    try {
      for (const thread of fs.readdirSync(`/proc/${child.pid}/task`)) {
        for (const pid of fs
          .readFileSync(`/proc/${child.pid}/task/${thread}/children`, 'utf8')
          .match(/\d+/g) ?? []) {
          const peak = /VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))
          if (peak) peaks.set(pid, Number(peak[1]) / 1024)
        }
      }
    } catch (error) {
      // A thread or a process may end between two reads.
      if (!['ENOENT', 'ESRCH'].includes(error.code)) throw error
    }
  }, 10)
  const { ms, megabytes } = await ended.finally(() => clearInterval(poll))
  if (peaks.size === 0) throw new Error('No child process was seen. This benchmark needs Linux.')
  return { ms, megabytes: [...peaks.values()].reduce((sum, peak) => sum + peak, megabytes) }
}

export default async function () {
  const files = MANUALS.map((manual) => excerpt(fromDebian(...manual), EXCERPT))
  const ours = await timeCyte(files)
  const theirs = ['markitdown', 'pymupdf4llm'].map((name) => [name, timePeer(name, files)])
  table(
    [['cyte', ours], ...theirs].map(([name, ms]) => ({
      Converter: name,
      'A page': duration(ms / (files.length * EXCERPT.pages)),
      'Times cyte’s': (ms / ours).toFixed(1),
    })),
  )
  const long = await measureWithChildren(
    excerpt(fromDebian('r-doc-pdf', 'R/doc/manual/fullrefman.pdf'), LONG),
  )
  table([{ Pages: LONG.pages, Time: duration(long.ms), 'Peak memory': `${Math.round(long.megabytes)} MB` }])
  return theirs.every(([, ms]) => ms / ours >= MIN_RATIO) && long.megabytes <= MAX_MEGABYTES
}
