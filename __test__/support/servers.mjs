// Real nginx and tinyproxy on loopback, and certificates from an authority made for the test.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { scratch } from './files.mjs'
import { findProgram, freePort, startServer } from './programs.mjs'

export const programs = Object.fromEntries(
  ['openssl', 'nginx', 'tinyproxy'].map((name) => [name, findProgram(name)]),
)

/** `file` is the authority's certificate. `issue` gives the path of a server's, less `.pem` and `.key`. */
export function authority(t) {
  const folder = scratch(t)
  const openssl = (line) => execFileSync(programs.openssl, line.split(' '), { cwd: folder, stdio: 'pipe' })
  const request = (name) =>
    `req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key`
  openssl(`${request('authority')} -x509 -days 2 -out authority.pem`)
  return {
    file: path.join(folder, 'authority.pem'),
    issue(name, { hosts = 'IP:127.0.0.1,DNS:localhost', days = 1, isSelfSigned = false } = {}) {
      fs.writeFileSync(
        path.join(folder, 'extensions'),
        `subjectAltName=${hosts}\nextendedKeyUsage=serverAuth`,
      )
      if (isSelfSigned) openssl(`${request(name)} -x509 -addext subjectAltName=${hosts} -out ${name}.pem`)
      else {
        openssl(`${request(name)} -out request`)
        const signing = '-CA authority.pem -CAkey authority.key -CAcreateserial -extfile extensions'
        openssl(`x509 -req -in request ${signing} -days ${days} -out ${name}.pem`)
      }
      return path.join(folder, name)
    },
  }
}

/**
 * nginx with TLS in front of a site from `serve`, which learns each request's protocol and
 * connection from `x-protocol` and `x-connection`. Plain http on the same port reaches the site too.
 */
export async function nginx(t, site, certificate, { http2 = true, settings = '' } = {}) {
  const [folder, port] = [scratch(t), await freePort()]
  const kinds = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
  const pass = `proxy_pass ${site.url}; proxy_set_header X-Protocol "$scheme $server_protocol";
    proxy_set_header X-Connection $connection;`
  const config = `daemon off; master_process off; pid ${folder}/pid; events {}
    http { access_log off; ${kinds.map((kind) => `${kind}_temp_path ${folder};`).join(' ')}
      server { listen 127.0.0.1:${port} ssl ${http2 ? 'http2' : ''}; ${settings}
        ssl_certificate ${certificate}.pem; ssl_certificate_key ${certificate}.key;
        error_page 497 = @plain; location @plain { ${pass} } location / { ${pass} } } }`
  fs.writeFileSync(`${folder}/nginx.conf`, config)
  const args = ['-e', 'stderr', '-c', `${folder}/nginx.conf`]
  await startServer(t, programs.nginx, args, () => fs.existsSync(`${folder}/pid`))
  return { url: `https://127.0.0.1:${port}`, port }
}

/** `requests()` gives the request lines that it has logged. */
export async function tinyproxy(t, settings = '') {
  const [folder, port] = [scratch(t), await freePort()]
  const config = `Port ${port}\nListen 127.0.0.1\nLogLevel Info\nLogFile "${folder}/log"\n${settings}\n`
  fs.writeFileSync(`${folder}/config`, config)
  const log = () => (fs.existsSync(`${folder}/log`) ? fs.readFileSync(`${folder}/log`, 'utf8') : '')
  await startServer(t, programs.tinyproxy, ['-d', '-c', `${folder}/config`], () =>
    /Accepting conn/.test(log()),
  )
  return {
    url: `http://127.0.0.1:${port}`,
    host: `127.0.0.1:${port}`,
    requests: () => [...log().matchAll(/Request \(.*?\): (\S+ \S+)/g)].map(([, line]) => line),
  }
}
