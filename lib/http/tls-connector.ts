import { once } from 'node:events'
import { isIP, type Socket } from 'node:net'
import { connect, createSecureContext, type TLSSocket } from 'node:tls'
import { LRUCache } from 'lru-cache'
import type { Dial } from './dial.js'
import { tlsError } from './fetch-error.js'
import { type Endpoint, hostAndPort } from './route.js'

const MAX_SESSIONS = 1000

/** Makes checked TLS connections, resuming earlier sessions where it can. */
export class TlsConnector {
  // Node would otherwise build a context for every connection.
  readonly #context = createSecureContext()
  readonly #sessions = new LRUCache<string, Buffer>({ max: MAX_SESSIONS })

  async secure(plain: Socket, endpoint: Endpoint, dial: Dial, offerHttp2: boolean): Promise<TLSSocket> {
    const { host } = endpoint
    const key = hostAndPort(endpoint)
    try {
      if (plain.destroyed) throw plain.errored ?? new Error('the connection was closed')
      const socket = connect({
        socket: plain,
        host,
        servername: isIP(host) ? undefined : host.replace(/\.$/, ''),
        secureContext: this.#context,
        session: this.#sessions.get(key),
        ALPNProtocols: offerHttp2 ? ['h2', 'http/1.1'] : ['http/1.1'],
      })
      dial.own(socket).on('session', (session: Buffer) => {
        // A resumed session skips the check of the certificate's name, so only one that passed it is kept.
        if (socket.authorized) this.#sessions.set(key, session)
      })
      await once(socket, 'secureConnect')
      return socket
    } catch (error) {
      this.#sessions.delete(key)
      throw tlsError(error)
    }
  }
}
