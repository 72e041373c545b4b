import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import t from 'tap'
import { makeCertificate } from '../support/tls.js'

/** Node reads NODE_EXTRA_CA_CERTS only as it starts, so the file runs again in a child, where `tests` gets the pair. */
export function withTrustedCertificate(fileUrl, tests) {
  const { TEST_KEY_FILE, NODE_EXTRA_CA_CERTS } = process.env
  if (TEST_KEY_FILE) return tests({ key: readFileSync(TEST_KEY_FILE), cert: readFileSync(NODE_EXTRA_CA_CERTS) })
  const { keyFile, certFile } = makeCertificate(['site.test', 'www.example.com', '127.0.0.1'])
  const env = { ...process.env, TEST_KEY_FILE: keyFile, NODE_EXTRA_CA_CERTS: certFile }
  t.spawn(process.execPath, [fileURLToPath(fileUrl)], { env }, 'with a trusted certificate')
}
