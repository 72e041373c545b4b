import type { Socket } from 'node:net'
import type { Client, Dispatcher } from 'undici'
import { codeOf } from '../errors.js'
import { type Connection, type Exchange, IDLE_CONNECTION_MS, MAX_HEAD_BYTES, type Transfer } from './exchange.js'
import { toFetchError } from './fetch-error.js'
import { addHeader, emptyHeaders, trimBlanks } from './response-head.js'
import type { Route } from './route.js'
import type { ResponseHeaders } from './types.js'
import { undiciClient, undiciUtil, withQuickParser } from './undici-parts.js'

/**
 * One HTTP/1.1 socket, driven by an undici client that can never open another, and so can never resend.
 * It is its own dispatch handler, in undici's raw form, which allocates least.
 */
export class Http1Connection implements Connection, Transfer, Dispatcher.DispatchHandler {
  idleSince: number | undefined
  readonly #socket: Socket
  readonly #route: Route
  readonly #client: Client
  readonly #onSloppy: () => void
  #exchange: Exchange | undefined
  #reused = false
  #progress: 'unsent' | 'sent' | 'head' | 'body' = 'unsent'
  #resume: (() => void) | undefined

  constructor(socket: Socket, route: Route, onSloppy: () => void) {
    this.#socket = socket
    this.#route = route
    this.#onSloppy = onSloppy
    // This runs before undici's listener, which would take a reset for the end of a body of unknown length.
    socket.on('error', (error) => this.onError(error))
    socket.on('readable', () => this.#exchange?.onActivity())
    this.#client = new (undiciClient())(route.origin, {
      maxHeaderSize: MAX_HEAD_BYTES,
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_CONNECTION_MS,
      keepAliveMaxTimeout: IDLE_CONNECTION_MS,
      keepAliveTimeoutThreshold: 500,
      connect: (_, callback) =>
        queueMicrotask(() => {
          if (socket.destroyed) callback(new Error('the connection was closed'), null)
          else withQuickParser(() => callback(null, socket))
        }),
    })
  }

  get available(): boolean {
    return this.idleSince !== undefined && !this.#socket.destroyed
  }

  send(exchange: Exchange): void {
    this.#reused = this.idleSince !== undefined
    this.idleSince = undefined
    this.#exchange = exchange
    this.#progress = 'unsent'
    exchange.onConnected(this)
    const route = this.#route
    const { method = 'GET', body = null } = exchange.upload ?? {}
    this.#client.dispatch({ method, path: route.targetOf(exchange), headers: route.headersOf(exchange), body }, this)
  }

  resume(): void {
    this.#resume?.()
  }

  cancel(): void {
    this.destroy()
  }

  destroy(): void {
    this.#exchange = this.idleSince = undefined
    this.#client.destroy(null, () => {})
    this.#socket.destroy()
  }

  onConnect(): void {
    this.#progress = 'sent'
    this.#exchange?.onSend()
  }

  onResponseStarted(): void {
    this.#progress = 'head'
  }

  onHeaders(status: number, raw: Buffer[], resume: () => void, statusText: string): boolean {
    if (status < 200) return true
    this.#progress = 'body'
    this.#resume = resume
    const refusal = this.#route.refusal(status)
    if (refusal) this.onError(refusal)
    this.#exchange?.onHead(status, statusText, toHeaders(raw))
    return true
  }

  onData(chunk: Buffer): boolean {
    return this.#exchange?.onData(chunk) ?? true
  }

  onComplete(): void {
    const exchange = this.#exchange
    if (!exchange) return
    this.#exchange = undefined
    this.idleSince = performance.now()
    exchange.onEnd()
  }

  onError(error: Error): void {
    const exchange = this.#exchange
    if (!exchange) return
    this.destroy()
    const answered = this.#progress === 'head' || this.#progress === 'body'
    if (this.#progress !== 'unsent' && this.#isParseError(error)) {
      this.#onSloppy()
      exchange.onSloppy(error)
    } else if (answered) exchange.onError(toFetchError(error, true))
    else if (this.#reused) exchange.onStale(error)
    else exchange.onError(error)
  }

  #isParseError(error: Error): boolean {
    const code = codeOf(error)
    if (error.name === 'HTTPParserError') return code !== 'HPE_INVALID_EOF_STATE'
    // undici reports any parse error after a Content-Length header as a mismatch, and an unasked 100 as a bad response.
    if (code === 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH') return this.#progress !== 'body'
    return code === 'ERR_ASSERTION' || (code === 'UND_ERR_SOCKET' && error.message === 'bad response')
  }
}

function toHeaders(raw: Buffer[]): ResponseHeaders {
  const headers = emptyHeaders()
  for (let i = 0; i < raw.length; i += 2) {
    const name = undiciUtil().headerNameToString(raw[i] as Buffer)
    addHeader(headers, name, trimBlanks(raw[i + 1]?.toString('latin1') ?? ''))
  }
  return headers
}
