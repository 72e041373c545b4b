import { setImmediate as turn } from 'node:timers/promises'
import t from 'tap'
import { open, outcome, serveRaw, traits } from './support.js'

const OK = 'HTTP/1.1 200 OK\r\n'
const TYPE = 'Content-Type: text/html\r\n'
const REST = `${TYPE}Content-Length: 5\r\n\r\nhello`
const CHUNKED = `${OK}${TYPE}Transfer-Encoding: chunked\r\n\r\n`

const accepted = {
  'a 200 KB header': `${OK}X: ${'p'.repeat(200_000)}\r\n${REST}`,
  'LF line ends': `${OK}${REST}`.replaceAll('\r', ''),
  'a space before the colon': `${OK}Content-Type : text/html\r\nContent-Length : 5\r\n\r\nhello, and more`,
  'a folded line': `${OK}Content-Type:\r\n\ttext/html\r\nContent-Length: 5\r\n\r\nhello`,
  'equal lengths': `${OK}Content-Length: 5\r\n${REST}`,
  'a list of equal lengths': `${OK}${TYPE}Content-Length: 5, 5\r\n\r\nhello`,
  'a length that is no number': `${OK}${TYPE}Content-Length: -1\r\n\r\nhello`,
  'an empty length': `${OK}${TYPE}Content-Length:\r\n\r\nhello`,
  'a length with chunks': `${OK}${TYPE}Content-Length: 99\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n0\r\n\r\n`,
  'a length with an identity transfer': `${OK}Transfer-Encoding: identity\r\n${REST}`,
  'junk lines': `${OK}no colon here\r\n: no name\r\nbad name: x\r\n${REST}`,
  'control characters in a value': `${OK}X: a\x01b\x7f\r\n${REST}`,
  'an empty value': `${OK}X:\r\n${REST}`,
  'an unasked 100': `HTTP/1.1 100 Continue\r\n\r\n${OK}${REST}`,
  'early hints': `HTTP/1.1 103 Early Hints\r\nContent-Type: text/css\r\n\r\n${OK}${REST}`,
  'bytes after the body': `${OK}${REST}\r\n<!-- cached -->`,
  'no reason phrase': `HTTP/1.1 200\r\n${REST}`,
  'a lower-case, spaced status line': `http/1.1   200   ok\r\n${REST}`,
  'an unknown version': `HTTP/1.2 200 OK\r\n${REST}`,
  'no version': `HTTP 200 OK\r\n${REST}`,
  'a byte order mark first': `\xef\xbb\xbf${OK}${REST}`,
  'a body ended by closing': `HTTP/1.0 200 OK\r\n${TYPE}\r\nhello`,
  'chunks with LF ends': `${CHUNKED}2\nhe\n3\nllo\n0\n\n`,
  'a padded chunk size, late in the body': `${CHUNKED}2\r\nhe\r\n3  \r\nllo\r\n0\r\n\r\n`,
  'chunk extensions and trailers': `${CHUNKED}5;a=b\r\nhello\r\n0\r\nX: y\r\n\r\n`,
}

const refused = {
  'a short body': `${OK}Content-Length: 9\r\n\r\nhello`,
  'a short body before a promised close': `${OK}Connection: close\r\nContent-Length: 9\r\n\r\nhello`,
  'a short body after LF line ends': 'HTTP/1.1 200 OK\nContent-Length: 9\n\nhello',
  'no last chunk': `${CHUNKED}5\r\nhello\r\n`,
  'no last chunk before a promised close': `${OK}Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n`,
  'half a sloppy chunk': `${CHUNKED}9\nhello`,
  'a chunk size that is no number': `${CHUNKED}hello\r\n`,
  'lengths that disagree': `${OK}Content-Length: 4\r\n${REST}`,
  'half a head': `${OK}Content-Ty`,
  'headers over 256 KB': `${OK}X: ${'p'.repeat(300_000)}\r\n${REST}`,
  'sloppy headers over 256 KB': `HTTP/1.1 200 OK\n${'junk\n'.repeat(60_000)}\n`,
  'another protocol': 'SSH-2.0-OpenSSH_9.2\r\n',
  'a switch of protocols': 'HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n',
  'status 000': `HTTP/1.1 000 None\r\n${REST}`,
}

async function atOnce(socket, text) {
  socket.end(text, 'latin1')
}

async function inPieces(socket, text) {
  const size = text.length > 1000 ? 50_000 : 3
  for (let at = 0; at < text.length && socket.writable; at += size) {
    socket.write(text.slice(at, at + size), 'latin1')
    await turn()
  }
  socket.end()
}

for (const send of [atOnce, inPieces]) {
  t.test(`responses sent ${send.name}`, async (t) => {
    const { get } = open(t)
    const fetch = async (text) => get((await serveRaw(t, (socket) => send(socket, text))).url)
    for (const [name, text] of Object.entries(accepted)) {
      const response = await fetch(text)
      t.same([response.head?.status, response.head?.contentType, outcome(response)], [200, 'text/html', 'hello'], name)
    }
    for (const [name, text] of Object.entries(refused)) t.equal(outcome(await fetch(text)), 'BAD_RESPONSE', name)
  })
}

t.test('both parsers give the same head', async (t) => {
  const { get } = open(t)
  const text =
    'HTTP/1.1 302 Moved On\r\nSet-Cookie: a=1\r\nSET-COOKIE: b=2\r\n__proto__: x\r\nconstructor:  y \r\n' +
    'Location: /voil\xc3\xa0?q=\xe9\xa0\r\nContent-Type: Text/HTML; Charset="GBK"\r\n\r\n'
  for (const variant of [text, text.replaceAll('\r', '')]) {
    const { head } = await get((await serveRaw(t, (socket) => atOnce(socket, variant))).url)
    t.same(Object.entries(head.headers), [
      ['set-cookie', ['a=1', 'b=2']],
      ['__proto__', 'x'],
      ['constructor', 'y'],
      ['location', '/voil\xc3\xa0?q=\xe9\xa0'],
      ['content-type', 'Text/HTML; Charset="GBK"'],
    ])
    t.has(head, { status: 302, statusText: 'Moved On', contentType: 'text/html', charset: 'GBK' })
    t.equal(head.location, '/voil%C3%A0?q=%E9%A0')
  }
})

t.test('a sloppy origin is asked twice only once', async (t) => {
  const paths = []
  const site = await serveRaw(t, (socket, request) => {
    paths.push(request.split(' ')[1])
    socket.write('HTTP/1.1 200 OK\nContent-Length: 2\n\nok')
  })
  const { get } = open(t)
  for (const path of ['a', 'b?', 'c']) t.equal(outcome(await get(site.url + path)), 'ok')
  t.same(paths, ['/a', '/a', '/b?', '/c'])
  t.equal(outcome(await get(site.url, { allowPrivate: false })), 'PRIVATE_ADDRESS', 'the guard holds there too')
  const injected = await get(site.url, { headers: { x: 'a\r\nb: c' } })
  t.same([outcome(injected), injected.error.permanent, paths.length], ['CONNECT', true, 4], 'and so do header checks')
})

t.test('a 304 may state the length of a body that it does not send', async (t) => {
  const site = await serveRaw(t, (socket) => socket.write('HTTP/1.1 304 Not Modified\r\nContent-Length: 500\r\n\r\n'))
  const response = await open(t).get(site.url)
  t.same([response.head.status, outcome(response)], [304, ''])
})

t.test('a reset does not pass for the end of a body of unknown length', async (t) => {
  const site = await serveRaw(t, (socket) => socket.write('HTTP/1.0 200 OK\r\n\r\nhel'))
  const plan = () => {
    setImmediate(() => site.sockets[0].resetAndDestroy())
    return { keep: true }
  }
  t.same(traits(await open(t).get(site.url, { plan })), ['BAD_RESPONSE', { connected: true, permanent: false }])
})
