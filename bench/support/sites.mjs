// Sites for the benchmarks, served by nginx on loopback. Each is `{url, root, close}`.
import { execFileSync, spawn } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { freePort } from '../../__test__/support/programs.mjs'
import { cache, fromDebian } from './install.mjs'

const rustDocs = () => `${String(execFileSync('rustc', ['--print', 'sysroot'])).trim()}/share/doc/rust/html`

/** Where each real documentation site is on disk. */
export const ROOTS = {
  python: () => fromDebian('python3.11-doc', 'python3.11/html'),
  postgresql: () => fromDebian('postgresql-doc-15', '/html'),
  rust: rustDocs,
  sqlite: () => path.dirname(fromDebian('sqlite3-doc', 'sqlite3/index.html')),
  java: () => path.dirname(fromDebian('openjdk-17-doc', 'api/index.html')),
}

/** `name` is a key of `ROOTS`. */
export const debianSite = (name) => serveFolder(ROOTS[name]())

/** A site of so many pages, about 5 KB each: `/index.html` is page 0, and page N is `/p/N.html`. */
export function generatedSite(pages) {
  const root = path.join(cache, `site-${pages}`)
  if (!fs.existsSync(path.join(root, 'index.html'))) {
    fs.mkdirSync(path.join(root, 'p'), { recursive: true })
    for (let n = pages - 1; n >= 0; n--) {
      fs.writeFileSync(path.join(root, n ? `p/${n}.html` : 'index.html'), generatedPage(n, pages))
    }
  }
  return serveFolder(root)
}

const WORDS = `queue worker lease retry timeout region shard replica journal schedule metric backup upgrade
  token header request batch cluster leader drain pause limit cache index the a of to and is in for with`.split(
  /\s+/,
)

/** Each page links to ten children, so that the site is a tree, and to a menu that all share. */
export function generatedPage(n, pages) {
  let seed = n + 1
  const word = () => {
    seed = (seed * 48271) % 2147483647
    return WORDS[seed % WORDS.length]
  }
  const words = (length) => Array.from({ length }, word).join(' ')
  const links = (first) => {
    const numbers = Array.from({ length: 10 }, (_, i) => first + i).filter((other) => other < pages)
    return `<ul>${numbers.map((other) => `<li><a href="/p/${other}.html">Page ${other}</a></li>`).join('')}</ul>`
  }
  const section = () =>
    `<h2>${words(3)}</h2><p>${words(70)}.</p><p>${words(50)}.</p><pre><code>${words(8)}</code></pre>`
  return `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Page ${n} | Manual</title></head>
<body><nav>${links(1)}</nav><main><h1>Page ${n}</h1>${Array.from({ length: 5 }, section).join('\n')}
${links(n * 10 + 1)}</main><footer>A generated site</footer></body></html>`
}

export async function serveFolder(root) {
  const port = await freePort()
  const config = path.join(cache, `nginx-${port}.conf`)
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${cache};`,
  )
  fs.writeFileSync(
    config,
    `daemon off; master_process off; pid ${config}.pid; events {}
    http { types { text/html html; } default_type application/octet-stream; ${temporary.join(' ')}
      access_log off; log_not_found off; sendfile on; keepalive_requests 1000000;
      server { listen 127.0.0.1:${port}; root ${root}; } }`,
  )
  const nginx = spawn(fromDebian('nginx', 'sbin/nginx'), ['-e', 'stderr', '-c', config], { stdio: 'inherit' })
  const close = () => {
    nginx.kill()
    fs.rmSync(config, { force: true })
  }
  nginx.unref()
  process.on('exit', close)
  while (!fs.existsSync(`${config}.pid`) && nginx.exitCode === null) await sleep(10)
  return { url: `http://127.0.0.1:${port}/`, root, close }
}
