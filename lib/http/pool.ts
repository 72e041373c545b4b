import type { Socket } from 'node:net'
import type { TLSSocket } from 'node:tls'
import type { Transport } from './attempt.js'
import { Dial } from './dial.js'
import type { Dialer } from './dialer.js'
import type { Connection, Exchange } from './exchange.js'
import { Http1Connection } from './http1-connection.js'
import { Route } from './route.js'

/** Past this many sockets, idle ones make way for new: half of the common limit of 1,024 open files. */
const MAX_SOCKETS = 512
/** So many may stay idle however many are busy, or a very wide crawl would reuse none. */
const MIN_IDLE_SOCKETS = 64
const MAX_SLOPPY_ORIGINS = 2000
const SLOPPY_FOR_MS = 10 * 60_000

/** What is known of an origin. It is dropped with the origin's last connection. */
interface Site {
  route: Route
  connections: Connection[]
  dials: number
  speaksHttp1: boolean
  /** The dial that will show whether one HTTP/2 connection can serve every request. */
  probe: Promise<unknown> | undefined
}

/** Finds or opens a connection for each request. It never queues one behind another. */
export class ConnectionPool implements Transport {
  readonly #dialer: Dialer
  // Kept apart, so that a connection opened without the address guard never serves a request under it.
  readonly #guarded = new Map<string, Site>()
  readonly #unguarded = new Map<string, Site>()
  readonly #connections = new Set<Connection>()
  /** Origins that need the lenient reader, and until when; the oldest first. */
  readonly #sloppy = new Map<string, number>()
  #dials = 0

  constructor(dialer: Dialer) {
    this.#dialer = dialer
  }

  send(exchange: Exchange): void {
    if (this.#isSloppy(exchange.origin)) return this.resendLeniently(exchange)
    const connection = this.#sitesFor(exchange).get(exchange.origin)?.connections.find(isAvailable)
    if (connection) connection.send(exchange)
    else this.resend(exchange)
  }

  resend(exchange: Exchange): void {
    this.#dial(exchange, (dial) => this.#sendOnNew(exchange, dial))
  }

  resendLeniently(exchange: Exchange): void {
    this.#dial(exchange, (dial) => this.#readLeniently(exchange, dial))
  }

  close(): void {
    for (const connection of this.#connections) connection.destroy()
    this.#dialer.close()
  }

  #sitesFor({ allowPrivate }: Exchange | Route): Map<string, Site> {
    return allowPrivate ? this.#unguarded : this.#guarded
  }

  #isSloppy(origin: string): boolean {
    return this.#sloppy.size > 0 && (this.#sloppy.get(origin) ?? 0) > performance.now()
  }

  #markSloppy(origin: string): void {
    if (this.#isSloppy(origin)) return
    this.#sloppy.delete(origin)
    this.#sloppy.set(origin, performance.now() + SLOPPY_FOR_MS)
    if (this.#sloppy.size > MAX_SLOPPY_ORIGINS) this.#sloppy.delete(this.#sloppy.keys().next().value ?? '')
  }

  #dial(exchange: Exchange, work: (dial: Dial) => Promise<void>): void {
    const dial = new Dial()
    exchange.onConnecting(dial)
    this.#makeRoom()
    this.#dials++
    work(dial)
      .catch((error: unknown) => {
        if (!dial.cancelled) exchange.onError(error)
      })
      .finally(() => this.#dials--)
  }

  async #readLeniently(exchange: Exchange, dial: Dial): Promise<void> {
    const { LenientTransfer } = await import('./lenient-transfer.js')
    const route = new Route(exchange, this.#dialer.proxyFor)
    const socket = await this.#dialer.open(route, dial, false)
    if (!dial.cancelled) new LenientTransfer(socket, route, exchange).start()
  }

  async #sendOnNew(exchange: Exchange, dial: Dial): Promise<void> {
    const sites = this.#sitesFor(exchange)
    const site = sites.get(exchange.origin) ?? newSite(new Route(exchange, this.#dialer.proxyFor))
    sites.set(site.route.origin, site)
    site.dials++
    try {
      const connection = await this.#openOrShare(site, dial)
      if (!dial.cancelled) connection.send(exchange)
    } finally {
      site.dials--
      this.#dropIfUnused(site)
    }
  }

  /** Requests that start together wait for the first one's handshake: if it brings HTTP/2, they share it. */
  async #openOrShare(site: Site, dial: Dial): Promise<Connection> {
    const { route, probe } = site
    if (probe) await dial.step(`connecting to ${route.authority}`, () => probe)
    if (!route.secure || site.speaksHttp1) return this.#open(site, dial)
    const shared = site.connections.find(isAvailable)
    if (shared) return shared
    const opening = this.#open(site, dial)
    site.probe ??= opening.catch(() => {}).then(() => (site.probe = undefined))
    return opening
  }

  #dropIfUnused({ route, dials, connections }: Site): void {
    if (dials === 0 && connections.length === 0) this.#sitesFor(route).delete(route.origin)
  }

  async #open(site: Site, dial: Dial): Promise<Connection> {
    const { route, connections } = site
    const socket = await this.#dialer.open(route, dial, true)
    site.speaksHttp1 = !negotiatedHttp2(socket)
    const Kind = site.speaksHttp1 ? Http1Connection : (await import('./http2-connection.js')).Http2Connection
    if (socket.destroyed) throw socket.errored ?? new Error('the connection was closed')
    const connection = new Kind(socket, route, () => this.#markSloppy(route.origin))
    connections.push(connection)
    this.#connections.add(connection)
    socket.once('close', () => {
      connections.splice(connections.indexOf(connection), 1)
      this.#connections.delete(connection)
      this.#dropIfUnused(site)
    })
    return connection
  }

  /** Closes the connection that has been idle longest. Looking for it here keeps all bookkeeping out of requests. */
  #makeRoom(): void {
    if (this.#connections.size + this.#dials < MAX_SOCKETS) return
    let idle = 0
    let oldest: Connection | undefined
    for (const connection of this.#connections) {
      const { idleSince } = connection
      if (idleSince === undefined) continue
      idle++
      if (idleSince < (oldest?.idleSince ?? Infinity)) oldest = connection
    }
    if (!oldest || idle <= MIN_IDLE_SOCKETS) return
    this.#connections.delete(oldest)
    oldest.destroy()
  }
}

function newSite(route: Route): Site {
  return { route, connections: [], dials: 0, speaksHttp1: false, probe: undefined }
}

function isAvailable(connection: Connection): boolean {
  return connection.available
}

function negotiatedHttp2(socket: Socket): boolean {
  return (socket as TLSSocket).alpnProtocol === 'h2'
}
