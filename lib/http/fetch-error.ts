import { codeOf, messageOf } from '../errors.js'
import type { FetchErrorCode } from './types.js'

/** A failure whose kind is known where it happens. */
export class FetchError extends Error {
  readonly code: FetchErrorCode
  readonly permanent: boolean

  constructor(code: FetchErrorCode, message: string, permanent = false) {
    super(message)
    this.code = code
    this.permanent = permanent
  }
}

const CERTIFICATE = /CERT|^UNABLE_TO_|^(INVALID_(CA|PURPOSE)|PATH_LENGTH_EXCEEDED|HOSTNAME_MISMATCH)$/
const NO_COMMON_PROTOCOL =
  /^ERR_SSL_.*(VERSION|PROTOCOL|PACKET_LENGTH|HANDSHAKE_FAILURE|UNRECOGNIZED_NAME|LEGACY|TOO_SMALL)/

export function tlsError(error: unknown): FetchError {
  const code = codeOf(error)
  const permanent = CERTIFICATE.test(code) || NO_COMMON_PROTOCOL.test(code)
  return new FetchError('TLS', `TLS handshake failed: ${messageOf(error)}`, permanent)
}

export function meansNoSuchHost(error: unknown): boolean {
  return ['ENOTFOUND', 'ENODATA', 'EBADNAME'].includes(codeOf(error))
}

export function dnsError(hostname: string, error: unknown): FetchError {
  if (meansNoSuchHost(error)) return noSuchHost(hostname)
  return new FetchError('DNS', `cannot resolve ${hostname}: ${messageOf(error)}`)
}

export function noSuchHost(hostname: string): FetchError {
  return new FetchError('DNS', `no such host: ${hostname}`, true)
}

const UNSENDABLE = /^(UND_ERR_(INVALID_ARG|NOT_SUPPORTED)|ERR_INVALID_(CHAR|HTTP_TOKEN|URL))$/

/** Gives a kind to any error from a socket, a parser or a dispatcher. */
export function toFetchError(error: unknown, responseBegan: boolean): FetchError {
  if (error instanceof FetchError) return error
  const code = codeOf(error)
  const message = messageOf(error)
  if (UNSENDABLE.test(code)) return new FetchError('CONNECT', `the request cannot be sent: ${message}`, true)
  if (code.endsWith('_TIMEOUT')) return new FetchError('TIMEOUT', message)
  if (code === 'UND_ERR_HEADERS_OVERFLOW') return headTooLarge()
  if (responseBegan) return new FetchError('BAD_RESPONSE', `the response was cut short: ${message}`)
  if (code.startsWith('HPE_')) return new FetchError('BAD_RESPONSE', message)
  if (code.startsWith('ERR_SSL_') || CERTIFICATE.test(code)) return tlsError(error)
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return new FetchError('DNS', message, code === 'ENOTFOUND')
  return new FetchError('CONNECT', `no response: ${message}`)
}

export function headTooLarge(): FetchError {
  return new FetchError('BAD_RESPONSE', 'the response headers are too large', true)
}
