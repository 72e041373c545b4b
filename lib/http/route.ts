import { unbracketed } from './address-guard.js'
import type { Exchange } from './exchange.js'
import { FetchError } from './fetch-error.js'

export interface Endpoint {
  /** A name or an IP address, without brackets. */
  host: string
  port: number
}

export interface Proxy extends Endpoint {
  protocol: 'http' | 'https' | 'socks5'
  username: string
  password: string
}

/** How an origin is reached. */
export class Route implements Endpoint {
  readonly origin: string
  readonly host: string
  readonly port: number
  /** The value of the Host header. */
  readonly authority: string
  readonly secure: boolean
  readonly allowPrivate: boolean
  readonly proxy: Proxy | undefined
  /** The proxy that is handed whole requests: plain HTTP is not tunnelled, since many proxies refuse that. */
  readonly forwardedBy: Proxy | undefined

  constructor({ origin, allowPrivate }: Exchange, proxyFor: (target: Endpoint, secure: boolean) => Proxy | undefined) {
    const url = new URL(origin)
    this.origin = url.origin
    this.secure = url.protocol === 'https:'
    this.host = unbracketed(url.hostname)
    this.port = Number(url.port || (this.secure ? 443 : 80))
    this.authority = url.host
    this.allowPrivate = allowPrivate
    this.proxy = proxyFor(this, this.secure)
    this.forwardedBy = this.secure || this.proxy?.protocol === 'socks5' ? undefined : this.proxy
  }

  /** The target of an HTTP/1.1 request line. */
  targetOf(exchange: Exchange): string {
    return this.forwardedBy ? this.origin + exchange.path : exchange.path
  }

  headersOf(exchange: Exchange): Record<string, string> {
    return this.forwardedBy ? { ...exchange.headers, ...proxyHeaders(this.forwardedBy) } : exchange.headers
  }

  /** The error, if this status is the proxy's refusal and not the origin's answer. */
  refusal(status: number): FetchError | undefined {
    return status === 407 && this.forwardedBy ? proxyRefusal(this.forwardedBy, status) : undefined
  }
}

export function hostAndPort({ host, port }: Endpoint): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`
}

export function proxyHeaders({ username, password }: Proxy): Record<string, string> {
  if (!username && !password) return {}
  return { 'proxy-authorization': `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` }
}

export function proxyRefusal(proxy: Proxy, status: number): FetchError {
  const reason = status === 407 ? 'wants a valid user and password (407)' : `refused with status ${status}`
  return new FetchError('PROXY', `the proxy ${hostAndPort(proxy)} ${reason}`, status === 407 || status === 403)
}
