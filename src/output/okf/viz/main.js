// Ties the map, the search and the details together, and starts the layout.
const MAX_RESULTS = 50
const MAX_SECTIONS = 40
const byId = (id) => document.getElementById(id)
const count = (amount, noun) => `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`
let [selected, section, found] = [null, null, null]

const map = createMap(byId('map'), graph, select)
const panel = createPanel(graph, {
  visit,
  search,
  close: () => select(null),
  toggle(chosen) {
    section = chosen === section ? null : chosen
    select(null)
    map.fit(section?.nodes ?? graph.nodes)
  },
})
const neighbourhood = (node) => [node, ...node.links, ...node.backlinks]

function select(node) {
  selected = node
  byId('details').hidden = !node
  byId('details').replaceChildren(...(node ? panel.details(node) : []))
  for (const [index, button] of byId('sections').querySelectorAll('button').entries()) {
    button.ariaPressed = String(graph.sections[index] === section)
  }
  map.show(node, node ? neighbourhood(node) : (found ?? section?.nodes))
}

function visit(node) {
  select(node)
  map.fit(neighbourhood(node))
}

function search(query) {
  byId('search').value = query
  found = query.trim() ? graph.search(query) : null
  byId('found').textContent = found ? `${count(found.length, 'page')} found` : ''
  byId('results').replaceChildren(...(found ?? []).slice(0, MAX_RESULTS).map(panel.pageRow))
  byId('sections').hidden = Boolean(found)
  select(null)
}

function layOut() {
  const source = [byId('libraries').textContent, byId('layout').textContent].join('\n;')
  const worker = new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })))
  worker.onmessage = ({ data: { positions, isFinal } }) => {
    map.setPositions(positions)
    byId('map').ariaBusy = String(!isFinal)
    if (isFinal) worker.terminate()
  }
  worker.postMessage({
    nodes: graph.nodes.map(({ section, degree, radius }) => ({ section: section.index, degree, radius })),
    links: graph.edges.map(([from, to]) => ({ source: from.index, target: to.index })),
    sizes: graph.sections.map(({ nodes }) => nodes.length),
  })
}

const siteName = graph.site.replace(/^https?:\/\/|\/$/g, '')
const links = graph.nodes.reduce((sum, node) => sum + node.links.length, 0)
document.title = `Map of ${siteName}`
byId('site').textContent = siteName
byId('totals').textContent = `${count(graph.nodes.length, 'page')}, ${count(links, 'link')}`
byId('sections').append(...graph.sections.slice(0, MAX_SECTIONS).map(panel.sectionRow))
byId('search').oninput = ({ target }) => search(target.value)
byId('search').onkeydown = ({ key }) => {
  if (key === 'Enter' && found?.length) visit(found[0])
}
byId('zoom-in').onclick = () => map.zoomBy(1.6)
byId('zoom-out').onclick = () => map.zoomBy(1 / 1.6)
byId('fit').onclick = () => map.fit(graph.nodes)
addEventListener('keydown', (event) => {
  if (event.key === 'Escape' && selected) select(null)
  if (event.key !== '/' || event.target === byId('search')) return
  event.preventDefault()
  byId('search').focus()
})
layOut()
