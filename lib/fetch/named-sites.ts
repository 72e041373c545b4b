import { BoundedCache } from '../bounded-cache.js'
import type { Frontier, Table } from '../frontier/frontier.js'
import { isPlainlyPrivate } from '../http/address-guard.js'
import type { Seed } from '../seeds/parse.js'
import { hostOf, isSecure, originOf, siteOf } from '../url/parts.js'

interface Login {
  credentials: string
  /** It was given with an http URL, so it may travel over http. */
  plain: boolean
}

interface Site {
  /** The origins that seeds spell out. */
  origins: string[]
  /** Origins that stand in for a seed with no scheme. They may be private, but are not trusted with credentials. */
  fallbacks?: string[]
  login?: Login
}

/** What naming a site in a seed allows there. */
export interface Trust {
  mayBePrivate: boolean
  getsHeaders: boolean
  credentials: string | undefined
}

const UNNAMED: Site = { origins: [] }
const NO_TRUST: Trust = { mayBePrivate: false, getsHeaders: false, credentials: undefined }

/** The sites that seeds name: only they get the user's credentials, and only they may be private. */
export class NamedSites {
  readonly #sites: Table<Site>
  /** By seed, since two seeds may log in to one site differently. */
  readonly #logins: Table<Login>
  readonly #cache = new BoundedCache<Site>(2 ** 22, (key) => 300 + 2 * key.length)

  constructor(frontier: Frontier) {
    this.#sites = frontier.table('sites')
    this.#logins = frontier.table('logins')
  }

  async add({ url, credentials, httpFallback }: Seed): Promise<void> {
    const key = siteOf(url)
    const origin = originOf(url)
    const known = this.#cache.get(key) ?? (await this.#load(key))
    if (known.origins.includes(origin) && credentials === undefined && !httpFallback) return
    const site = { ...known, origins: including(known.origins, origin) }
    if (httpFallback) site.fallbacks = including(known.fallbacks ?? [], overHttp(origin))
    if (credentials !== undefined) {
      site.login = { credentials, plain: !isSecure(url) }
      this.#logins.put(url, site.login)
    }
    this.#sites.put(key, site)
    this.#cache.set(key, site)
  }

  /** Another worker may have been given a seed for the site since we looked. */
  forget(url: string): void {
    this.#cache.delete(siteOf(url))
  }

  async trustIn(url: string, seed: string): Promise<Trust> {
    const key = siteOf(url)
    const site = this.#cache.get(key) ?? (await this.#load(key))
    if (site === UNNAMED) return NO_TRUST
    const origin = originOf(url)
    const secure = isSecure(url)
    const isSpeltOut = site.origins.includes(origin) || site.fallbacks?.includes(origin) === true
    const login = site.login && ((siteOf(seed) === key && (await this.#logins.get(seed))) || site.login)
    return {
      mayBePrivate: (isSpeltOut || site.origins.some((named) => sharesPort(named, origin))) && this.#isPrivate(url),
      getsHeaders: secure || !site.origins.every(isSecure),
      credentials: login && (secure || login.plain) ? login.credentials : undefined,
    }
  }

  readonly #privateHosts = new BoundedCache<boolean>(4096, () => 1)

  #isPrivate(url: string): boolean {
    const host = hostOf(url)
    let isPrivate = this.#privateHosts.get(host)
    if (isPrivate === undefined) this.#privateHosts.set(host, (isPrivate = isPlainlyPrivate(host)))
    return isPrivate
  }

  async #load(key: string): Promise<Site> {
    const stored = await this.#sites.get(key)
    // A seed may have been added while we were reading.
    const site = this.#cache.get(key) ?? stored ?? UNNAMED
    this.#cache.set(key, site)
    return site
  }
}

export function overHttp(url: string): string {
  return url.replace('https:', 'http:')
}

/** The same host and written port, under the other scheme. */
function sharesPort(a: string, b: string): boolean {
  return /:\d+$/.test(a) && overHttp(a) === overHttp(b)
}

function including(items: string[], item: string): string[] {
  return items.includes(item) ? items : [...items, item]
}
