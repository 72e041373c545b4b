import { createHash } from 'node:crypto'
import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import zlib from 'node:zlib'
import fc from 'fast-check'
import t from 'tap'
import { decodeStream } from '../../dist/http/decode-stream.js'
import { flood, open, outcome, serve, serveRaw } from './support.js'

const { gzipSync: gzip, deflateSync: deflate, deflateRawSync: raw, brotliCompressSync: br } = zlib
const zstd = zlib.zstdCompressSync
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)))
const noise = (length) => createHash('shake256', { outputLength: length }).update('seed').digest()

const TEXT = noise(300).toString('hex').repeat(3)
const [FRONT, BACK] = [TEXT.slice(0, 700), TEXT.slice(700)]
const FLUSHED = gzip(TEXT, { finishFlush: zlib.constants.Z_SYNC_FLUSH })
const FULL_HEADER = join([0x1f, 0x8b, 8, 30, 0, 0, 0, 0, 0, 3], [2, 0, 0, 0], 'a.html\0', 'note\0', [0, 0])

const readable = [
  ['gzip', 'gzip', gzip(TEXT)],
  ['no trailer', 'gzip', gzip(TEXT).subarray(0, -8)],
  ['half a trailer', 'gzip', gzip(TEXT).subarray(0, -3)],
  ['a wrong checksum', 'gzip', join(gzip(TEXT).subarray(0, -8), 'checksum')],
  ['trailing garbage', 'gzip', join(gzip(TEXT), '\n<!-- 0.2 s -->')],
  ['two members', 'gzip', join(gzip(FRONT), gzip(BACK))],
  ['every optional header field', 'gzip', join(FULL_HEADER, gzip(TEXT).subarray(10))],
  ['flushed and never finished', 'gzip', FLUSHED],
  ['zlib', 'deflate', deflate(TEXT)],
  ['zlib with no checksum', 'deflate', deflate(TEXT).subarray(0, -4)],
  ['raw deflate', 'deflate', join(raw(TEXT), 'junk')],
  ['brotli', 'br', br(TEXT)],
  ['brotli and garbage', 'br', join(br(TEXT), 'junk')],
  ['stacked', 'deflate,br,gzip', gzip(br(deflate(TEXT)))],
]
const broken = [
  ['half of gzip', 'gzip', gzip(TEXT).subarray(0, 200)],
  ['half of deflate', 'deflate', deflate(TEXT).subarray(0, 200)],
  ['half of brotli', 'br', br(TEXT).subarray(0, 200)],
  ['not gzip', 'gzip', Buffer.from(TEXT)],
  ['too many codings', 'br,br,br,br,br,br', br(br(br(br(br(br(TEXT))))))],
]
if (zstd) {
  const checked = zstd(BACK, { params: { [zlib.constants.ZSTD_c_checksumFlag]: 1 } })
  const skippable = [0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 9]
  readable.push(['zstd', 'zstd', zstd(TEXT)], ['frames', 'zstd', join(zstd(FRONT), skippable, checked, '\n')])
  broken.push(['half of zstd', 'zstd', zstd(TEXT).subarray(0, 200)], ['not zstd', 'zstd', Buffer.from(TEXT)])
}

async function fetchCoded(t, coding, body, request) {
  const site = await serve(t, (_, response) => response.setHeader('content-encoding', coding).end(body))
  return open(t).get(site.url, request)
}

t.test('what browsers decode is decoded, and what is cut short is an error', async (t) => {
  for (const [name, coding, body] of readable) {
    const response = await fetchCoded(t, coding, body)
    t.same([outcome(response), response.bytes, response.wireBytes], [TEXT, TEXT.length, body.length], name)
  }
  for (const [name, coding, body] of broken) t.equal(outcome(await fetchCoded(t, coding, body)), 'BAD_RESPONSE', name)
})

t.test('names of codings', async (t) => {
  t.equal(outcome(await fetchCoded(t, 'X-GZip', gzip(TEXT))), TEXT)
  t.equal(outcome(await fetchCoded(t, ['br', 'identity, gzip'], gzip(br(TEXT)))), TEXT)
  for (const coding of ['none', 'UTF-8', '']) t.equal(outcome(await fetchCoded(t, coding, TEXT)), TEXT)
  for (const coding of ['gzip', 'deflate', 'br', 'zstd']) t.equal(outcome(await fetchCoded(t, coding, '')), '')
  t.equal(outcome(await fetchCoded(t, 'gzip', gzip(''))), '')
})

t.test('only the codings that can be decoded are asked for', async (t) => {
  const site = await serve(t, (request, response) => response.end(request.headers['accept-encoding']))
  const { get } = open(t)
  t.equal(outcome(await get(site.url)), zstd ? 'gzip, deflate, br, zstd' : 'gzip, deflate, br')
  t.equal(outcome(await get(site.url, { headers: { 'accept-encoding': 'identity' } })), 'identity')
})

t.test('where the chunks fall makes no difference', async (t) => {
  const sizes = fc.array(fc.integer({ min: 1, max: 120 }), { minLength: 1 })
  const property = fc.asyncProperty(fc.constantFrom(...readable), sizes, async ([, coding, body], sizes) => {
    const chunks = []
    for (let at = 0; at < body.length; at += chunks.at(-1).length) {
      chunks.push(body.subarray(at, at + sizes[chunks.length % sizes.length]))
    }
    return String(await buffer(decodeStream(Readable.from(chunks), coding.split(',').reverse(), true))) === TEXT
  })
  await t.resolves(fc.assert(property, { seed: 1, numRuns: 150 }))
})

t.test('a flushed stream that ends only with its connection may have been cut', async (t) => {
  const site = await serveRaw(t, (socket) =>
    socket.end(join('HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n', FLUSHED)),
  )
  t.equal(outcome(await open(t).get(site.url)), 'BAD_RESPONSE')
})

t.test('a large body is decoded as it comes', async (t) => {
  const large = join(noise(2e6), Buffer.alloc(1e6))
  t.ok((await fetchCoded(t, 'gzip', gzip(large))).body.equals(large))
  if (zstd) t.ok((await fetchCoded(t, 'zstd', zstd(large))).body.equals(large))
})

t.test('bombs stop at the cap', async (t) => {
  const zeros = Buffer.alloc(1e7)
  const bombs = { gzip: gzip(zeros), deflate: deflate(zeros), 'gzip,gzip': gzip(gzip(zeros)) }
  bombs.br = br(zeros, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } })
  bombs['x-gzip'] = join(bombs.gzip.subarray(0, -4), [9, 0, 0, 0])
  if (zstd) bombs.zstd = zstd(zeros)
  for (const [coding, body] of Object.entries(bombs)) {
    const response = await fetchCoded(t, coding, body, { maxBytes: 100_000 })
    t.same([outcome(response), response.head.status, response.bytes < 1e6], ['TOO_LARGE', 200, true], coding)
  }
  const endless = await serve(t, (_, response) => flood(response.setHeader('content-encoding', 'gzip'), bombs.gzip))
  t.equal(outcome(await open(t).get(endless.url)), 'TOO_LARGE')
  t.equal(outcome(await fetchCoded(t, 'gzip', gzip(TEXT), { maxBytes: TEXT.length })), TEXT, 'the cap itself fits')
})
