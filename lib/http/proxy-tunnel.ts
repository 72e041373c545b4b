import { once } from 'node:events'
import type { Socket } from 'node:net'
import { ByteReader } from './byte-reader.js'
import { formatRequest, readHead } from './lenient-parser.js'
import { type Endpoint, hostAndPort, type Proxy, proxyHeaders, proxyRefusal } from './route.js'
import { undiciSocks5 } from './undici-parts.js'

/** Asks the proxy at the other end of `socket` to join it to `target`. The proxy resolves the name. */
export function openTunnel(socket: Socket, proxy: Proxy, target: Endpoint): Promise<void> {
  return proxy.protocol === 'socks5' ? socksTunnel(socket, proxy, target) : httpTunnel(socket, proxy, target)
}

async function httpTunnel(socket: Socket, proxy: Proxy, target: Endpoint): Promise<void> {
  const host = hostAndPort(target)
  socket.write(formatRequest('CONNECT', host, { host, ...proxyHeaders(proxy) }))
  const chunks = socket.iterator({ destroyOnReturn: false })
  const { status } = await readHead(new ByteReader(chunks))
  await chunks.return?.()
  if (status >= 300) throw proxyRefusal(proxy, status)
}

async function socksTunnel(socket: Socket, proxy: Proxy, target: Endpoint): Promise<void> {
  const client = new (undiciSocks5().Socks5Client)(socket, proxy)
  // The client repeats the socket's errors for as long as the socket lives.
  client.on('error', () => {})
  client.once('close', () => client.emit('error', new Error('it closed the connection')))
  client.handshake()
  await once(client, 'authenticated')
  client.connect(target.host, target.port)
  await once(client, 'connected')
}
