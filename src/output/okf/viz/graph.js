// The bundle's data as a graph: nodes that know their links, backlinks and section.
globalThis.graph = (() => {
  const COLOURS = [
    '#4c86f0',
    '#f08c3a',
    '#2fb383',
    '#e2607a',
    '#9a72e8',
    '#27b0cf',
    '#d4b02c',
    '#d86cc4',
    '#86b63f',
    '#b9805a',
    '#6f7fd6',
  ]
  const OTHER_COLOUR = '#8793a6'
  /** More edges than these only clutter the map. A selected page still shows all of its own. */
  const [MAX_EDGES, MAX_EDGES_PER_NODE] = [3000, 60]
  /** A node keeps this many edges even past `MAX_EDGES`, so that the layout still places it. */
  const MIN_EDGES_PER_NODE = 3

  const { site, type, nodes } = JSON.parse(document.getElementById('data').textContent)
  for (const [index, node] of nodes.entries()) {
    const text = [node.title, node.path, node.description, ...node.tags].join('\n').toLowerCase()
    Object.assign(node, { index, text, backlinks: [], x: 0, y: 0, links: node.links.map((to) => nodes[to]) })
  }
  for (const node of nodes) for (const target of node.links) target.backlinks.push(node)
  for (const node of nodes) {
    node.degree = node.links.length + node.backlinks.length
    node.radius = Math.min(3.5 + 0.6 * Math.sqrt(node.backlinks.length), 14)
  }

  /** A section is a folder at the first level where the site branches. */
  function findSections() {
    const routes = nodes.map(({ path }) => path.replace(/\.md$/, '').split('/'))
    let inside = routes
    let depth = 0
    for (; ; depth++) {
      const folder = inside[inside.length >> 1][depth]
      const beneath = inside.filter((route) => route[depth] === folder && route.length > depth + 1)
      const branches = beneath.some((route) => route.length > depth + 2)
      if (!branches || beneath.length < 0.9 * nodes.length) break
      inside = beneath
    }
    const folderOf = (route) => route.slice(0, Math.min(depth + 1, route.length - 1)).join('/')
    const folders = new Set(routes.map(folderOf))
    const byName = new Map()
    for (const [index, route] of routes.entries()) {
      // blog.md belongs with blog/.
      const name = (folders.has(route.join('/')) ? route.join('/') : folderOf(route)) || '/'
      if (!byName.has(name)) byName.set(name, { name, nodes: [] })
      byName.get(name).nodes.push(nodes[index])
    }
    const sections = [...byName.values()].sort((a, b) => b.nodes.length - a.nodes.length)
    for (const [index, section] of sections.entries()) {
      Object.assign(section, { index, colour: COLOURS[index] ?? OTHER_COLOUR })
      for (const node of section.nodes) node.section = section
    }
    return sections
  }

  /** Each linked pair once. Over the limit, edges between low-degree pages are kept first: they say most. */
  function findEdges() {
    const edges = nodes.flatMap((node) => {
      const mutual = new Set(node.backlinks)
      return node.links.filter((to) => to.index > node.index || !mutual.has(to)).map((to) => [node, to])
    })
    const weight = ([from, to]) => from.degree * to.degree
    if (edges.length <= MAX_EDGES) return edges
    const taken = nodes.map(() => 0)
    const isWanted = ([from, to], rank) => {
      const counts = [taken[from.index], taken[to.index]]
      const hasRoom = rank < MAX_EDGES || Math.min(...counts) < MIN_EDGES_PER_NODE
      if (!hasRoom || Math.max(...counts) >= MAX_EDGES_PER_NODE) return false
      for (const { index } of [from, to]) taken[index]++
      return true
    }
    return edges.sort((a, b) => weight(a) - weight(b)).filter(isWanted)
  }

  const byRank = [...nodes].sort((a, b) => b.backlinks.length - a.backlinks.length)

  /** The pages that hold every word, with those that have them in the title first. */
  function search(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean)
    const found = byRank.filter(({ text }) => words.every((word) => text.includes(word)))
    const score = ({ title }) => {
      const lower = title.toLowerCase()
      return words.filter((word) => lower.includes(word)).length + Number(lower.startsWith(words[0]))
    }
    return found.sort((a, b) => score(b) - score(a))
  }

  return { site, type, nodes, byRank, sections: findSections(), edges: findEdges(), search }
})()
