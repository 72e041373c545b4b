import { connect, isIP, type Socket } from 'node:net'
import { messageOf } from '../errors.js'
import { isPlainlyPrivate, privateAddressError, publicAddresses } from './address-guard.js'
import type { Dial } from './dial.js'
import { dnsError, FetchError, noSuchHost } from './fetch-error.js'
import type { NameResolver } from './name-resolver.js'
import { chooseProxies, type ProxyChooser } from './proxy-settings.js'
import { type Endpoint, hostAndPort, type Proxy, type Route } from './route.js'
import type { TlsConnector } from './tls-connector.js'
import type { HttpSettings } from './types.js'

/** How long an address has to itself before the next is tried beside it (RFC 8305). */
const HEAD_START_MS = 250
const MAX_RACING_ADDRESSES = 3

/** Opens sockets: resolves the name, applies the address guard, and goes through the proxy and TLS. */
export class Dialer {
  readonly proxyFor: ProxyChooser
  readonly #lookup: HttpSettings['lookup']
  #resolver: Promise<NameResolver> | undefined
  #tls: Promise<TlsConnector> | undefined

  constructor(settings: HttpSettings) {
    this.proxyFor = chooseProxies(settings.proxy, process.env)
    this.#lookup = settings.lookup
  }

  async open(route: Route, dial: Dial, offerHttp2: boolean): Promise<Socket> {
    const socket = route.proxy
      ? await this.#throughProxy(route, route.proxy, dial)
      : await this.#connect(route, route.allowPrivate, dial)
    return route.secure ? this.#secure(socket, route, dial, offerHttp2) : socket
  }

  close(): void {
    void this.#resolver?.then((resolver) => resolver.close())
  }

  async #throughProxy(route: Route, proxy: Proxy, dial: Dial): Promise<Socket> {
    if (!route.allowPrivate && isPlainlyPrivate(route.host)) throw privateAddressError(route.host)
    try {
      const plain = await this.#connect(proxy, true, dial)
      const socket = proxy.protocol === 'https' ? await this.#secure(plain, proxy, dial, false) : plain
      if (!route.forwardedBy) {
        const { openTunnel } = await import('./proxy-tunnel.js')
        await dial.step(`waiting for the proxy ${hostAndPort(proxy)}`, () => openTunnel(socket, proxy, route))
      }
      return socket
    } catch (error) {
      if (error instanceof FetchError && error.code === 'PROXY') throw error
      const permanent = error instanceof FetchError && error.permanent
      throw new FetchError('PROXY', `the proxy ${hostAndPort(proxy)} failed: ${messageOf(error)}`, permanent)
    }
  }

  async #connect(endpoint: Endpoint, allowPrivate: boolean, dial: Dial): Promise<Socket> {
    const { host, port } = endpoint
    const found = isIP(host) ? [host] : await dial.step(`resolving ${host}`, () => this.#resolve(host, dial))
    const addresses = allowPrivate ? found : publicAddresses(host, found)
    return dial.step(`connecting to ${hostAndPort(endpoint)}`, () => connectToAny(addresses, port, dial))
  }

  async #resolve(hostname: string, dial: Dial): Promise<string[]> {
    let answers: string[]
    try {
      if (this.#lookup) answers = await this.#lookup(hostname)
      else {
        this.#resolver ??= import('./name-resolver.js').then(({ NameResolver }) => new NameResolver())
        const resolver = await this.#resolver
        answers = dial.cancelled ? [] : await resolver.resolve(hostname)
      }
    } catch (error) {
      throw dnsError(hostname, error)
    }
    // Anything but an address would be resolved again by the socket, behind the guard's back.
    const addresses = answers.filter((answer) => isIP(answer))
    if (addresses.length === 0) throw noSuchHost(hostname)
    return addresses
  }

  async #secure(socket: Socket, endpoint: Endpoint, dial: Dial, offerHttp2: boolean): Promise<Socket> {
    const tls = await (this.#tls ??= import('./tls-connector.js').then(({ TlsConnector }) => new TlsConnector()))
    const stage = `in the TLS handshake with ${hostAndPort(endpoint)}`
    return dial.step(stage, () => tls.secure(socket, endpoint, dial, offerHttp2))
  }
}

/** Tries addresses in turn and takes the first to answer. Unlike in Node's own race, a slow one stays in the running. */
function connectToAny(addresses: string[], port: number, dial: Dial): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const racing = new Set<Socket>()
    let next = 0
    let timer: NodeJS.Timeout | undefined
    const tryNext = (): void => {
      clearTimeout(timer)
      const host = addresses[next]
      if (host === undefined || dial.cancelled || racing.size === MAX_RACING_ADDRESSES) return
      if (++next < addresses.length) timer = setTimeout(tryNext, HEAD_START_MS).unref()
      const socket = dial.own(connect({ host, port, noDelay: true }))
      racing.add(socket)
      socket.once('connect', () => {
        clearTimeout(timer)
        for (const other of racing) if (other !== socket) other.destroy()
        racing.clear()
        resolve(socket)
      })
      socket.once('error', (error) => {
        if (!racing.delete(socket)) return
        tryNext()
        if (racing.size === 0) reject(new FetchError('CONNECT', error.message))
      })
    }
    tryNext()
  })
}
