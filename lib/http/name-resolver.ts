import { lookup, Resolver } from 'node:dns/promises'
import { readFileSync } from 'node:fs'
import { isIP } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import { isLocalhost, isPlainlyPrivate } from './address-guard.js'
import { codeOf } from './fetch-error.js'

const MAX_CACHED_NAMES = 10_000
const MIN_TTL_MS = 10_000
const MAX_TTL_MS = 300_000
/** For answers that bring no lifetime of their own: the system's, and "no such name". */
const DEFAULT_TTL_MS = 60_000
/** How long the addresses of one family wait for those of the other (RFC 8305). */
const OTHER_FAMILY_MS = 50
const NO_SUCH_NAME = new Set(['ENOTFOUND', 'ENODATA', 'EBADNAME'])
const HOSTS_FILE = process.platform === 'win32' ? `${process.env.SystemRoot}/System32/drivers/etc/hosts` : '/etc/hosts'

interface Answer {
  addresses: string[]
  ttl: number
}

export interface NameSources {
  servers?: string[]
  hostsFile?: string
  system?: (name: string) => Promise<{ address: string }[]>
}

/**
 * Resolves names through c-ares, where any number of slow ones wait side by side. The system's resolver runs two at a
 * time, so it gets only the names that may need its search domains or mDNS.
 */
export class NameResolver {
  readonly #dns = new Resolver({ timeout: 2000, tries: 5 })
  readonly #cache = new LRUCache<string, string[]>({ max: MAX_CACHED_NAMES, ttl: DEFAULT_TTL_MS })
  readonly #pending = new Map<string, Promise<string[]>>()
  readonly #hosts: Map<string, string[]>
  readonly #system: NonNullable<NameSources['system']>
  /** System lookups cannot be cancelled, so they wait in these two lines, where closing drops them. */
  readonly #systemLines: Promise<unknown>[] = [Promise.resolve(), Promise.resolve()]
  #closed = false

  constructor({ servers, hostsFile = HOSTS_FILE, system = (name) => lookup(name, { all: true }) }: NameSources = {}) {
    if (servers) this.#dns.setServers(servers)
    this.#hosts = readHosts(hostsFile)
    this.#system = system
  }

  /** The addresses in the order to try them; none if there is no such name. Rejects if that could not be learnt. */
  async resolve(name: string): Promise<string[]> {
    const known = this.#hosts.get(name.replace(/\.$/, '')) ?? this.#cache.get(name)
    if (known) return known
    if (isLocalhost(name)) return ['127.0.0.1', '::1']
    let pending = this.#pending.get(name)
    if (!pending) {
      pending = this.#learn(name).finally(() => this.#pending.delete(name))
      this.#pending.set(name, pending)
    }
    return pending
  }

  close(): void {
    this.#closed = true
    this.#dns.cancel()
  }

  async #learn(name: string): Promise<string[]> {
    const { addresses, ttl } = await this.#ask(name)
    this.#cache.set(name, addresses, { ttl })
    return addresses
  }

  async #ask(name: string): Promise<Answer> {
    if (!name.includes('.') || /\.local\.?$/.test(name)) return this.#askSystem(name)
    try {
      const answer = await this.#askDns(name)
      if (answer.addresses.length > 0 || !isPlainlyPrivate(name)) return answer
    } catch (error) {
      // With no DNS server to talk to, the system may have another way.
      if (codeOf(error) !== 'ECONNREFUSED') throw error
    }
    return this.#askSystem(name)
  }

  async #askDns(name: string): Promise<Answer> {
    const queries = [this.#dns.resolve4(name, { ttl: true }), this.#dns.resolve6(name, { ttl: true })]
    try {
      await Promise.any(queries)
    } catch (error) {
      const [v4, v6] = (error as AggregateError).errors as unknown[]
      if (codeOf(v4) === 'ENOTFOUND' || (NO_SUCH_NAME.has(codeOf(v4)) && NO_SUCH_NAME.has(codeOf(v6)))) {
        return { addresses: [], ttl: DEFAULT_TTL_MS }
      }
      throw NO_SUCH_NAME.has(codeOf(v4)) ? v6 : v4
    }
    // IPv4 is always waited for, since many networks have no route for IPv6.
    const v4 = await queries[0]?.catch(() => [])
    const v6 = await Promise.race([queries[1]?.catch(() => []), sleep(OTHER_FAMILY_MS, [], { ref: false })])
    const records = [v4?.[0], v6?.[0], ...(v4?.slice(1) ?? []), ...(v6?.slice(1) ?? [])].filter((record) => !!record)
    const ttl = Math.min(MAX_TTL_MS, ...records.map((record) => record.ttl * 1000))
    return { addresses: records.map((record) => record.address), ttl: Math.max(ttl, MIN_TTL_MS) }
  }

  async #askSystem(name: string): Promise<Answer> {
    const turn = Promise.resolve(this.#systemLines.shift()).then(() => (this.#closed ? [] : this.#system(name)))
    this.#systemLines.push(turn.catch(() => {}))
    try {
      return { addresses: (await turn).map(({ address }) => address), ttl: DEFAULT_TTL_MS }
    } catch (error) {
      if (NO_SUCH_NAME.has(codeOf(error))) return { addresses: [], ttl: DEFAULT_TTL_MS }
      throw error
    }
  }
}

function readHosts(path: string): Map<string, string[]> {
  const hosts = new Map<string, string[]>()
  let text: string
  try {
    text = readFileSync(path, 'latin1')
  } catch {
    return hosts
  }
  for (const line of text.toLowerCase().split('\n')) {
    const [address = '', ...names] = line.replace(/#.*/, '').trim().split(/\s+/)
    if (isIP(address)) for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address])
  }
  return hosts
}
