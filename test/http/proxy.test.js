import { once } from 'node:events'
import { createServer as createHttpServer } from 'node:http'
import { createSecureServer } from 'node:http2'
import { createServer as createHttpsServer } from 'node:https'
import { connect, createServer } from 'node:net'
import t from 'tap'
import { chooseProxies } from '../../dist/http/proxy-settings.js'
import { closedPort, listen, open, outcome, serveRaw, traits, until } from './support.js'
import { withTrustedCertificate } from './trusted.js'

const LOGIN = 'ann:p%40ss'
const AUTHORIZATION = `Basic ${btoa('ann:p@ss')}`

/** Whatever host is asked for, the test's proxies lead only to `site`. */
function joinTo(site, socket) {
  const upstream = connect(site.port, '127.0.0.1').on('error', () => {})
  socket.pipe(upstream).pipe(socket)
  socket.on('error', () => {}).on('close', () => upstream.destroy())
}

async function httpProxy(t, server, site) {
  const asked = []
  const admits = ({ method, url, headers }) => {
    asked.push(`${method} ${url}`)
    return headers['proxy-authorization'] === AUTHORIZATION
  }
  server.on('request', (request, response) => {
    if (!admits(request)) response.writeHead(407).end()
    else if (request.url.endsWith('sloppy')) request.socket.end('HTTP/1.1 200 OK\n\nsloppy')
    else response.end(`for ${request.headers.host}`)
  })
  server.on('connect', (request, socket) => {
    if (!admits(request)) return socket.end('HTTP/1.1 407 Who\r\n\r\n')
    socket.write('HTTP/1.0 200 Connection established\r\n\r\n')
    joinTo(site, socket)
  })
  return { ...(await listen(t, server)), asked }
}

withTrustedCertificate(import.meta.url, (pair) => {
  const answer = ({ headers }, response) => response.end(`secret: ${headers['proxy-authorization']}`)
  const secureSite = (t) => listen(t, createSecureServer(pair, answer))

  for (const scheme of ['http', 'https']) {
    t.test(`an ${scheme} proxy`, async (t) => {
      const server = scheme === 'http' ? createHttpServer() : createHttpsServer(pair)
      const { port, asked } = await httpProxy(t, server, await secureSite(t))
      const { get } = open(t, { proxy: `${scheme}://${LOGIN}@127.0.0.1:${port}` })
      const guarded = (url) => get(url, { allowPrivate: false })
      t.equal(outcome(await guarded('http://www.example.com/a?')), 'for www.example.com')
      t.equal(outcome(await guarded('https://www.example.com/')), 'secret: undefined')
      t.equal(outcome(await guarded('https://www.example.com/again')), 'secret: undefined')
      t.equal(outcome(await guarded('http://site.test/')), 'PRIVATE_ADDRESS')
      t.same(asked, ['GET http://www.example.com/a?', 'CONNECT www.example.com:443'])
      t.equal(outcome(await get('http://site.test/sloppy')), 'sloppy')
      t.equal(outcome(await get('https://other.test/')), 'TLS')

      const stranger = open(t, { proxy: `${scheme}://ann:s3cret@127.0.0.1:${port}` })
      for (const url of ['http://site.test/', 'https://site.test/']) {
        const { error } = await stranger.get(url)
        t.match(error, { code: 'PROXY', permanent: true, message: /407/ })
        t.notMatch(error.message, /s3cret/)
      }
    })
  }

  t.test('a SOCKS5 proxy', async (t) => {
    const sites = { 443: await secureSite(t), 80: await listen(t, createHttpServer(answer)) }
    const asked = []
    const server = createServer(async (socket) => {
      const reply = async (bytes) => {
        const [message] = await once(socket, 'data')
        socket.write(Buffer.from(bytes))
        return message
      }
      await reply([5, 2])
      const login = await reply([1, 0])
      const request = await reply([5, 0, 0, 1, 0, 0, 0, 0, 0, 0])
      asked.push(`${login.subarray(6)} ${request.subarray(5, -2)}`)
      joinTo(sites[request.readUInt16BE(request.length - 2)], socket)
    })
    const { get } = open(t, { proxy: `socks5://${LOGIN}@127.0.0.1:${(await listen(t, server)).port}` })
    for (const url of ['http://site.test/', 'https://site.test/']) t.equal(outcome(await get(url)), 'secret: undefined')
    t.same(asked, ['p@ss site.test', 'p@ss site.test'])
  })

  t.test('a proxy that is down, hangs up or hangs', async (t) => {
    const rude = await serveRaw(t, (socket) => socket.end())
    const silent = await serveRaw(t, () => {})
    for (const scheme of ['http', 'socks5']) {
      const through = (port, settings) =>
        open(t, { proxy: `${scheme}://127.0.0.1:${port}`, ...settings }).get('https://site.test/')
      for (const port of [await closedPort(), rude.port]) {
        t.same(traits(await through(port)), ['PROXY', { connected: false, permanent: false }])
      }
      t.equal(outcome(await through(silent.port, { connectTimeout: 100 })), 'TIMEOUT')
    }
    await until(() => silent.open() === 0)
  })

  t.test('the variables', async (t) => {
    const chosen = (env, host, port = 80) => chooseProxies(undefined, env)({ host, port }, port === 443)?.host
    const env = { http_proxy: 'lower:1', HTTP_PROXY: 'upper:1', ALL_PROXY: 'socks5h://all' }
    t.same([chosen(env, 'a.test'), chosen(env, 'a.test', 443)], ['lower', 'all'])
    t.equal(chosen({ HTTP_PROXY: 'plain:1', https_proxy: '' }, 'a.test', 443), undefined)
    t.equal(chosen({ ...env, no_proxy: '*' }, 'a.test'), undefined)
    const NO_PROXY = 'A.test, .b.test,*.c.test d.test:8080,10.0.0.0/8,::1,[fd00::2]:80'
    const hosts = 'a.test x.a.test xa.test b.test x.c.test d.test 10.2.3.4 11.0.0.1 ::1 fd00::2 fd00::3'.split(' ')
    t.same(
      hosts.filter((host) => chosen({ ...env, NO_PROXY }, host)),
      ['xa.test', 'd.test', '11.0.0.1', 'fd00::3'],
    )
    t.equal(chosen({ ...env, NO_PROXY }, 'd.test', 8080), undefined)
  })

  t.test('a bad value is refused, without its password', async (t) => {
    for (const proxy of [
      '',
      'http://',
      'socks5://ann@host',
      'ftp://ann:s3cret@host',
      'http://ann:s3cret@host:port',
      'ann:1/s3cret@host',
    ]) {
      t.throws(() => open(t, { proxy }), { message: /^the proxy (?!.*s3cret)/ }, proxy)
    }
    t.throws(() => chooseProxies(undefined, { HTTPS_PROXY: 'socks4://host' }), { message: /^HTTPS_PROXY .* socks4$/ })
  })
})
