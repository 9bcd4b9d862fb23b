// The exact Markdown for each kind of element.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { extractHtml } from 'cyte'

const fence = (lang, code) => `\`\`\`${lang}\n${code}\n\`\`\``

const KINDS = {
  'task list': [
    '<ul><li><input type=checkbox checked> Done<li><input type=checkbox> To do</ul>',
    '- [x] Done\n- [ ] To do',
  ],
  'lists in a row': ['<ol><li>a</ol><ol><li>b</ol>', '1. a\n\n1) b'],
  'definition list': ['<dl><dt>Term<dd>Meaning</dl>', '**Term**\n\nMeaning'],
  footnote: [
    '<p>Fact<sup id=r><a href="#n">1</a></sup></p><ol><li id=n>The source. <a href="#r">↩</a></ol>',
    'Fact[^1]\n\n[^1]: The source.',
  ],
  admonition: [
    '<div class="admonition note"><p class=admonition-title>Note<p>Mind it.</div>',
    '> **Note**\n>\n> Mind it.',
  ],
  'tabs by role': [
    '<div role=tablist><button role=tab>A</button><button role=tab>B</button></div><div role=tabpanel>one</div><div role=tabpanel hidden>two</div>',
    '**A**\n\none\n\n**B**\n\ntwo',
  ],
  'tabs by radio buttons': [
    '<div><div class=tabs><input type=radio><label>A</label><input type=radio><label>B</label></div><div><p>one<p>two</div></div>',
    '**A**\n\none\n\n**B**\n\ntwo',
  ],
  signature: [
    '<dl><dt class="sig py"><em>class</em> <b>A</b>(<em>*args</em>)<dd>Makes one.</dl>',
    '`class A(*args)`\n\nMakes one.',
  ],
  'lines ended by br': [
    '<pre class="language-js"><span class=token-line>a<br></span><span class=token-line><br></span><span class=token-line>  b<br></span></pre>',
    fence('js', 'a\n\n  b'),
  ],
  'lines with no newlines': [
    '<pre><code><span class=line>a</span><span class=line></span><span class=line>b</span></code></pre>',
    fence('', 'a\n\nb'),
  ],
  'code with no pre': [
    '<div class=fragment><div class=line><span class=lineno> 1</span>int a;</div>\n<div class=line><span class=lineno> 2</span>&nbsp; b();</div></div>',
    fence('', 'int a;\n  b();'),
  ],
  'unnamed gutter': [
    '<table><tr><td><pre>1\n2</pre><td><pre class="brush: ruby;">a\nb</pre></table>',
    fence('ruby', 'a\nb'),
  ],
  'a protected address in code': [
    '<pre>npm i <a href="/cdn-cgi/l" data-cfemail="01604130">[email protected]</a></pre>',
    fence('', 'npm i a@1'),
  ],
  MathML: [
    '<p><math><mfrac><msup><mi>x</mi><mn>2</mn></msup><mi>y</mi></mfrac></math>',
    '$\\frac{x^{2}}{y}$',
  ],
  'merged cells': [
    '<table><tr><th colspan=2>A<th>B<tr><td rowspan=2>1<td>2<td>3<tr><td>4<td>5</table>',
    '| A | | B |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n| 1 | 4 | 5 |',
  ],
  'a link around a card': [
    '<a href=/p><h2>Name</h2><p>Words</p></a>',
    '## [Name](https://a.example/p)\n\nWords',
  ],
  'a table by roles': [
    '<div role=table><div role=row><div>A</div><div>B</div></div><div role=row><div>1</div><div>2</div></div></div>',
    '| A | B |\n| --- | --- |\n| 1 | 2 |',
  ],
  'TeX in text, but not prices': [
    '<p>So \\(a_i\\) and $\\alpha_i$ cost $5 or $6_0.',
    'So $a_i$ and $\\alpha_i$ cost $5 or $6_0.',
  ],
  'a footnote of one word': [
    '<p>Fact<sup><a href="#n">1</a></sup><p id=n>Ibid.',
    'Fact[^1]\n\n[^1]: Ibid. <!-- -->',
  ],
  'line numbers that cannot be selected': [
    '<pre><span style="user-select: none">1</span>go()</pre>',
    fence('', 'go()'),
  ],
  'a title that is hidden only from screen readers': [
    '<aside class=note><p class=admonition-title aria-hidden=true>Note<p>Hi</aside>',
    '> **Note**\n>\n> Hi',
  ],
  'a summary that unfolds': [
    '<button class=op-summary>GET /pets</button><button>Try it</button>',
    'GET /pets',
  ],
  'an admonition whose kind is only a class': [
    '<div class="callout callout-warning"><p class=callout-title>Mind the gap<p>Hi</div>',
    '> **Warning**\n>\n> **Mind the gap**\n>\n> Hi',
  ],
  'ticks and crosses': [
    `<table><tr><th>A<th>B<th>C<th>D<tr><td><i class="fa fa-check"></i><td><svg class="lucide lucide-x"></svg>
      <td><svg><title>Soon</title></svg><td><span aria-hidden=true>✔</span></table>`,
    '| A | B | C | D |\n| --- | --- | --- | --- |\n| ✓ | ✗ | Soon | ✔ |',
  ],
  'diff marks that are only colours': [
    '<pre><div class=ec-line>a</div><div class="ec-line del">b</div><div class="ec-line ins">c</div></pre>',
    fence('diff', ' a\n-b\n+c'),
  ],
  'diff marks that are there already': [
    '<pre class=language-patch><span class="line removed">-b</span>\n<span class="line added">+c</span></pre>',
    fence('patch', '-b\n+c'),
  ],
  'a header within code': [
    '<pre><div>python <button>Copy</button></div><div><code class=language-python>go()</code></div></pre>',
    fence('python', 'go()'),
  ],
  'a file name within code': ['<pre><div>a.py</div><code>go()</code></pre>', `a.py\n\n${fence('', 'go()')}`],
  'numbers that are code': [
    '<pre><span class=line><span>1</span><span> a</span></span>\n<span class=line><span>2</span><span> b</span></span></pre>',
    fence('', '1 a\n2 b'),
  ],
  'a diagram in a div': [
    '<div class=mermaid>\n  graph LR\n  a --> b\n</div>',
    fence('mermaid', '  graph LR\n  a --> b'),
  ],
  'Roman and lettered clauses': [
    '<ol type=I start=4><li>x<ol style="list-style-type: lower-alpha"><li>y</ol></ol>',
    '- IV. x\n  - a. y',
  ],
  'a note within its sentence': [
    '<p>Fact<span class=sidenote>The source.</span> here.',
    'Fact[^side-1] here.\n\n[^side-1]: The source.',
  ],
  'a note that opens with its anchor': [
    '<p>Fact<sup><a href="#n">1</a></sup><p><a name=n>[1]</a> The source.',
    'Fact[^1]\n\n[^1]: The source.',
  ],
  'a price struck out by a class': ['<p><span class=line-through>$9</span> $5', '~~$9~~ $5'],
  "Word's numbered lists": [
    ['1.', '2.']
      .map((n) => `<p style="mso-list:l0 level1"><span style="mso-list:Ignore">${n}</span>Step`)
      .join(''),
    '1. Step\n2. Step',
  ],
  'an answer under its question': [
    '<div><h3>Is it free?</h3><div class=hidden>Yes, for as long as you have fewer than ten workers.</div></div>',
    '### Is it free?\n\nYes, for as long as you have fewer than ten workers.',
  ],
  srcset: ['<img alt=x src=s.png srcset="a,1.png 1x, b,2.png 2x">', '![x](https://a.example/b,2.png)'],
  picture: ['<picture><source srcset=a.webp><img alt=x></picture>', '![x](https://a.example/a.webp)'],
  video: ['<iframe title=Demo src="https://player.example/1"></iframe>', '[Demo](https://player.example/1)'],
  'a script as a link': [
    '<a href=" JaVa\nScript:alert(1)">Run</a> <a href="data:text/html,x">it</a>',
    'Run it',
  ],
  'text that needs no escape': [
    '<p>a_b, 2 * 3, x[0], AT&amp;T and a &lt; b',
    'a_b, 2 * 3, x[0], AT&T and a < b',
  ],
  'control characters': [
    '<p>a\x1b[0m\x07\u009b<code>b\x1b</code><pre>c\x1b\td</pre>',
    `a[0m\`b\`\n\n${fence('', 'c\td')}`,
  ],
}

for (const [kind, [html, markdown]] of Object.entries(KINDS)) {
  test(kind, () => {
    const page = extractHtml(`<main><h1>Title</h1>${html}</main>`, { url: 'https://a.example/', full: true })
    assert.equal(page.markdown, `# Title\n\n${markdown}\n`)
  })
}
