// Pages made to be slow. Each takes a count, and ends with the word "survivor".
const each = (count, piece) => Array.from({ length: count }, (_, index) => piece(index)).join('')
const nested = (open) => (count) => `${open.repeat(count)}text`

const bodies = {
  'nested divs': nested('<div>a'),
  'nested quotes and lists': nested('<blockquote><ul><li>a'),
  'nested tables': nested('<table><tr><th>a<th>b<tr><td>c<td>'),
  'nested emphasis': nested('<b><i><sup><q>a'),
  'nested code': nested('<pre><div class=line><code>a'),
  'nested maths': nested('<math><mfrac><msqrt>'),
  'nested headings': nested('<h1><span role=heading><div class=note>a'),
  'nested shadow trees': nested('<div><template shadowrootmode=open><slot></slot>a'),
  'misnested formatting': (count) => each(count, (n) => `<p><b id=${n}><i class=c${n}>a</p>`),
  'misnested links': (count) => '<a href=/a><b><p>a</a>'.repeat(count),
  'huge spans': (count) =>
    `<table><tr><th>a<th>b${'<tr><td colspan=99999 rowspan=99999>a<td>b'.repeat(count)}</table>`,
  attributes: (count) => `<p ${each(count, (n) => `attribute${n}=1 `)}>a`,
  'element names': (count) => each(count, (n) => `<custom-name-${n}>a</custom-name-${n}>`),
  backticks: (count) =>
    `<p>${'`'.repeat(count * 10)}<code>${'`'.repeat(count * 10)}</code><pre>${'`'.repeat(count * 10)}</pre>`,
  links: (count) => each(count * 2, (n) => `<a href="../p/${n}">link</a> `),
  'touching emphasis': (count) => '<b>"a"</b>x<i>b</i><code>c</code>'.repeat(count),
  footnotes: (count) =>
    each(count, (n) => `<sup><a href=#n${n}>1</a></sup>`) + each(count, (n) => `<p id=n${n}>A note`),
  tabs: (count) => '<div role=tablist><a role=tab>a</a></div><p>b</p>'.repeat(count),
  sidenotes: nested('<span class=sidenote>a'),
  'Word lists': (count) => each(count, (n) => `<p style="mso-list:l0 level${n % 200}">a`),
  'copies of a section': (count) => `<div class="md:hidden"><p>${'word '.repeat(30)}</div>`.repeat(count),
  'menus in a layout table': (count) =>
    `<table>${'<tr><td><a href=/a>a</a><td><a href=/b>b</a>'.repeat(count)}</table>`,
  'numbered diff lines': (count) =>
    `<pre>${each(count, (n) => `<div class="line add"><span>${n}</span>a</div>`)}</pre>`,
  'a long class': (count) =>
    `<div class="${'a '.repeat(count)}">${'<span>a</span><pre>b</pre>'.repeat(count)}</div>`,
}

export const hardInputs = Object.entries(bodies).map(([name, body]) => [
  name,
  (count) => `${body(count)}<p>survivor`,
])
