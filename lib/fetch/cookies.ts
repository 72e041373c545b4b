import { readFileSync } from 'node:fs'
import type { Cookie, CookieJar, SerializedCookieJar } from 'tough-cookie'
import { BoundedCache } from '../bounded-cache.js'
import { CrawlError, messageOf } from '../errors.js'
import type { Frontier, Table } from '../frontier/frontier.js'
import { decodeText, sniffEncoding } from '../html/encoding.js'
import { lazy } from '../lazy.js'
import { hostOf } from '../url/parts.js'
import { domainOf } from '../url/scope.js'

const tough = lazy<typeof import('tough-cookie')>('tough-cookie')

// Chromium's limits.
const MAX_COOKIE_LENGTH = 4096
const MAX_COOKIES_A_DOMAIN = 180
const CACHE_BYTES = 2 ** 24
/** Present once any cookie is, so that a crawl without them does no work for them. */
const IN_USE = ''
const JAR_OPTIONS = { looseMode: true, allowSpecialUseDomain: true }

/** The crawl's cookies: a jar for each registrable domain, kept in the frontier, with the busy ones in memory. */
export class Cookies {
  inUse = false
  readonly #table: Table<SerializedCookieJar | true>
  readonly #jars = new BoundedCache<{ jar: CookieJar; bytes: number }>(CACHE_BYTES, (_, { bytes }) => bytes)

  constructor(frontier: Frontier) {
    this.#table = frontier.table('cookies')
  }

  async open(): Promise<void> {
    if (await this.#table.get(IN_USE)) this.inUse = true
  }

  /** Drops what is held of a URL's cookies, which another worker may have changed. */
  async forget(url: string): Promise<void> {
    if (!this.inUse) await this.open()
    if (this.inUse) this.#jars.delete(domainOf(hostOf(url)))
  }

  async headerFor(url: string, withHttpOnly = true): Promise<string> {
    return (await this.#jarOf(domainOf(hostOf(url)))).getCookieStringSync(url, { http: withHttpOnly })
  }

  /** Returns whether a cookie was set that we did not have with that value. */
  async store(url: string, cookies: (string | Cookie)[]): Promise<boolean> {
    const domain = domainOf(hostOf(url))
    const jar = await this.#jarOf(domain)
    const before = pairsIn(jar.serializeSync())
    for (const cookie of cookies.slice(0, MAX_COOKIES_A_DOMAIN)) {
      if (String(cookie).length <= MAX_COOKIE_LENGTH) jar.setCookieSync(cookie, url, { ignoreError: true })
    }
    const stored = jar.serializeSync() as SerializedCookieJar
    const hasNew = [...pairsIn(stored)].some((pair) => !before.has(pair))
    if (stored.cookies.length > MAX_COOKIES_A_DOMAIN) {
      stored.cookies = stored.cookies.slice(-MAX_COOKIES_A_DOMAIN)
      this.#hold(domain, stored)
    } else if (stored.cookies.length > before.size) this.#hold(domain, stored, jar)
    this.#table.put(domain, stored)
    if (!this.inUse) this.#table.put(IN_USE, true)
    this.inUse = true
    return hasNew
  }

  async #jarOf(domain: string): Promise<CookieJar> {
    const stored = this.#jars.get(domain) ? undefined : await this.#table.get(domain)
    return this.#jars.get(domain)?.jar ?? this.#hold(domain, stored as SerializedCookieJar | undefined)
  }

  #hold(domain: string, stored: SerializedCookieJar | undefined, held?: CookieJar): CookieJar {
    const { CookieJar } = tough()
    const jar = held ?? (stored ? CookieJar.deserializeSync(stored) : new CookieJar(undefined, JAR_OPTIONS))
    const bytes = stored?.cookies.reduce((sum, { value }) => sum + 1000 + (value?.length ?? 0), 0) ?? 0
    this.#jars.set(domain, { jar, bytes: 1000 + bytes })
    return jar
  }
}

function pairsIn(jar: SerializedCookieJar | undefined): Set<string> {
  return new Set(jar?.cookies.map(({ domain, path, key, value }) => JSON.stringify([domain, path, key, value])))
}

const COPIED = 'For a cookie copied from a browser, give `header` "Cookie: name=value".'

/** Reads a Netscape cookies.txt, as curl, wget and browser extensions write it. */
export function readCookieFile(path: string): { url: string; cookie: Cookie }[] {
  let bytes: Buffer
  try {
    bytes = readFileSync(path)
  } catch (error) {
    throw new CrawlError(
      'BAD_OPTION',
      `\`cookies\` names a file that cannot be read (${messageOf(error)}). ${COPIED}`,
      error,
    )
  }
  const lines = decodeText(bytes, sniffEncoding(bytes, undefined, 'text/plain')).split(/\r\n?|\n/)
  return lines.flatMap((written, index) => {
    const line = written.trim().replace(/^#HttpOnly_/, '')
    if (line === '' || line.startsWith('#')) return []
    const fields = /^\.?(\S+)\s+(true|false)\s+(\/[^\t]*?)\s+(true|false)\s+(-?[\d.]*)\s([^\t]*?)(?:\s+(.*))?$/i.exec(
      line,
    )
    const [, host = '', subdomains, cookiePath, secure, expires, key = '', value = ''] = fields ?? []
    if (!URL.canParse(`https://${host}/`)) {
      const form = 'domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, with tabs between'
      throw new CrawlError(
        'BAD_OPTION',
        `Line ${index + 1} of ${path} is not a Netscape cookie. \`cookies\` needs ${form}. ${COPIED}`,
      )
    }
    const url = new URL(`https://${host}/`)
    const cookie = new (tough().Cookie)({
      key: Buffer.from(key.trim()).toString('latin1'),
      value: Buffer.from(value).toString('latin1'),
      domain: subdomains?.toLowerCase() === 'true' && /\.[a-z]/.test(url.hostname) ? url.hostname : null,
      path: cookiePath,
      secure: secure?.toLowerCase() === 'true',
      expires: Number(expires) > 0 && Number(expires) < 1e12 ? new Date(Number(expires) * 1000) : 'Infinity',
    })
    return [{ url: url.href, cookie }]
  })
}
