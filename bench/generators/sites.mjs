// How each generator is installed, configured and run, and how it spells the parts of the page.
import { npmFolder, pythonPrograms } from '../support/install.mjs'
import { fence } from './page.mjs'

const indent = (text) => text.replace(/^(?=.)/gm, '    ')
const python = (program) =>
  pythonPrograms('python-generators', [
    'mkdocs-material==9.*',
    'sphinx',
    'myst-parser',
    'sphinx-design',
    'sphinxcontrib-mermaid',
    'hugo',
  ])(program)
const MATH_PLUGINS = ['remark-math@6', 'rehype-katex@7']
const IMPORT_MATH = "import math from 'remark-math'\nimport katex from 'rehype-katex'"

const common = {
  title: (text) => `---\ntitle: ${text}\n---`,
  admonition: (kind, body) => `:::${kind.toLowerCase()}\n${body}\n:::`,
  titled: (lang, title, code) => fence(`${lang} title="${title}"`, code),
  diff: (_, lines) => fence('diff', lines.join('\n')),
  mermaid: (source) => fence('mermaid', source),
  icon: (isTick) =>
    `<svg role="img" aria-label="${isTick ? '✓' : '✗'}" viewBox="0 0 8 8"><path d="M0 0h8v8z"></path></svg>`,
}
const jsxTabs = (tabs) =>
  `<Tabs>\n${tabs.map(([label, body]) => `<TabItem value="${label}" label="${label}">\n\n${body}\n\n</TabItem>`).join('\n')}\n</Tabs>`

/** `folder` is where the site is built, `command` builds it, and `output` is the page's HTML. */
export const sites = {
  Docusaurus: () => ({
    folder: npmFolder('docusaurus', [
      '@docusaurus/core@3',
      '@docusaurus/preset-classic@3',
      'react@19',
      'react-dom@19',
      ...MATH_PLUGINS,
    ]),
    syntax: {
      ...common,
      title: (text) =>
        `${common.title(text)}\n\nimport Tabs from '@theme/Tabs'\nimport TabItem from '@theme/TabItem'`,
      tabs: jsxTabs,
      numbered: (lang, code) => fence(`${lang} showLineNumbers`, code),
    },
    source: 'docs/leases.mdx',
    files: {
      'docusaurus.config.mjs': `${IMPORT_MATH}
        export default { title: 'Larkspur', url: 'https://docs.example.com', baseUrl: '/', onBrokenLinks: 'ignore',
          presets: [['classic', { blog: false, docs: { remarkPlugins: [math], rehypePlugins: [katex] } }]] }`,
    },
    command: ['npx', 'docusaurus', 'build'],
    output: 'build/docs/leases/index.html',
  }),

  VitePress: () => ({
    folder: npmFolder('vitepress', ['vitepress@1', 'markdown-it-mathjax3@4', 'markdown-it-footnote@4']),
    syntax: {
      ...common,
      title: (text) => `# ${text}`,
      tabs: (tabs) =>
        `::: code-group\n\n${tabs.map(([label, body]) => body.replace('\n', ` [${label}]\n`)).join('\n\n')}\n\n:::`,
      titled: (lang, title, code) => `::: code-group\n\n${fence(`${lang} [${title}]`, code)}\n\n:::`,
      numbered: (lang, code) => fence(`${lang}:line-numbers`, code),
      diff: (lang, lines) =>
        fence(
          lang,
          lines
            .map(([sign, ...rest]) => rest.join('') + (sign === ' ' ? '' : ` // [!code ${sign}${sign}]`))
            .join('\n'),
        ),
    },
    source: 'docs/leases.md',
    files: {
      'docs/.vitepress/config.mjs': `import footnote from 'markdown-it-footnote'
        export default { title: 'Larkspur', markdown: { math: true, config: (md) => md.use(footnote) } }`,
    },
    command: ['npx', 'vitepress', 'build', 'docs'],
    output: 'docs/.vitepress/dist/leases.html',
  }),

  Starlight: () => ({
    folder: npmFolder('starlight', ['astro@5', '@astrojs/starlight@0.37', ...MATH_PLUGINS]),
    syntax: {
      ...common,
      title: (text) =>
        `${common.title(text)}\n\nimport { Tabs, TabItem } from '@astrojs/starlight/components'`,
      tabs: jsxTabs,
      admonition: (kind, body) => `:::${kind === 'Tip' ? 'tip' : `caution[${kind}]`}\n${body}\n:::`,
      numbered: (lang, code) => fence(`${lang} {2}`, code),
      diff: (lang, lines) => fence(`diff lang="${lang}"`, lines.join('\n')),
    },
    source: 'src/content/docs/leases.mdx',
    files: {
      'astro.config.mjs': `${IMPORT_MATH}
        import starlight from '@astrojs/starlight'
        export default { markdown: { remarkPlugins: [math], rehypePlugins: [katex] },
          integrations: [starlight({ title: 'Larkspur', pagefind: false })] }`,
      'src/content.config.mjs': `import { docsLoader } from '@astrojs/starlight/loaders'
        import { docsSchema } from '@astrojs/starlight/schema'
        import { defineCollection } from 'astro:content'
        export const collections = { docs: defineCollection({ loader: docsLoader(), schema: docsSchema() }) }`,
    },
    command: ['npx', 'astro', 'build'],
    output: 'dist/leases/index.html',
  }),

  'MkDocs Material': () => ({
    syntax: {
      ...common,
      tabs: (tabs) => tabs.map(([label, body]) => `=== "${label}"\n\n${indent(body)}`).join('\n\n'),
      admonition: (kind, body) => `!!! ${kind.toLowerCase()}\n\n${indent(body)}`,
      numbered: (lang, code) => fence(`${lang} linenums="1"`, code),
    },
    source: 'docs/index.md',
    files: {
      'mkdocs.yml': `site_name: Larkspur
theme: { name: material, features: [content.code.copy] }
markdown_extensions:
  - admonition
  - footnotes
  - toc: { permalink: true }
  - pymdownx.arithmatex: { generic: true }
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.tabbed: { alternate_style: true }
  - pymdownx.superfences:
      custom_fences:
        - { name: mermaid, class: mermaid, format: !!python/name:pymdownx.superfences.fence_code_format '' }`,
    },
    command: [python('mkdocs'), 'build'],
    output: 'site/index.html',
  }),

  Sphinx: () => ({
    syntax: {
      ...common,
      title: (text) => `# ${text}`,
      tabs: (tabs) =>
        `::::{tab-set}\n${tabs.map(([label, body]) => `:::{tab-item} ${label}\n${body}\n:::`).join('\n')}\n::::`,
      admonition: (kind, body) => `:::{${kind.toLowerCase()}}\n${body}\n:::`,
      titled: (lang, title, code) => fence(`{code-block} ${lang}`, `:caption: ${title}\n\n${code}`),
      numbered: (lang, code) => fence(`{code-block} ${lang}`, `:linenos:\n\n${code}`),
      mermaid: (source) => fence('{mermaid}', source),
    },
    source: 'docs/index.md',
    files: {
      'docs/conf.py': `project = 'Larkspur'
extensions = ['myst_parser', 'sphinx_design', 'sphinxcontrib.mermaid']
myst_enable_extensions = ['colon_fence', 'dollarmath']`,
    },
    command: [python('sphinx-build'), 'docs', 'site'],
    output: 'site/index.html',
  }),

  // Hugo has no theme of its own, so this one is as small as its documentation suggests.
  Hugo: () => ({
    syntax: {
      ...common,
      tabs: (tabs) =>
        tabs
          .map(([label, body]) => `{{< details summary="${label}" >}}\n${body}\n{{< /details >}}`)
          .join('\n\n'),
      admonition: (kind, body) => `> [!${kind.toUpperCase()}]\n> ${body}`,
      titled: (lang, title, code) => `${title}\n\n${fence(lang, code)}`,
      numbered: (lang, code) => fence(`${lang} {linenos=table}`, code),
    },
    source: 'content/leases.md',
    files: {
      'hugo.toml': `title = 'Larkspur'
[markup.goldmark]
renderer.unsafe = true
extensions.passthrough = { enable = true, delimiters = { block = [['$$', '$$']], inline = [['$', '$']] } }`,
      'layouts/single.html': `<!DOCTYPE html><meta charset="utf-8"><title>{{ .Title }} | {{ site.Title }}</title>
        <div class="top"><a href="/">{{ site.Title }}</a> <a href="/tags/">Tags</a></div>
        <div class="post"><h1>{{ .Title }}</h1><div class="content">{{ .Content }}</div></div>
        <div class="share"><a href="https://social.example/">Share this page</a></div>`,
      'layouts/_markup/render-blockquote.html':
        '<blockquote class="alert alert-{{ .AlertType }}">{{ .Text }}</blockquote>',
      'layouts/_markup/render-codeblock-mermaid.html':
        '<pre class="mermaid">{{ .Inner | htmlEscape | safeHTML }}</pre>',
      'layouts/_markup/render-passthrough.html':
        '{{ transform.ToMath .Inner (dict "displayMode" (eq .Type "block")) }}',
    },
    command: [python('hugo')],
    output: 'public/leases/index.html',
  }),
}
