// Draws the graph, and turns the pointer into zooming, panning and picking.
globalThis.createMap = (canvas, { nodes, byRank, edges, sections }, onPick) => {
  const MAX_LABELS = 60
  /** The graph is redrawn in full detail after this long without movement. */
  const IDLE_MS = 140
  /** How many edges are drawn while the picture moves. */
  const MAX_EDGES_WHILE_MOVING = 1200

  const context = canvas.getContext('2d')
  const state = {
    view: d3.zoomIdentity,
    selected: null,
    hovered: null,
    highlighted: null,
    hasUserMoved: false,
  }
  let [width, height, theme, frame, idleTimer, isMoving] = [0, 0, {}, 0, 0, false]

  const zoom = d3
    .zoom()
    .scaleExtent([0.02, 12])
    .clickDistance(4)
    .on('zoom', ({ transform, sourceEvent }) => {
      state.view = transform
      state.hasUserMoved ||= Boolean(sourceEvent)
      move()
    })
  const surface = d3.select(canvas).call(zoom)
  const animated = () =>
    matchMedia('(prefers-reduced-motion)').matches ? surface : surface.transition().duration(350)

  function redraw() {
    if (!frame) frame = requestAnimationFrame(draw)
  }

  function move() {
    isMoving = true
    clearTimeout(idleTimer)
    idleTimer = setTimeout(() => {
      isMoving = false
      redraw()
    }, IDLE_MS)
    redraw()
  }

  function draw() {
    frame = 0
    const { view, selected, hovered, highlighted } = state
    for (const node of nodes) {
      node.left = view.applyX(node.x)
      node.top = view.applyY(node.y)
      node.size = Math.max(node.radius * Math.min(view.k, Math.sqrt(view.k)), 1.5)
      node.isShown = node.left > -30 && node.left < width + 30 && node.top > -30 && node.top < height + 30
    }
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0)
    context.clearRect(0, 0, width, height)
    const edgeAlpha = Math.min(0.5, Math.max(0.15, 11 / Math.sqrt(edges.length + 1)))
    drawEdges(edges, highlighted ? edgeAlpha / 3 : edgeAlpha)
    if (highlighted) drawNodes((node) => !highlighted.has(node), 0.2)
    for (const focus of new Set([selected, hovered].filter(Boolean))) {
      const incidentEdges = [...new Set([...focus.links, ...focus.backlinks])].map((other) => [focus, other])
      drawEdges(incidentEdges, incidentEdges.length > 200 ? 0.25 : 0.6)
    }
    drawNodes((node) => !highlighted || highlighted.has(node), 1)
    context.strokeStyle = theme.text
    context.lineWidth = 2
    for (const { left, top, size } of [selected, hovered].filter(Boolean)) {
      context.beginPath()
      context.arc(left, top, size + 3, 0, 2 * Math.PI)
      context.stroke()
    }
    drawLabels(
      new Set([hovered, selected, ...byRank.filter((node) => !highlighted || highlighted.has(node))]),
    )
  }

  /** Hairlines, one to a path: a canvas draws those many times faster than one large path. */
  function drawEdges(pairs, alpha) {
    Object.assign(context, { globalAlpha: alpha, lineWidth: 1 / devicePixelRatio })
    let budget = isMoving ? MAX_EDGES_WHILE_MOVING : Infinity
    for (const [from, to] of pairs) {
      if (!from.isShown && !to.isShown) continue
      if (budget-- === 0) break
      context.strokeStyle = from.section.colour
      context.beginPath()
      context.moveTo(from.left, from.top)
      context.lineTo(to.left, to.top)
      context.stroke()
    }
  }

  function drawNodes(isWanted, alpha) {
    context.globalAlpha = alpha
    for (const section of sections) {
      context.fillStyle = section.colour
      for (const node of section.nodes) {
        if (!node.isShown || !isWanted(node)) continue
        const { left, top, size } = node
        if (isMoving && size < 2.5) {
          context.fillRect(left - size * 0.9, top - size * 0.9, size * 1.8, size * 1.8)
          continue
        }
        context.beginPath()
        context.arc(left, top, size, 0, 2 * Math.PI)
        context.fill()
      }
    }
  }

  /** Labels the candidates in order, skipping any that would overlap. */
  function drawLabels(candidates) {
    const font = '12px system-ui, sans-serif'
    Object.assign(context, { font, textAlign: 'center', lineJoin: 'round', lineWidth: 3.5 })
    Object.assign(context, { fillStyle: theme.text, strokeStyle: theme.page })
    const placed = []
    for (const node of candidates) {
      if (placed.length === MAX_LABELS) break
      if (!node?.isShown) continue
      const [x, y] = [node.left, node.top - node.size - 6]
      node.label ??= shorten(node.title)
      const half = node.label.length * 3.4 + 14
      if (placed.some((other) => Math.abs(other.y - y) < 34 && Math.abs(other.x - x) < other.half + half))
        continue
      placed.push({ x, y, half })
      context.strokeText(node.label, x, y)
      context.fillText(node.label, x, y)
    }
  }

  function shorten(title) {
    const letters = [...title.split(' — ')[0]]
    return letters.length > 28 ? `${letters.slice(0, 27).join('').trimEnd()}…` : letters.join('')
  }

  function nodeAt({ offsetX, offsetY }) {
    let [nearest, minGap] = [null, 6]
    for (const node of nodes) {
      const gap = Math.hypot(node.left - offsetX, node.top - offsetY) - node.size
      if (gap < minGap) [nearest, minGap] = [node, gap]
    }
    return nearest
  }

  /** The centre of the area that the side panels leave free. */
  const centre = () => [width / 2 + (width > 720 ? (state.selected ? -38 : 140) : 0), height / 2]

  function viewOf(shown) {
    const span = (axis) =>
      shown.reduce(
        ([low, high], node) => [Math.min(low, node[axis]), Math.max(high, node[axis])],
        [Infinity, -Infinity],
      )
    const [[left, right], [top, bottom]] = [span('x'), span('y')]
    const freeWidth = width - (width > 720 ? (state.selected ? 700 : 380) : 40)
    const scale = Math.min(
      Math.max(freeWidth, 200) / (right - left + 1),
      Math.max(height - 90, 100) / (bottom - top + 1),
      3,
    )
    return d3.zoomIdentity
      .translate(...centre())
      .scale(scale)
      .translate(-(left + right) / 2, -(top + bottom) / 2)
  }

  function resize() {
    width = canvas.clientWidth
    height = canvas.clientHeight
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio })
    const style = getComputedStyle(canvas)
    theme = Object.fromEntries(['page', 'text'].map((name) => [name, style.getPropertyValue(`--${name}`)]))
    redraw()
  }

  function hover(node) {
    if (node === state.hovered) return
    state.hovered = node
    canvas.classList.toggle('pointing', Boolean(node))
    move()
  }

  canvas.addEventListener('click', (event) => onPick(nodeAt(event)))
  canvas.addEventListener('pointermove', (event) => hover(event.buttons ? null : nodeAt(event)))
  canvas.addEventListener('pointerleave', () => hover(null))
  addEventListener('resize', resize)
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', resize)
  resize()

  return {
    /** Moves the nodes. The view refits to them until the user pans or zooms. */
    setPositions(positions) {
      for (const node of nodes) [node.x, node.y] = positions.subarray(node.index * 2)
      if (state.hasUserMoved) move()
      else surface.call(zoom.transform, viewOf(nodes))
    },
    /** Dims all but `highlighted`, if there is any. */
    show(selected, highlighted) {
      Object.assign(state, { selected, highlighted: highlighted && new Set(highlighted) })
      move()
    },
    fit(shown) {
      state.hasUserMoved = shown !== nodes
      animated().call(zoom.transform, viewOf(shown))
    },
    zoomBy(factor) {
      state.hasUserMoved = true
      animated().call(zoom.scaleBy, factor, centre())
    },
  }
}
