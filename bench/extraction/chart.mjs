// Accuracy against speed, as an SVG that reads in light and dark.
const [WIDTH, HEIGHT] = [720, 380]
const PLOT = { left: 64, right: 690, top: 44, bottom: 324 }

const STYLE = `text { font: 13px system-ui, sans-serif; fill: #57606a } line { stroke: #d8dee4 } rect { fill: #fff }
  circle { fill: #8c959f } .name { fill: #24292f; font-weight: 600 } .ours circle, .ours .name { fill: #0969da }
  @media (prefers-color-scheme: dark) {
    text { fill: #9198a1 } line { stroke: #30363d } rect { fill: #0d1117 } .name { fill: #e6edf3 }
    .ours circle, .ours .name { fill: #58a6ff }
  }`

/** `results` are `{engine, ms, f1}`. */
export function chart(results) {
  const speeds = results.map(({ ms }) => Math.log10(1000 / ms))
  const scores = results.map(({ f1 }) => f1 * 20)
  const [slowest, fastest] = [Math.floor(Math.min(...speeds)), Math.ceil(Math.max(...speeds))]
  const [worst, finest] = [Math.floor(Math.min(...scores)), Math.ceil(Math.max(...scores) + 0.3)]
  const place = (value, low, high, from, to) =>
    (from + ((value - low) / (high - low)) * (to - from)).toFixed(1)
  const x = (speed) => place(speed, slowest, fastest, PLOT.left, PLOT.right)
  const y = (score) => place(score, worst, finest, PLOT.bottom, PLOT.top)
  const steps = (low, high) => Array.from({ length: high - low + 1 }, (_, i) => low + i)
  const text = (x, y, words, more = 'text-anchor="middle"') =>
    `<text x="${x}" y="${y}" ${more}>${words}</text>`
  const marks = [
    ...steps(slowest, fastest).flatMap((speed) => [
      `<line x1="${x(speed)}" x2="${x(speed)}" y1="${PLOT.top}" y2="${PLOT.bottom}"/>`,
      text(x(speed), PLOT.bottom + 20, (10 ** speed).toLocaleString('en')),
    ]),
    ...steps(worst, finest).flatMap((score) => [
      `<line x1="${PLOT.left}" x2="${PLOT.right}" y1="${y(score)}" y2="${y(score)}"/>`,
      text(PLOT.left - 10, y(score), (score / 20).toFixed(2), 'dy="4" text-anchor="end"'),
    ]),
    text(PLOT.left - 40, 24, 'Accuracy: word F1 of the main content', 'class="name"'),
    text((PLOT.left + PLOT.right) / 2, HEIGHT - 12, 'Speed: pages a second on one thread, log scale'),
    ...results.map(({ engine, f1 }, i) => {
      const [cx, cy] = [x(speeds[i]), y(scores[i])]
      const label = text(cx, cy, `${engine} ${f1.toFixed(3)}`, 'dy="-13" text-anchor="middle" class="name"')
      return `<g${engine === 'cyte' ? ' class="ours"' : ''}><circle cx="${cx}" cy="${cy}" r="6"/>${label}</g>`
    }),
  ]
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" width="${WIDTH}" role="img">
<title>Accuracy against speed, for cyte and its peers</title>
<style>${STYLE}</style>
<rect width="${WIDTH}" height="${HEIGHT}" rx="6"/>
${marks.join('\n')}
</svg>
`
}
