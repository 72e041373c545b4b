import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir, userInfo } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { makeCertificates } from './certificates.js'
import { findProgram } from './programs.js'

/**
 * Serves a folder on a free loopback port. With `tls`, over HTTPS with gzip, and `ca` is the certificate to trust.
 * `takeRequests()` returns the requests since its last call.
 */
export async function serve(root, { tls = false } = {}) {
  const program = findProgram('nginx', 'apt-get install nginx-light')
  const folder = mkdtempSync(join(tmpdir(), 'crawlpipe-nginx-'))
  const log = join(folder, 'access.log')
  let nginx
  const stop = async () => {
    if (nginx?.kill()) await once(nginx, 'exit')
    rmSync(folder, { recursive: true, force: true })
  }

  try {
    const certificates = tls ? makeCertificates(folder) : undefined
    const served = tls ? precompress(root, join(folder, 'site')) : root
    const port = await freePort()
    writeFileSync(join(folder, 'nginx.conf'), config({ folder, root: served, port, certificates }))
    nginx = spawn(program, ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], {
      stdio: ['ignore', 'ignore', 'inherit'],
    })
    // nginx writes this file once it is listening.
    while (!existsSync(join(folder, 'nginx.pid'))) {
      if (nginx.exitCode !== null || nginx.signalCode) throw new Error('nginx did not start')
      await sleep(20)
    }
    const origin = `${tls ? 'https://localhost' : 'http://127.0.0.1'}:${port}`
    return { origin, ca: certificates?.ca, takeRequests: () => takeRequests(log), stop }
  } catch (error) {
    await stop()
    throw error
  }
}

function config({ folder, root, port, certificates }) {
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`)
  const secure = certificates && [
    `ssl_certificate "${certificates.certificate}";`,
    `ssl_certificate_key "${certificates.key}";`,
    'ssl_protocols TLSv1.2 TLSv1.3;',
    'gzip_static on;',
  ]
  return `
    ${userInfo().uid === 0 ? 'user root;' : ''}
    daemon off;
    worker_processes 1;
    pid "${folder}/nginx.pid";
    error_log stderr crit;
    events { worker_connections 4096; }
    http {
      types { text/html html; text/css css; text/javascript js; text/plain txt; image/svg+xml svg; image/png png; }
      default_type application/octet-stream;
      log_format bench '$status\\t$bytes_sent\\t$body_bytes_sent\\t$sent_http_content_type\\t$request_method\\t$uri';
      access_log "${folder}/access.log" bench;
      sendfile on;
      keepalive_requests 1000000;
      ${temporary.join('\n')}
      server {
        listen 127.0.0.1:${port} ${secure ? 'ssl' : ''};
        root "${root}";
        ${secure?.join('\n') ?? ''}
      }
    }`
}

/** Copies a site with a .gz beside each page, so that the time to compress is not part of what is measured. */
function precompress(root, copy) {
  // Debian's manuals hold links to other packages' files, and some of those dangle.
  const files = execFileSync('find', ['-L', '.', '-type', 'f'], { cwd: root, encoding: 'utf8', maxBuffer: Infinity })
  for (const file of files.trimEnd().split('\n')) {
    const target = join(copy, file)
    mkdirSync(dirname(target), { recursive: true })
    symlinkSync(join(root, file), target)
    if (file.endsWith('.html') && !existsSync(join(root, `${file}.gz`))) {
      writeFileSync(`${target}.gz`, gzipSync(readFileSync(target)))
    }
  }
  return copy
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

async function takeRequests(log) {
  // A request is logged just after its response is sent.
  await sleep(100)
  const lines = readFileSync(log, 'utf8').split('\n').filter(Boolean)
  truncateSync(log)
  return lines.map((line) => {
    const [status, sent, bytes, type, method, path] = line.split('\t')
    return { status: Number(status), sent: Number(sent), bytes: Number(bytes), type, method, path }
  })
}
