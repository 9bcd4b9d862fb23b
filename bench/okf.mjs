// A bundle with no model against a plain crawl, both through the command, and the map at 5,000 nodes.
import fs from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { fromDebian } from './support/install.mjs'
import { bin, measure, scratch } from './support/measure.mjs'
import { debianSite, generatedSite } from './support/sites.mjs'
import { duration, table } from './support/table.mjs'

const MAX_TIMES_A_CRAWL = 1.5
/** Thirty frames a second. */
const MAX_FRAME_MS = 34

const run = (command, url, output) =>
  measure([bin, command, url, '-o', output, '--delay', '0'], { cwd: output })

/** The two take turns, so that a busy moment falls on both. */
async function compare(name, { url, close }, rounds) {
  const [best, folder] = [{}, scratch()]
  let output
  for (let round = 0; round < rounds; round++) {
    for (const command of ['crawl', 'okf']) {
      output = fs.mkdtempSync(path.join(folder, command))
      const result = await run(command, url, output)
      if (!(best[command]?.ms < result.ms)) best[command] = result
    }
  }
  const again = await run('okf', url, output)
  close()
  const ratio = best.okf.ms / best.crawl.ms
  const show = ({ ms, megabytes }) => `${duration(ms)}, ${Math.round(megabytes)} MB`
  const row = {
    Site: name,
    'cyte crawl': show(best.crawl),
    'cyte okf': show(best.okf),
    Ratio: ratio.toFixed(2),
  }
  return { row: { ...row, 'okf, unchanged': show(again) }, ratio, output }
}

/** Runs in the page: zooms a little on every frame, and gives the frames' lengths in order. */
async function zoomAbout() {
  const frames = []
  let last = await new Promise(requestAnimationFrame)
  for (let step = 0; step < 120; step++) {
    const wheel = { deltaY: step < 60 ? -12 : 12, clientX: 700, clientY: 360, view: window }
    document.getElementById('map').dispatchEvent(new WheelEvent('wheel', wheel))
    const now = await new Promise(requestAnimationFrame)
    frames.push(now - last)
    last = now
  }
  return frames.sort((a, b) => a - b)
}

async function timeMap(bundle) {
  const executablePath = fromDebian('chromium', 'bin/chromium')
  const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] })
  try {
    const tab = await browser.newPage({ offline: true })
    const began = performance.now()
    await tab.goto(pathToFileURL(path.join(bundle, 'viz.html')).href)
    await tab.waitForSelector('#map[aria-busy]')
    const shown = performance.now() - began
    await tab.waitForSelector('#map[aria-busy=false]', { timeout: 300_000 })
    const settled = performance.now() - began
    const frames = await tab.evaluate(zoomAbout)
    return { shown, settled, median: frames[60], slow: frames[114] }
  } finally {
    await browser.close()
  }
}

export default async function () {
  const python = await compare('Python docs', await debianSite('python'), 5)
  const large = await compare('5,000 generated pages', await generatedSite(5000), 2)
  table([python.row, large.row])
  const { shown, settled, median, slow } = await timeMap(large.output)
  table([
    {
      'viz.html, with no GPU': '5,000 nodes',
      'First picture': duration(shown),
      'Layout settled': duration(settled),
      'Median frame while zooming': duration(median),
      '95th percentile': duration(slow),
    },
  ])
  return python.ratio <= MAX_TIMES_A_CRAWL && median <= MAX_FRAME_MS
}
