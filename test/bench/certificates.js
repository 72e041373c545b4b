import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { findProgram } from './programs.js'

/** Makes a throw-away authority, and a certificate from it for localhost. Returns their paths. */
export function makeCertificates(folder) {
  const openssl = findProgram('openssl', 'apt-get install openssl')
  const create = (name, options) => {
    const command = `req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${name}`
    const args = `${command} -keyout ${name}.key -out ${name}.pem ${options}`.split(' ')
    execFileSync(openssl, args, { cwd: folder, stdio: 'pipe' })
  }
  create('ca', '-addext keyUsage=keyCertSign')
  create('localhost', '-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost')
  return { ca: join(folder, 'ca.pem'), certificate: join(folder, 'localhost.pem'), key: join(folder, 'localhost.key') }
}
