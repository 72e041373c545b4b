import { once } from 'node:events'
import { createServer as createHttpServer } from 'node:http'
import { createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { HttpClient } from '../../dist/http/client.js'

for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name]

/** Starts a server on loopback until the test ends. `sockets` holds every connection that it has accepted. */
export async function listen(t, server, host = '127.0.0.1') {
  const sockets = []
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})))
  await once(server.listen(0, host), 'listening')
  t.teardown(() => {
    for (const socket of sockets) socket.destroy()
    server.close()
  })
  const { port } = server.address()
  return { server, port, sockets, url: `http://${host}:${port}/`, open: () => sockets.filter((s) => !s.closed).length }
}

export const serve = (t, handler) => listen(t, createHttpServer(handler))

/** A server that calls `answer(socket, requestText)` for each request. */
export const serveRaw = (t, answer) =>
  listen(
    t,
    createServer({ noDelay: true }, (socket) => socket.on('data', (data) => answer(socket, data.toString('latin1')))),
  )

/** A client whose every name is 127.0.0.1, with a `get` that keeps the body unless told otherwise. */
export function open(t, settings = {}) {
  const lookup = async () => ['127.0.0.1']
  const client = new HttpClient({ connectTimeout: 9000, readTimeout: 9000, timeout: 20_000, lookup, ...settings })
  t.teardown(() => client.close())
  const get = (url, request = {}) =>
    client.get({ url, headers: {}, allowPrivate: true, maxBytes: 8e6, plan: () => ({ keep: true }), ...request })
  return { client, get }
}

/** The body's text, or the error's code. */
export const outcome = ({ body, error }) => error?.code ?? body?.toString('latin1')

export const traits = ({ error }) => [error?.code, { connected: error?.connected, permanent: error?.permanent }]

export async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    if (tries === 1000) throw new Error(`never true: ${condition}`)
    await sleep(5)
  }
}

/** Writes `chunk` for as long as the other side reads. */
export function flood(stream, chunk) {
  const write = () => {
    while (!stream.destroyed && stream.write(chunk));
  }
  stream.on('drain', write)
  write()
}

export async function closedPort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}
