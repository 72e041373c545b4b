import { isIP } from 'node:net'
import type * as Ipaddr from 'ipaddr.js'
import type * as Tldts from 'tldts'
import { lazy } from '../lazy.js'
import { FetchError } from './fetch-error.js'

const ipaddr = lazy<typeof Ipaddr>('ipaddr.js')
const tldts = lazy<typeof Tldts>('tldts')

/** A URL's hostname as sockets and resolvers take it: an IPv6 address loses its brackets. */
export function unbracketed(hostname: string): string {
  return hostname.startsWith('[') ? hostname.slice(1, -1) : hostname
}

export function isLocalhost(name: string): boolean {
  return /(^|\.)localhost\.?$/i.test(name)
}

/** Whether an IP address is routed on the public internet. One that embeds an IPv4 address is judged by that. */
function isPublicAddress(address: string): boolean {
  const { IPv6, fromByteArray, parse } = ipaddr()
  const parsed = parse(address.replace(/%.*/, ''))
  if (parsed.kind() === 'ipv4') return parsed.range() === 'unicast'
  const embedsPublic = (offset: number): boolean =>
    fromByteArray(parsed.toByteArray().slice(offset, offset + 4)).range() === 'unicast'
  const within = (cidr: string): boolean => parsed.match(IPv6.parseCIDR(cidr))
  if (within('::ffff:0:0/96') || within('64:ff9b::/96')) return embedsPublic(12)
  if (within('2002::/16')) return embedsPublic(2)
  return within('2000::/3') && parsed.range() === 'unicast'
}

/** Whether a host is private on its face: a non-public IP address, localhost, or a name with no public suffix. */
export function isPlainlyPrivate(hostname: string): boolean {
  const host = unbracketed(hostname).replace(/\.$/, '').toLowerCase()
  if (isIP(host)) return !isPublicAddress(host)
  // A single label is a machine's name even where it is also a top-level domain, as "app" and "dev" are.
  if (!host.includes('.') || isLocalhost(host) || host.endsWith('.home.arpa')) return true
  return !tldts().parse(host, { extractHostname: false }).isIcann
}

/** The addresses that a guarded request may connect to. Throws if there are none. */
export function publicAddresses(hostname: string, addresses: string[]): string[] {
  const allowed = addresses.filter(isPublicAddress)
  if (allowed.length === 0) throw privateAddressError(hostname, addresses[0])
  return allowed
}

export function privateAddressError(hostname: string, address = hostname): FetchError {
  const subject = address === hostname ? hostname : `${hostname} (${address})`
  return new FetchError(
    'PRIVATE_ADDRESS',
    `${subject} is not a public address; to reach it, allow private addresses`,
    true,
  )
}
