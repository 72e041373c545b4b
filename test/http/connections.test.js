import { execFile } from 'node:child_process'
import { createServer } from 'node:http'
import { promisify } from 'node:util'
import t from 'tap'
import { Agent, MockAgent } from 'undici'
import { closedPort, listen, open, outcome, serve, serveRaw, traits, until } from './support.js'

const OK = 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok'
const never = () => new Promise(() => {})

t.test('requests go out as given, on as few connections as run at once', async (t) => {
  const site = await serve(t, ({ url, headers }, response) => response.end(`${url} ${headers.host} ${headers.x}`))
  const { get } = open(t)
  const paths = ['/a?', '//b/%2e%2E/%zz?a[]=1&&b=%e9', "/c?'|"]
  for (let round = 0; round < 3; round++) {
    const responses = paths.map((path) => get(`http://site.test:${site.port}${path}`, { headers: { x: 'y' } }))
    t.same(
      (await Promise.all(responses)).map(outcome),
      paths.map((path) => `${path} site.test:${site.port} y`),
    )
  }
  t.equal(site.sockets.length, 3)
})

t.test('failures before a response', async (t) => {
  const { get } = open(t)
  const refused = await get(`http://127.0.0.1:${await closedPort()}/`)
  t.same(traits(refused), ['CONNECT', { connected: false, permanent: false }])
  t.match(refused.error.message, /ECONNREFUSED/)
  for (const drop of ['resetAndDestroy', 'end']) {
    const site = await serveRaw(t, (socket) => socket[drop]())
    t.same(traits(await get(site.url)), ['CONNECT', { connected: true, permanent: false }])
    t.equal(site.sockets.length, 1, 'a new connection is not tried again')
  }
})

t.test('a connection closed as it is reused is replaced, once', async (t) => {
  const script = ['answer', 'drop', 'answer', 'drop', 'drop', 'answer', 'half']
  const site = await serveRaw(t, (socket) => {
    const step = script.shift()
    if (step === 'answer') socket.write(OK)
    else socket.end(step === 'half' ? 'HTTP/1.1 2' : '')
  })
  const { get } = open(t)
  const outcomes = []
  for (let i = 0; i < 5; i++) outcomes.push(outcome(await get(site.url)))
  t.same(outcomes, ['ok', 'ok', 'CONNECT', 'ok', 'BAD_RESPONSE'])
  t.same([script, site.sockets.length], [[], 4])
})

t.test('a POST is never sent twice', async (t) => {
  const posts = []
  const site = await serveRaw(t, (socket, request) => {
    if (request.startsWith('GET')) socket.write(OK)
    else if (posts.push(request) === 1) socket.end()
    else socket.write(`HTTP/1.1 100 Continue\r\n\r\n${OK}`)
  })
  const { get } = open(t)
  const post = async () => outcome(await get(site.url, { upload: { method: 'POST', body: Buffer.alloc(0) } }))
  await get(site.url)
  t.same([await post(), await post(), posts.length], ['CONNECT', 'BAD_RESPONSE', 2])
})

t.test('a server that closes after each response without saying so loses nothing', async (t) => {
  const site = await serveRaw(t, (socket) => socket.writable && socket.end(OK))
  const { get } = open(t)
  const outcomes = []
  for (let i = 0; i < 30; i++) outcomes.push(outcome(await get(site.url)))
  t.same(outcomes, Array(30).fill('ok'))
})

t.test("a host's other addresses are tried", async (t) => {
  const site = await serveRaw(t, (socket) => socket.write(OK))
  const { get } = open(t, { lookup: async () => ['127.0.0.2', '127.0.0.3', '127.0.0.4', '127.0.0.5', '127.0.0.1'] })
  t.equal(outcome(await get(`http://site.test:${site.port}/`)), 'ok')
})

t.test('idle connections are bounded, and the least recently used go first', async (t) => {
  const sockets = new Map()
  const site = await listen(
    t,
    createServer({ keepAliveTimeout: 60_000 }, ({ headers, socket }, response) => {
      sockets.set(headers.host.split('.')[0], socket)
      response.end()
    }),
  )
  const { get } = open(t)
  for (let i = 0; i < 560; i++) {
    await get(`http://h${i}.test:${site.port}/`)
    if (i % 100 === 0) await get(`http://often.test:${site.port}/`)
  }
  await until(() => site.open() <= 512)
  t.same([site.sockets.length, site.open()], [561, 512])
  t.same(
    ['h0', 'h48', 'h49', 'often'].map((name) => sockets.get(name).closed),
    [true, true, false, false],
  )
})

t.test('each timeout names its cause and frees its socket', async (t) => {
  const silent = await serveRaw(t, () => {})
  const stalled = await serve(t, (_, response) => response.write('a'))
  const dripping = await serve(t, (_, response) => {
    const timer = setInterval(() => response.write('a'), 10)
    response.on('close', () => clearInterval(timer))
  })
  const { get } = open(t, { connectTimeout: 500, readTimeout: 400, timeout: 900, lookup: never })
  const cases = [
    [`http://slow.test:${silent.port}/`, 500, false, 'timed out after 500 ms resolving slow.test'],
    [`https://127.0.0.1:${silent.port}/`, 500, false, /^timed out after 500 ms in the TLS handshake with 127/],
    [silent.url, 400, true, 'the server was silent for 400 ms'],
    [stalled.url, 400, true, 'the server was silent for 400 ms'],
    [dripping.url, 900, true, 'the response took more than 900 ms'],
  ]
  const check = async ([url, limit, connected, message]) => {
    const { error, ms } = await get(url)
    t.match(error, { code: 'TIMEOUT', connected, permanent: false, message })
    t.ok(ms >= limit, 'not early')
  }
  await Promise.all(cases.map(check))
  await until(() => silent.open() + stalled.open() + dripping.open() === 0)
})

t.test('a blocked event loop is not a silent server', async (t) => {
  const site = await serveRaw(t, (socket) => {
    socket.write(OK)
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400)
  })
  t.equal(outcome(await open(t, { readTimeout: 300 }).get(site.url)), 'ok')
})

t.test('closing aborts every stage, and lets the process end', async (t) => {
  const site = await serveRaw(t, (socket, request) => {
    if (request.includes('/idle')) socket.write(OK)
    if (request.includes('/body')) socket.write(OK.slice(0, -1))
  })
  const script = `
    import { HttpClient } from '${new URL('../../dist/http/client.js', import.meta.url)}'
    const client = new HttpClient({ connectTimeout: 1e6, readTimeout: 1e6, timeout: 1e6, lookup: () => new Promise(() => {}) })
    const get = (url, plan = () => ({ keep: true })) => client.get({ url, headers: {}, allowPrivate: true, maxBytes: 9, plan })
    await Promise.all([get('${site.url}idle'), get('${site.url}idle'), get('${site.url}idle')])
    const open = ['http://slow.test/', 'https://127.0.0.1:${site.port}/', '${site.url}silent'].map((url) => get(url))
    open.push(get('${site.url}body', () => (setTimeout(() => client.close(), 50), { keep: true })))
    const responses = [...(await Promise.all(open)), await get('${site.url}idle')]
    console.log(responses.map(({ error }) => error.code).join())`
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
    timeout: 30_000,
  })
  t.equal(stdout.trim(), Array(5).fill('ABORTED').join())
})

t.test("the user's dispatcher", async (t) => {
  const mock = new MockAgent()
  mock.disableNetConnect()
  const headers = { 'Content-Type': 'text/plain' }
  mock.get('http://site.test').intercept({ path: '/a?b' }).reply(200, 'mocked', { headers })
  const mocked = await open(t, { dispatcher: mock }).get('http://site.test/a?b')
  t.same([outcome(mocked), mocked.head.contentType], ['mocked', 'text/plain'])

  const site = await serveRaw(t, (socket, request) => request.includes('/ok') && socket.write(OK))
  const dispatcher = new Agent()
  t.teardown(() => dispatcher.destroy())
  const { get } = open(t, { dispatcher })
  t.equal(outcome(await get(`${site.url}ok`)), 'ok')
  t.equal(outcome(await get(`${site.url}ok`, { allowPrivate: false })), 'PRIVATE_ADDRESS')
  t.equal(outcome(await open(t, { dispatcher, readTimeout: 50 }).get(site.url)), 'TIMEOUT')
  t.equal(outcome(await get(`http://127.0.0.1:${await closedPort()}/`)), 'CONNECT')
})
