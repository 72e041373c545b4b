import { constants, createSecureServer } from 'node:http2'
import { createServer } from 'node:https'
import { PassThrough } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import t from 'tap'
import { makeCertificate } from '../support/tls.js'
import { listen, open, outcome, serve, traits, until } from './support.js'
import { withTrustedCertificate } from './trusted.js'

const at = ({ port }, path = '', host = 'site.test') => `https://${host}:${port}/${path}`

withTrustedCertificate(import.meta.url, (pair) => {
  const serveHttp2 = (t, handler) => listen(t, createSecureServer({ ...pair, allowHTTP1: true }, handler))

  t.test('certificates are checked', async (t) => {
    const answer = ({ socket }, response) => response.end(String(socket.servername))
    const site = await listen(t, createServer(pair, answer))
    const untrusted = await listen(t, createServer(makeCertificate(['site.test']), answer))
    const { get } = open(t)
    t.equal(outcome(await get(at(site))), 'site.test')
    t.equal(outcome(await get(at(site, '', '127.0.0.1'))), 'false')
    for (const url of [at(site, '', 'other.test'), at(site, '', 'other.test'), at(untrusted), at(await serve(t))]) {
      const response = await get(url)
      t.same(traits(response), ['TLS', { connected: false, permanent: true }], response.error.message)
    }
  })

  t.test('sessions are resumed', async (t) => {
    const answer = ({ socket }, response) =>
      response.setHeader('connection', 'close').end(`${socket.isSessionReused()}`)
    const site = await listen(t, createServer(pair, answer))
    const { get } = open(t)
    t.same([outcome(await get(at(site))), outcome(await get(at(site)))], ['false', 'true'])
  })

  t.test('a sloppy response is read over TLS too', async (t) => {
    const site = await listen(
      t,
      createServer(pair, ({ socket }) => socket.end('HTTP/1.1 200 OK\n\nok')),
    )
    t.equal(outcome(await open(t).get(at(site))), 'ok')
  })

  t.test('HTTP/2 requests run together on one connection', async (t) => {
    const waiting = []
    const site = await serveHttp2(t, ({ url, httpVersion }, response) => {
      response.writeHead(200, { 'content-encoding': 'gzip', location: '/\xe9', 'set-cookie': ['a=1'] })
      waiting.push(() => response.end(gzipSync(`${httpVersion} ${url}`)))
      if (waiting.length === 8) for (const answer of waiting) answer()
    })
    const { get, client } = open(t)
    const paths = 'abcdefgh'.split('').map((letter) => `${letter}?`)
    const responses = await Promise.all(paths.map((path) => get(at(site, path), { headers: { connection: 'close' } })))
    t.same(
      responses.map(outcome),
      paths.map((path) => `2.0 /${path}`),
    )
    t.has(responses[0].head, { status: 200, location: '/%E9', headers: { 'set-cookie': 'a=1' } })
    t.equal(site.sockets.length, 1)
    await client.close()
    await until(() => site.open() === 0)
  })

  t.test('one HTTP/2 stream fails alone', async (t) => {
    const large = Buffer.alloc(3e6, 'abcdefg')
    const site = await serveHttp2(t, ({ url, stream }, response) => {
      if (url === '/large') response.end(large)
      else if (url === '/reset') response.write('half', () => stream.destroy(new Error('failed')))
      else if (url === '/header') response.writeHead(200, { x: 'p'.repeat(40_000) }).end('ok')
      else response.end('ok')
    })
    const { get } = open(t)
    t.equal(outcome(await get(at(site, 'large'), { maxBytes: 1000 })), 'TOO_LARGE')
    t.equal(outcome(await get(at(site, 'reset'))), 'BAD_RESPONSE')
    t.equal(outcome(await get(at(site, 'header'))), 'ok')
    const copyTo = new PassThrough()
    const [copy] = await Promise.all([
      buffer(copyTo),
      get(at(site, 'large'), { plan: () => ({ keep: false, copyTo }) }),
    ])
    t.ok(copy.equals(large))
    t.equal(site.sockets.length, 1)
  })

  t.test('a lost HTTP/2 connection does not pass for the end of a body', async (t) => {
    const site = await serveHttp2(t, (_, response) => response.write('half'))
    const plan = () => ({ keep: Boolean(setImmediate(() => site.sockets[0].destroy())) })
    t.equal(outcome(await open(t).get(at(site), { plan })), 'BAD_RESPONSE')
  })

  t.test('a graceful GOAWAY lets running streams finish', async (t) => {
    let requests = 0
    const site = await serveHttp2(t, ({ stream }, response) => {
      requests++
      stream.session.close()
      setTimeout(() => response.end('ok'), 20)
    })
    const { get } = open(t)
    t.same([outcome(await get(at(site))), outcome(await get(at(site))), requests], ['ok', 'ok', 2])
  })

  t.test('a refused stream is sent again, and a call for HTTP/1.1 is heeded', async (t) => {
    const resets = [constants.NGHTTP2_REFUSED_STREAM, constants.NGHTTP2_HTTP_1_1_REQUIRED]
    const site = await serveHttp2(t, ({ stream, httpVersion }, response) => {
      if (resets.length > 0) stream.close(resets.shift())
      else response.end(httpVersion)
    })
    t.equal(outcome(await open(t).get(at(site))), '1.1')
  })

  t.test('an HTTP/2 connection that went silent is not used again', async (t) => {
    const site = await serveHttp2(t, ({ url }, response) => url === '/ok' && response.end('ok'))
    const { get } = open(t, { readTimeout: 400 })
    t.same([outcome(await get(at(site))), outcome(await get(at(site, 'ok')))], ['TIMEOUT', 'ok'])
    await until(() => site.open() === 1)
    t.equal(site.sockets.length, 2)
  })
})
