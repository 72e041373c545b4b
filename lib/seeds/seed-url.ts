import { unescape } from 'node:querystring'
import { routeOf } from '../url/parts.js'

export interface Seed {
  /** The WHATWG serialisation, without credentials, or any fragment but a route. */
  url: string
  /** `user:password`, percent-decoded. */
  credentials?: string
  /** No scheme was written, and https was assumed. */
  httpFallback?: true
  /** The other fields of a JSON seed. */
  input?: Record<string, unknown>
}

/** A problem never quotes the input, since any part of a malformed line may be a password. */
export type SeedOrProblem = { seed: Seed } | { problem: string }

export const HTTP_SCHEME: RegExp = /^https?:/i
export const NOT_UTF8: SeedOrProblem = { problem: 'it has bytes that are not UTF-8 (save the list as UTF-8)' }

const OTHER_SCHEME = /^([a-z][a-z\d+.-]{0,19}):\/\/|^(mailto|tel|javascript|data|file|about|urn):/i
const HOST_AND_PORT = /^(?:[^/?#]*@)?(\[[^\]]*\]|[^:/?#]*)(?::(\d+))?(?:[/?#]|$)/
const E_MAIL = /^[^:/@]+@[^:/]+$/
const IPV4 = /^\d+\.\d+\.\d+\.\d+$/
/** The URL parser lets through punctuation that no host name has. */
const HOST_NAME = /^(?:\[.*\]|(?:[\w-]+\.)*[\w-]+\.?)$/
const NOT_A_URL = { problem: 'not a URL (write one like https://example.com/)' }

/** Reads one URL, with or without a scheme, that has nothing around it. */
export function readUrl(text: string): SeedOrProblem {
  if (text.includes('\ufffd')) return NOT_UTF8
  if (text.includes('\0')) return { problem: 'NUL bytes in the line (save the list as UTF-8 text)' }
  if (/\p{Cc}/u.test(text)) return { problem: 'the URL has a control character' }
  if (/\shttps?:\/\//i.test(text)) return { problem: 'text before a URL (put each URL on a line of its own)' }
  if (HTTP_SCHEME.test(text)) return readAbsoluteUrl(text)
  const scheme = OTHER_SCHEME.exec(text)
  if (scheme) return { problem: `only http and https are crawled, not ${(scheme[1] ?? scheme[2])!.toLowerCase()}` }
  return readSchemeless(text.replace(/^\/\//, ''))
}

/** Reads a URL that starts with `http:` or `https:`. */
export function readAbsoluteUrl(text: string): SeedOrProblem {
  const url = URL.parse(text)
  if (!url || !HOST_NAME.test(url.hostname)) return { problem: 'the URL has no valid host and port' }
  if (/^https?$/.test(url.hostname)) return { problem: 'the URL has its scheme twice' }
  if (text.includes('#')) url.hash = routeOf(url.hash)
  if (!text.includes('@') || (!url.username && !url.password)) return { seed: { url: url.href } }
  const credentials = `${unescape(url.username)}:${unescape(url.password)}`
  url.username = url.password = ''
  return { seed: { url: url.href, credentials } }
}

function readSchemeless(text: string): SeedOrProblem {
  if (E_MAIL.test(text)) return { problem: 'an e-mail address, not a URL' }
  const [, host = '', port] = HOST_AND_PORT.exec(text) ?? []
  if (!port && !/\.[^.]|^\[|^localhost$/i.test(host)) return NOT_A_URL
  // The URL parser would take 1.5 for the address 1.0.0.5.
  if (/^[\d.]*$/.test(host) && !IPV4.test(host)) return NOT_A_URL
  const isPlainHttp = port !== undefined && Number(port) !== 443
  const result = readAbsoluteUrl(`${isPlainHttp ? 'http' : 'https'}://${text}`)
  if ('problem' in result) return NOT_A_URL
  if (!isPlainHttp) result.seed.httpFallback = true
  return result
}
