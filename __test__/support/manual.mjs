// A small documentation site, for the tests that read and search.
import { page, serve } from './site.mjs'

const section = (id, heading, html) => `<section id="${id}"><h2>${heading}</h2>${html}</section>`

export const steps = Array.from(
  { length: 120 },
  (_, n) => `Step ${n} moves the shard to region ${n * 7}, and then waits until every replica has caught up.`,
)

const PAGES = {
  '/files': [
    'Files',
    section('reading', 'Reading a file', '<p>Call <code>fs::read_to_string</code> to load all of it.</p>') +
      section(
        'paths',
        'Paths',
        `<dl><dt id="os.path.split"><code>os.path.split(path)</code></dt><dd>Takes the last name off a path.</dd>
        <dt id="os.path.join"><code>os.path.join(a, b)</code></dt><dd>Puts two names together.</dd></dl>`,
      ),
  ],
  '/strings': [
    'Strings',
    '<p>Read how to turn a number to string form, join a path of words on any OS, and verify that no word is lost.</p>',
  ],
  '/commits': [
    'Commits',
    section('hooks', 'Hooks', '<p>Pass <code>--no-verify</code> to skip them.</p>') +
      section('retry', 'Retries', '<p>A failed request is retried three times, with a growing delay.</p>'),
  ],
  '/zh': ['安装指南', section('proxy', '网络', '<p>如果需要使用代理服务器，请先设置环境变量。</p>')],
  '/ja': ['メモリ管理', section('own', '規則', '<p>所有権はメモリを安全に解放するための仕組みです。</p>')],
  '/long': [
    'Migration',
    section('plan', 'The plan', steps.map((step) => `<p>${step}</p>`).join('')) +
      section('undo', 'Rolling back', '<p>Restore the snapshot.</p><h3>Caveats</h3><p>Writes are lost.</p>'),
  ],
}

export function serveManual(t) {
  const routes = Object.entries(PAGES).map(([path, [title, html]]) => [path, page(title, ['/'], html)])
  const welcome = '<p>This is the manual of Acme, a small tool that moves shards about.</p>'
  return serve(t, { '/': page('Acme', Object.keys(PAGES), welcome), ...Object.fromEntries(routes) })
}

export function manifestOf({ url }) {
  const source = { source_id: 'docs', seed_url: url, allowed_prefixes: [url], extractor: 'html_main' }
  return { manifest_id: 'acme', revision: 1, sources: [{ ...source, priority_tier: 0, follow: true }] }
}
