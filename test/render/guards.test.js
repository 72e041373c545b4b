import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { createServer } from 'node:net'
import t from 'tap'
import { launchBrowser } from '../../dist/render/browser.js'
import { scratch, sorted } from '../support/run.js'
import { redirect, serve, text } from '../support/site.js'
import { needsBrowser, renderAll, running } from './support.js'

/** A TCP and a UDP port that count whatever reaches them. */
async function tripwire(t) {
  const wire = { touches: 0 }
  const tcp = createServer((socket) => socket.destroy()).on('connection', () => wire.touches++)
  const udp = createSocket('udp4', () => wire.touches++)
  await Promise.all([once(tcp.listen(0, '127.0.0.1'), 'listening'), once(udp.bind(0, '127.0.0.1'), 'listening')])
  t.teardown(() => [tcp.close(), udp.close()])
  return Object.assign(wire, { tcp: `127.0.0.1:${tcp.address().port}`, udp: `127.0.0.1:${udp.address().port}` })
}

const sidestepping = ({ tcp }) => `
  new WebSocket('ws://${tcp}/')
  navigator.sendBeacon('http://${tcp}/')
  new Worker(URL.createObjectURL(new Blob(['fetch("http://${tcp}/"); new WebSocket("ws://${tcp}/")'])))
  document.body.insertAdjacentHTML('beforeend', '<link rel=preconnect href="http://${tcp}"><link rel=prefetch href="http://${tcp}/">' +
    '<iframe src="http://${tcp}/"></iframe><a target=_blank href="http://${tcp}/">popup</a>')
  document.querySelector('[target]').click()`

t.test('the rules of the crawl hold for what a page requests', needsBrowser, async (t) => {
  const wire = await tripwire(t)
  const site = await serve(t, {
    '/robots.txt': text('User-agent: *\nDisallow: /private\nCrawl-delay: 0.1'),
    '/open': text('yes'),
    '/to-open': redirect('/open'),
    '/to-private': redirect('/private'),
    '/to-outside': redirect(`http://${wire.tcp}/`),
    '/': running(`${sidestepping(wire)}
      new Image().src = '/image.png'
      new FontFace('font', 'url(/font.woff2)').load().catch(() => {})
      navigator.serviceWorker.register('/worker.js')
      fetch('/open', { method: 'DELETE' }).catch(() => {})
      const urls = ['/to-open', '/private', '/to-private', '/to-outside', '/logout', 'http://${wire.tcp}/']
      document.title = await Promise.all(urls.map((url) => fetch(url).then((reply) => reply.text(), () => 'no')))`),
  })
  // With any scope, only the address guard stands before the other port.
  const pages = await renderAll(site.url().replace('//', '//user:secret@'), {
    scope: 'any',
    depth: 0,
    userAgent: 'tester/1',
  })
  t.equal(pages['/'].title, 'yes,no,no,no,no,no')
  t.same(sorted(site.paths()), ['/', '/open', '/to-open', '/to-outside', '/to-private'])
  t.equal(wire.touches, 0)
  for (const { headers } of site.pages()) {
    t.same([headers['user-agent'], headers.authorization], ['tester/1', `Basic ${btoa('user:secret')}`])
  }
  const times = site.pages().map(({ at }) => at)
  t.ok(times.at(-1) - times[0] >= 350, 'five requests span four delays')
})

t.test('scope, secrets and the limit on a host', needsBrowser, async (t) => {
  const other = await serve(t, { '/data': { headers: { 'access-control-allow-origin': '*' }, body: 'other' } })
  const page = running(`await Promise.all([1, 2, 3, 4, 5, 6].map((n) => fetch('/slow?' + n)))
    document.title = await fetch('${other.url('/data')}').then((reply) => reply.text(), () => 'refused')`)
  const site = await serve(t, ({ path }) => (path === '/' ? page : { ...text(''), delay: 30 }))
  const options = { allowPrivate: true, header: ['x-key: secret'] }
  t.equal((await renderAll(site.url(), options))['/'].title, 'refused')
  t.same([other.requests, site.peak], [[], 2])

  t.equal((await renderAll(site.url(), { ...options, scope: 'any' }))['/'].title, 'other')
  t.same(
    other.requests.map(({ path, headers }) => [path, headers['x-key']]),
    [
      ['/robots.txt', undefined],
      ['/data', undefined],
    ],
  )
  t.ok(site.pages().every(({ headers }) => headers['x-key'] === 'secret'))
})

t.test('with nothing intercepted, the browser has no network', needsBrowser, async (t) => {
  const wire = await tripwire(t)
  const folder = scratch(t)()
  const browser = await launchBrowser(undefined, folder)
  t.teardown(() => browser.close())
  const page = await browser.newPage()
  await page.evaluate(`(async () => {
    ${sidestepping(wire)}
    const turn = { urls: 'turn:${wire.tcp}?transport=tcp', username: 'a', credential: 'b' }
    const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:${wire.udp}' }, turn] })
    peer.createDataChannel('data')
    await peer.setLocalDescription()
    await new Promise((resolve) => setTimeout(resolve, 500))
  })()`)
  await t.rejects(page.goto(`http://${wire.tcp}/`), /ERR_PROXY_CONNECTION_FAILED/)
  t.equal(wire.touches, 0)
})
