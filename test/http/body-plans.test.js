import { PassThrough, Writable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import t from 'tap'
import { flood, open, outcome, serve, serveRaw, traits, until } from './support.js'

const BLOCK = Buffer.alloc(64 * 1024, 'abcdefg')
const LARGE = Buffer.alloc(3e6, 'abcdefg')
const planned = (plan, maxBytes = 1000) => ({ maxBytes, plan: () => plan })

t.test('a kept body is capped', async (t) => {
  const { get } = open(t)
  const promised = await serveRaw(t, (socket) => socket.write('HTTP/1.1 200 OK\r\nContent-Length: 1001\r\n\r\n'))
  const endless = await serve(t, (_, response) => flood(response, BLOCK))
  for (const { url } of [promised, endless]) {
    const response = await get(url, planned({ keep: true }))
    t.same(traits(response), ['TOO_LARGE', { connected: true, permanent: true }])
    t.same([response.head.status, response.body], [200, undefined])
  }
  const coded = await serve(t, (_, response) => response.setHeader('content-encoding', 'gzip').end(gzipSync(LARGE)))
  for (const { url } of [endless, coded]) {
    const response = await get(url, planned({ keep: true, truncate: true }, 9))
    t.same([outcome(response), response.bytes], ['abcdefgab', 9])
  }
  await until(() => promised.open() + endless.open() === 0)
})

t.test('an unwanted body', async (t) => {
  const site = await serve(t, ({ url }, response) => {
    if (url === '/small') response.end('small')
    if (url === '/large') response.end(LARGE)
    if (url === '/endless') flood(response, BLOCK)
    if (url === '/stalled') response.write('a')
    if (url === '/cut') response.write('a', () => response.destroy())
  })
  const { get } = open(t)
  const skip = (path) => get(site.url + path, planned({ keep: false }))
  t.has(await skip('small'), { bytes: 5, body: undefined, error: undefined })
  t.has(await skip('large'), { bytes: LARGE.length, wireBytes: 0, error: undefined })
  t.equal(site.sockets.length, 1, 'a small one leaves its connection fit for use')
  for (const path of ['endless', 'stalled', 'cut']) t.has(await skip(path), { head: { status: 200 }, error: undefined })
  await until(() => site.open() === 0)
})

const ways = {
  plain: (t) => serve(t, (_, response) => response.end(LARGE)),
  gzip: (t) => serve(t, (_, response) => response.setHeader('content-encoding', 'gzip').end(gzipSync(LARGE))),
  closed: (t) => serveRaw(t, (socket) => socket.end(`HTTP/1.0 200 OK\r\n\r\n${String(LARGE)}`)),
  sloppy: (t) => serveRaw(t, (socket) => socket.end(`HTTP/1.1 200 OK\n\n${String(LARGE)}`)),
}

for (const [name, start] of Object.entries(ways)) {
  t.test(`a ${name} body is copied whole, past the cap, with back-pressure`, async (t) => {
    const chunks = []
    let mostBuffered = 0
    const copyTo = new Writable({
      write(chunk, _, done) {
        mostBuffered = Math.max(mostBuffered, this.writableLength)
        chunks.push(chunk)
        setTimeout(done, 1)
      },
    })
    const response = await open(t).get((await start(t)).url, planned({ keep: false, copyTo }))
    t.has(response, { bytes: LARGE.length, body: undefined, error: undefined })
    t.ok(copyTo.writableFinished)
    t.ok(Buffer.concat(chunks).equals(LARGE))
    t.ok(mostBuffered < LARGE.length / 2)
  })
}

t.test('a body may be kept and copied, and a slow reader is not a silent server', async (t) => {
  const copyTo = new PassThrough()
  const { url } = await ways.plain(t)
  const response = open(t, { readTimeout: 400 }).get(url, planned({ keep: true, copyTo }, LARGE.length))
  await sleep(600)
  t.ok((await buffer(copyTo)).equals(LARGE))
  t.ok((await response).body.equals(LARGE))
})

t.test('a failed fetch destroys the copy', async (t) => {
  const site = await serveRaw(t, (socket) => socket.end('HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhello'))
  const copyTo = new PassThrough()
  t.equal(outcome(await open(t).get(site.url, planned({ keep: false, copyTo }))), 'BAD_RESPONSE')
  t.same([copyTo.destroyed, copyTo.writableEnded], [true, false])
})

t.test("the caller's own failures reject", async (t) => {
  const { get } = open(t)
  const full = new Error('no space left')
  for (const start of Object.values(ways)) {
    const site = await start(t)
    const copyTo = new Writable({ write: (_chunk, _, done) => done(full) })
    await t.rejects(get(site.url, planned({ keep: false, copyTo })), full)
  }
  const { url } = await ways.plain(t)
  const copyTo = new Writable({ write: (_chunk, _, done) => done(), final: (done) => done(full) })
  await t.rejects(get(url, planned({ keep: false, copyTo })), full)
  const plan = () => {
    throw full
  }
  await t.rejects(get(url, { plan }), full)
})
