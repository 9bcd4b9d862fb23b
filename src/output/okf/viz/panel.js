// The lists and the card of details. A page's text only ever becomes a text node.
globalThis.createPanel = (graph, actions) => {
  function element(name, properties, ...children) {
    const made = Object.assign(document.createElement(name), properties)
    made.append(...children)
    return made
  }

  function row(colour, name, onclick, note = '') {
    const dot = element('span', { className: 'dot' })
    dot.style.background = colour
    const parts = [
      dot,
      element('span', { className: 'name' }, name),
      element('span', { className: 'quiet' }, note),
    ]
    return element('li', {}, element('button', { type: 'button', title: name, onclick }, ...parts))
  }

  const pageRow = (node) => row(node.section.colour, node.title, () => actions.visit(node))

  const sectionRow = (section) =>
    row(
      section.colour,
      section.name,
      () => actions.toggle(section),
      section.nodes.length.toLocaleString('en'),
    )

  function pageList(id, heading, nodes) {
    const list = element('ul', { id, className: 'list' })
    for (const node of nodes) list.append(pageRow(node))
    return [element('h3', {}, `${heading} (${nodes.length})`), list]
  }

  function details(node) {
    const link = (href, text) =>
      element('p', {}, element('a', { href, target: '_blank', rel: 'noreferrer' }, text))
    const tag = (name) => element('button', { type: 'button', onclick: () => actions.search(name) }, name)
    return [
      element(
        'button',
        { type: 'button', className: 'close', ariaLabel: 'Close', onclick: actions.close },
        '×',
      ),
      element('p', { className: 'quiet' }, graph.type),
      element('h2', {}, node.title),
      element('p', {}, node.description),
      element('div', { className: 'tags' }, ...node.tags.map(tag)),
      element('h3', {}, 'Source'),
      /^https?:/.test(node.url) ? link(node.url, node.url) : element('p', {}, node.url),
      element('h3', {}, 'Concept'),
      link(node.path.split('/').map(encodeURIComponent).join('/'), node.path),
      ...pageList('links', 'Links', node.links),
      ...pageList('backlinks', 'Backlinks', node.backlinks),
    ]
  }

  return { pageRow, sectionRow, details }
}
