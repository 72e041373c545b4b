import { BlockList, isIP } from 'node:net'
import { unescape } from 'node:querystring'
import { CrawlError } from '../errors.js'
import { unbracketed } from './address-guard.js'
import type { Endpoint, Proxy } from './route.js'

export type ProxyChooser = (target: Endpoint, secure: boolean) => Proxy | undefined

const SCHEMES = new Map<string, Pick<Proxy, 'protocol' | 'port'>>([
  ['http:', { protocol: 'http', port: 80 }],
  ['https:', { protocol: 'https', port: 443 }],
  ['socks5:', { protocol: 'socks5', port: 1080 }],
  ['socks5h:', { protocol: 'socks5', port: 1080 }],
])

/** A given proxy serves every request. Without one the usual variables decide, lower case before upper. */
export function chooseProxies(given: string | undefined, env: NodeJS.ProcessEnv): ProxyChooser {
  if (given !== undefined) {
    const proxy = parseProxy(given, 'the proxy')
    return () => proxy
  }
  const fromVariable = (name: string): Proxy | undefined => {
    const variable = [name, name.toUpperCase(), 'all_proxy', 'ALL_PROXY'].find((candidate) => env[candidate])
    return variable ? parseProxy(env[variable] ?? '', variable) : undefined
  }
  const forHttp = fromVariable('http_proxy')
  const forHttps = fromVariable('https_proxy')
  if (!forHttp && !forHttps) return () => undefined
  const exemptions =
    (env.no_proxy || env.NO_PROXY || '')
      .toLowerCase()
      .match(/[^\s,]+/g)
      ?.map(parseExemption) ?? []
  return (target, secure) => {
    if (exemptions.some((exempts) => exempts(target))) return undefined
    return secure ? forHttps : forHttp
  }
}

/** The messages never quote the value, which may hold a password. */
function parseProxy(value: string, source: string): Proxy {
  const text = value.includes('://') ? value.trim() : `http://${value.trim()}`
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (!url?.hostname || url.pathname.length > 1 || url.search || url.hash) {
    throw new CrawlError(
      'BAD_OPTION',
      `${source} is not a URL like http://user:password@host:port (percent-encode / ? # in a password)`,
    )
  }
  const scheme = SCHEMES.get(url.protocol)
  if (!scheme)
    throw new CrawlError(
      'BAD_OPTION',
      `${source} must be an http, https or socks5 URL, not ${url.protocol.slice(0, -1)}`,
    )
  // undici would leave the user out, and connect as nobody.
  if (scheme.protocol === 'socks5' && url.username && !url.password)
    throw new CrawlError('BAD_OPTION', `${source} has a user and no password. SOCKS5 needs both, or neither.`)
  return {
    protocol: scheme.protocol,
    host: unbracketed(url.hostname),
    port: Number(url.port || scheme.port),
    username: unescape(url.username),
    password: unescape(url.password),
  }
}

/** An entry of NO_PROXY: `*`, a domain with its subdomains, an address or a CIDR range, each with an optional port. */
function parseExemption(entry: string): (target: Endpoint) => boolean {
  if (entry === '*') return () => true
  const [, host = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? []
  const matches = hostMatcher(unbracketed(host))
  return (target) => (!port || Number(port) === target.port) && matches(target.host)
}

function hostMatcher(pattern: string): (host: string) => boolean {
  const [address = '', bits] = pattern.split('/')
  const version = isIP(address)
  if (!version) {
    const domain = pattern.replace(/^\*?\.|\.$/g, '')
    return (host) => `.${host.replace(/\.$/, '')}`.endsWith(`.${domain}`)
  }
  const family = version === 4 ? 'ipv4' : 'ipv6'
  const width = version === 4 ? 32 : 128
  const range = new BlockList()
  range.addSubnet(address, /^\d+$/.test(bits ?? '') ? Math.min(Number(bits), width) : width, family)
  return (host) => isIP(host) === version && range.check(host, family)
}
