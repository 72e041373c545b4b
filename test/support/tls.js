import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { isIP } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/**
 * Makes a throw-away self-signed certificate for these names and addresses, removed when the process exits.
 * Give `key` and `cert` to a server; a child process trusts it with NODE_EXTRA_CA_CERTS set to `certFile`.
 */
export function makeCertificate(hosts = ['localhost', '127.0.0.1']) {
  const folder = mkdtempSync(join(tmpdir(), 'crawlpipe-tls-'))
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }))
  const keyFile = join(folder, 'key.pem')
  const certFile = join(folder, 'cert.pem')
  const names = hosts.map((host) => `${isIP(host) ? 'IP' : 'DNS'}:${host}`).join(',')
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2'.split(' ')
  const identity = ['-subj', `/CN=${hosts[0]}`, '-addext', `subjectAltName=${names}`]
  execFileSync('openssl', [...request, ...identity, '-keyout', keyFile, '-out', certFile], { stdio: 'pipe' })
  return { key: readFileSync(keyFile), cert: readFileSync(certFile), keyFile, certFile }
}
