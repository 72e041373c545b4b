import { lazy } from '../lazy.js'
import { routeOf, withoutFragment } from './parts.js'

const whatwg = lazy<typeof import('@exodus/bytes/whatwg.js')>('@exodus/bytes/whatwg.js')
const multiByteEncoders = lazy<unknown>('@exodus/bytes/encoding.js')

/** Pages in these encodings send their queries as UTF-8. */
const UTF8_QUERIES = new Set(['utf-8', 'utf-16le', 'utf-16be', 'replacement'])
const SPECIAL_QUERY_PERCENT_ENCODE_SET = ` "#'<>`
const NOT_PRINTABLE_ASCII = /[^ -~]/

/**
 * A URL's identity: its WHATWG serialisation with no fragment or credentials; undefined unless it is a valid http(s)
 * URL. The query is percent-encoded in `encoding` as browsers do, and otherwise left as written.
 */
export function resolveUrl(href: string, base?: string, encoding?: string): string | undefined {
  const url = parseUrl(href, base, encoding)
  if (url === undefined || (url.protocol !== 'http:' && url.protocol !== 'https:')) return undefined
  if (url.username !== '' || url.password !== '') url.username = url.password = ''
  // Not a slice, which would keep a huge fragment alive for as long as the URL is.
  if (url.href.includes('#')) url.hash = ''
  return url.href
}

/** As `resolveUrl`, for pages that are rendered: a route is part of their identity. */
export function resolvePage(href: string, base?: string, encoding?: string): string | undefined {
  const url = resolveUrl(href, base, encoding)
  return url && href.includes('#') ? url + routeOf(new URL(href, base).hash) : url
}

/** Parses a URL of any scheme as a page in `encoding` would. */
export function parseUrl(href: string, base?: string, encoding = 'utf-8'): URL | undefined {
  const encoded = UTF8_QUERIES.has(encoding) ? href : encodeQuery(href, encoding)
  try {
    return new URL(encoded, base)
  } catch {
    return undefined
  }
}

/** `URL` knows only UTF-8, but leaves alone a query that is already percent-encoded. */
function encodeQuery(href: string, encoding: string): string {
  const start = withoutFragment(href).indexOf('?') + 1
  if (start === 0 || !NOT_PRINTABLE_ASCII.test(href)) return href
  // The URL parser would drop these characters; once encoded they would stay.
  let end = href.length
  while (href.charCodeAt(end - 1) <= 0x20) end--
  const query = withoutFragment(href.slice(start, end)).replace(/[\t\n\r]/g, '')
  // Loading this module is what registers them.
  multiByteEncoders()
  const encoded = whatwg().percentEncodeAfterEncoding(encoding, query, SPECIAL_QUERY_PERCENT_ENCODE_SET)
  return href.slice(0, start) + encoded + href.slice(withoutFragment(href).length)
}
