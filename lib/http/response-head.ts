import { extractMimeType, looksLikeHtml } from './mime-type.js'
import type { ResponseHead, ResponseHeaders } from './types.js'

// V8 makes an object with no prototype a slow dictionary; one whose prototype is empty is as safe, and fast.
const NOTHING: object = Object.create(null)

export function emptyHeaders(): ResponseHeaders {
  return Object.create(NOTHING)
}

/** Adds a header under a lower-case name. */
export function addHeader(headers: ResponseHeaders, name: string, value: string): void {
  const earlier = headers[name]
  if (earlier === undefined) headers[name] = value
  else if (typeof earlier === 'string') headers[name] = [earlier, value]
  else earlier.push(value)
}

/** From headers as Node and undici parse them, without HTTP/2's pseudo-headers. */
export function headersFrom(parsed: Record<string, string | string[] | undefined>): ResponseHeaders {
  const headers = emptyHeaders()
  for (const name of Object.keys(parsed)) {
    const given = parsed[name]
    if (given === undefined || name.startsWith(':')) continue
    for (const value of Array.isArray(given) ? given : [given]) addHeader(headers, name.toLowerCase(), value)
  }
  return headers
}

/** Drops spaces and tabs from both ends. `trim` would also take 0xA0, which ends many UTF-8 characters. */
export function trimBlanks(text: string): string {
  let start = 0
  let end = text.length
  while (start < end && text.charCodeAt(start) <= 0x20) start++
  while (end > start && text.charCodeAt(end - 1) <= 0x20) end--
  return text.slice(start, end)
}

/** A header's values as one comma-separated list; empty if it is absent. */
export function joined(header: string | string[] | undefined): string {
  return typeof header === 'string' ? header : (header?.join(', ') ?? '')
}

export function toResponseHead(status: number, statusText: string, headers: ResponseHeaders): ResponseHead {
  const { essence, charset } = extractMimeType(joined(headers['content-type']))
  const location = Array.isArray(headers.location) ? headers.location[0] : headers.location
  return {
    status,
    statusText,
    headers,
    contentType: essence,
    charset,
    location: location?.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`),
  }
}

/** Gives a response of unknown type the type of HTML if its body looks like it and the server allows the guess. */
export function sniffContentType(head: ResponseHead, body: Buffer): void {
  if (head.contentType !== undefined || /^nosniff\s*(,|$)/i.test(joined(head.headers['x-content-type-options']))) return
  if (looksLikeHtml(body)) head.contentType = 'text/html'
}

export function isChunked(headers: ResponseHeaders): boolean {
  const codings = headers['transfer-encoding']
  return codings !== undefined && /\bchunked\b/i.test(joined(codings))
}

/** How many bytes of body the head promises, if it says. */
export function declaredLength(status: number, headers: ResponseHeaders): number | undefined {
  if (status === 204 || status === 304) return 0
  if (isChunked(headers)) return undefined
  const digits = /^\+?(\d+)\s*(?:,|$)/.exec(joined(headers['content-length']))?.[1]
  return digits === undefined ? undefined : Number(digits)
}
