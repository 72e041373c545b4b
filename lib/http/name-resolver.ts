import type { RecordWithTtl } from 'node:dns'
import { lookup, Resolver } from 'node:dns/promises'
import { readFileSync } from 'node:fs'
import { isIP } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import { codeOf } from '../errors.js'
import { isLocalhost, isPlainlyPrivate } from './address-guard.js'
import { meansNoSuchHost } from './fetch-error.js'

const MAX_CACHED_NAMES = 10_000
const MIN_TTL_MS = 10_000
const MAX_TTL_MS = 300_000
/** For answers that bring no lifetime of their own: the system's, and "no such name". */
const DEFAULT_TTL_MS = 60_000
/** How long IPv4 addresses wait for IPv6 ones to join them. */
const IPV6_WAIT_MS = 50
const HOSTS_FILE = process.platform === 'win32' ? `${process.env.SystemRoot}/System32/drivers/etc/hosts` : '/etc/hosts'

interface Answer {
  addresses: string[]
  ttl: number
}

const NO_ADDRESSES: Answer = { addresses: [], ttl: DEFAULT_TTL_MS }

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

  /** IPv4 goes first and is always waited for, since many networks have no route for IPv6. */
  async #askDns(name: string): Promise<Answer> {
    const askingV6 = this.#dns.resolve6(name, { ttl: true }).catch(() => [])
    let v4: RecordWithTtl[] = []
    let failure: unknown
    try {
      v4 = await this.#dns.resolve4(name, { ttl: true })
    } catch (error) {
      if (codeOf(error) === 'ENOTFOUND') return NO_ADDRESSES
      if (!meansNoSuchHost(error)) failure = error
    }
    const v6 = await (v4.length > 0 ? Promise.race([askingV6, sleep(IPV6_WAIT_MS, [], { ref: false })]) : askingV6)
    const records = [...v4.slice(0, 1), ...v6.slice(0, 1), ...v4.slice(1), ...v6.slice(1)]
    if (records.length === 0 && failure) throw failure
    if (records.length === 0) return NO_ADDRESSES
    const ttl = Math.min(MAX_TTL_MS, ...records.map((record) => record.ttl * 1000))
    return { addresses: records.map((record) => record.address), ttl: Math.max(ttl, MIN_TTL_MS) }
  }

  async #askSystem(name: string): Promise<Answer> {
    const turn = Promise.resolve(this.#systemLines.shift()).then(() => (this.#closed ? [] : this.#system(name)))
    this.#systemLines.push(turn.catch(() => {}))
    try {
      return { addresses: (await turn).map(({ address }) => address), ttl: DEFAULT_TTL_MS }
    } catch (error) {
      if (meansNoSuchHost(error)) return NO_ADDRESSES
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
