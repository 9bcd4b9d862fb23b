// Runs in a worker, so that laying out a large site never holds up the page.
const TICKS = 160
const REPORT_MS = 120
const SPACING = 11

self.onmessage = ({ data: { nodes, links, sizes } }) => {
  // Each section gets a centre, with a radius that fits its nodes.
  const centres = sizes.map((size) => ({ radius: SPACING * Math.sqrt(size) + 20 }))
  d3.forceSimulation(centres)
    .force('apart', d3.forceCollide(({ radius }) => radius).iterations(3))
    .force('x', d3.forceX().strength(0.04))
    .force('y', d3.forceY().strength(0.06))
    .stop()
    .tick(300)
  const placed = sizes.map(() => 0)
  for (const node of nodes) {
    const rank = placed[node.section]++
    const [distance, angle] = [SPACING * Math.sqrt(rank), rank * Math.PI * (3 - Math.sqrt(5))]
    node.x = centres[node.section].x + distance * Math.cos(angle)
    node.y = centres[node.section].y + distance * Math.sin(angle)
  }

  // A page that links to everything, such as an index, should pull on nothing much.
  const linkStrength = ({ source, target }) =>
    (source.section === target.section ? 0.7 : 0.08) / Math.sqrt(source.degree * target.degree)
  const simulation = d3
    .forceSimulation(nodes)
    .alphaDecay(1 - 0.005 ** (1 / TICKS))
    .force('links', d3.forceLink(links).distance(36).strength(linkStrength))
    .force('charge', d3.forceManyBody().strength(-20).theta(1.1))
    .force('x', d3.forceX(({ section }) => centres[section].x).strength(0.1))
    .force('y', d3.forceY(({ section }) => centres[section].y).strength(0.1))
    .stop()

  let reported = -Infinity
  for (let tick = 0; tick <= TICKS; tick++) {
    // The costliest force matters only once the nodes are near their places.
    if (tick === TICKS / 2)
      simulation.force(
        'apart',
        d3.forceCollide(({ radius }) => radius + 2),
      )
    if (tick === TICKS || performance.now() - reported > REPORT_MS) {
      self.postMessage({
        positions: Float32Array.from(nodes.flatMap(({ x, y }) => [x, y])),
        isFinal: tick === TICKS,
      })
      reported = performance.now()
    }
    simulation.tick()
  }
}
