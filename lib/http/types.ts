import type { Writable } from 'node:stream'
import type { Dispatcher } from 'undici'

export interface HttpSettings {
  /** Milliseconds to connect: DNS, TCP, the proxy and TLS. */
  connectTimeout: number
  /** Milliseconds of silence from the server. */
  readTimeout: number
  /** Milliseconds for the whole attempt, a dripping body included. */
  timeout: number
  /** An http, https or socks5 URL. Without it, HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY apply. */
  proxy?: string
  /** Used in place of our own connections. It is never closed by us. */
  dispatcher?: Dispatcher
  /** Used in place of our resolver and its cache. The address guard still applies. */
  lookup?: (hostname: string) => Promise<string[]>
}

/** Lower-case names and latin1 values; an array only for a repeated header. Nothing is inherited. */
export type ResponseHeaders = Record<string, string | string[]>

export interface ResponseHead {
  status: number
  statusText: string
  headers: ResponseHeaders
  /** The MIME type's essence, in lower case. If the server names none, a kept body is sniffed for HTML. */
  contentType: string | undefined
  charset: string | undefined
  /** The Location header, unresolved, with its non-ASCII bytes percent-encoded as browsers do. */
  location: string | undefined
}

/** What to do with a body. With neither `keep` nor `copyTo` it is unwanted, and can cause no error. */
export interface BodyPlan {
  /** Hold the decoded body in memory. Past `maxBytes` the error is TOO_LARGE. */
  keep: boolean
  /** With `keep`: stop at `maxBytes` and succeed with what came. */
  truncate?: boolean
  /** Also stream the decoded body here, with no size cap. It is ended on success and destroyed on failure. */
  copyTo?: Writable
}

/** Makes a request other than a GET. */
export interface Upload {
  method: 'POST' | 'OPTIONS'
  body: Buffer
}

export interface HttpRequest {
  /** Normalised, without fragment or credentials. The path and query go out byte for byte. */
  url: string
  /** Lower-case names. `accept-encoding` is added unless given. */
  headers: Record<string, string>
  upload?: Upload | undefined
  allowPrivate: boolean
  maxBytes: number
  /** Called when the headers are in; once more if it gave no `copyTo` and sloppy framing forces a second read. */
  plan: (head: ResponseHead) => BodyPlan
  /** Called as the request leaves, which may be long after `get` if a connection has to be made. */
  onSend?: () => void
}

export type FetchErrorCode =
  'DNS' | 'CONNECT' | 'TLS' | 'TIMEOUT' | 'TOO_LARGE' | 'BAD_RESPONSE' | 'PRIVATE_ADDRESS' | 'PROXY' | 'ABORTED'

export interface FetchFailure {
  code: FetchErrorCode
  /** Names the cause, and holds no credentials. */
  message: string
  /** Whether a connection, TLS included, was ever made for this attempt. */
  connected: boolean
  /** Whether trying again cannot help. */
  permanent: boolean
}

export interface HttpResponse {
  head: ResponseHead | undefined
  /** The decoded body, when it was kept and nothing failed. */
  body: Buffer | undefined
  /** Decoded bytes read, or the Content-Length of an unwanted body. */
  bytes: number
  /** Body bytes received, before decoding. */
  wireBytes: number
  ms: number
  error: FetchFailure | undefined
}
