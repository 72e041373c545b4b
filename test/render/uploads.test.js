import { createSecureServer } from 'node:http2'
import { text } from 'node:stream/consumers'
import t from 'tap'
import { HttpClient } from '../../dist/http/client.js'
import { listen } from '../http/support.js'
import { withTrustedCertificate } from '../http/trusted.js'

const echo = async (request, response) =>
  response.end(`${request.httpVersion} ${request.method} ${await text(request)}`)

withTrustedCertificate(import.meta.url, (pair) => {
  t.test("a page's POST and its preflight go over HTTP/2", async (t) => {
    const { port } = await listen(t, createSecureServer(pair, echo))
    const client = new HttpClient({ connectTimeout: 5000, readTimeout: 5000, timeout: 5000 })
    t.teardown(() => client.close())
    const request = { url: `https://127.0.0.1:${port}/`, headers: {}, allowPrivate: true, maxBytes: 99 }
    for (const [method, sent] of [
      ['POST', 'café'],
      ['OPTIONS', ''],
    ]) {
      const upload = { method, body: Buffer.from(sent) }
      const { body } = await client.get({ ...request, upload, plan: () => ({ keep: true }) })
      t.equal(String(body), `2.0 ${method} ${sent}`)
    }
  })
})
