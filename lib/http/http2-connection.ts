// On node:http2 directly. undici's HTTP/2 client drops running streams at a graceful GOAWAY and resends them by itself.
import { validateHeaderValue } from 'node:http'
import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type OutgoingHttpHeaders,
} from 'node:http2'
import type { Socket } from 'node:net'
import { codeOf } from '../errors.js'
import { type Connection, type Exchange, IDLE_CONNECTION_MS, MAX_HEAD_BYTES } from './exchange.js'
import { headersFrom } from './response-head.js'
import type { Route } from './route.js'

const { NGHTTP2_CANCEL, NGHTTP2_HTTP_1_1_REQUIRED, NGHTTP2_PROTOCOL_ERROR, NGHTTP2_REFUSED_STREAM } = constants

const STREAM_WINDOW_BYTES = 1024 * 1024
const SESSION_WINDOW_BYTES = 16 * 1024 * 1024
const HTTP1_ONLY_HEADERS = new Set(['connection', 'host', 'keep-alive', 'proxy-connection', 'te', 'upgrade'])

/** One HTTP/2 session, shared by as many requests as the server allows. */
export class Http2Connection implements Connection {
  idleSince: number | undefined
  readonly #socket: Socket
  readonly #route: Route
  readonly #session: ClientHttp2Session
  readonly #onSloppy: () => void
  #streams = 0
  #maxStreams = 100
  #hasAnswered = false

  constructor(socket: Socket, route: Route, onSloppy: () => void) {
    this.#socket = socket
    this.#route = route
    this.#onSloppy = onSloppy
    const session = connect(route.origin, {
      createConnection: () => socket,
      maxHeaderListPairs: 2000,
      maxSessionMemory: 64,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW_BYTES, maxHeaderListSize: MAX_HEAD_BYTES },
    })
    this.#session = session
    // Each stream hears of the session's errors itself.
    session.on('error', () => {})
    session.once('close', () => socket.destroy())
    session.once('connect', () => session.destroyed || session.setLocalWindowSize(SESSION_WINDOW_BYTES))
    session.on('remoteSettings', ({ maxConcurrentStreams = 100 }) => (this.#maxStreams = maxConcurrentStreams))
    session.setTimeout(IDLE_CONNECTION_MS)
    session.on('timeout', () => this.#streams === 0 && this.destroy())
  }

  get available(): boolean {
    return this.#streams < this.#maxStreams && !this.#session.closed && !this.#session.destroyed
  }

  send(exchange: Exchange): void {
    let stream: ClientHttp2Stream
    try {
      stream = this.#session.request(this.#headersOf(exchange))
      if (exchange.upload) stream.end(exchange.upload.body)
    } catch (error) {
      this.#rest()
      return exchange.onError(error)
    }
    this.idleSince = undefined
    if (this.#streams++ === 0) this.#socket.ref()
    this.#relay(stream, exchange)
  }

  destroy(): void {
    this.idleSince = undefined
    this.#session.destroy()
    this.#socket.destroy()
  }

  #headersOf({ path, headers, upload }: Exchange): OutgoingHttpHeaders {
    const all: OutgoingHttpHeaders = { ':path': path, ':authority': headers.host ?? this.#route.authority }
    if (upload) Object.assign(all, { ':method': upload.method, 'content-length': upload.body.length })
    for (const [name, value] of Object.entries(headers)) {
      validateHeaderValue(name, value)
      if (!HTTP1_ONLY_HEADERS.has(name)) all[name] = value
    }
    return all
  }

  #relay(stream: ClientHttp2Stream, exchange: Exchange): void {
    const reused = this.#hasAnswered
    let open = true
    let answered = false
    const leave = (): boolean => {
      if (!open) return false
      open = false
      this.#streams--
      this.#rest()
      return true
    }
    const fail = (error: unknown): void => {
      if (!leave()) return
      if (needsHttp1(stream, error)) {
        this.#onSloppy()
        exchange.onSloppy(error)
      } else if (!answered && (stream.rstCode === NGHTTP2_REFUSED_STREAM || (reused && !this.available))) {
        exchange.onStale(error)
      } else exchange.onError(error)
    }
    exchange.onSend()
    exchange.onConnected({
      resume: () => stream.resume(),
      cancel: () => {
        if (!leave()) return
        stream.close(NGHTTP2_CANCEL)
        stream.destroy()
        // A session that gave no answer in time may be dead, so it takes no more requests.
        if (!answered) this.#session.close()
        this.#rest()
      },
    })
    stream.once('response', (given) => {
      answered = this.#hasAnswered = true
      if (!open) return
      exchange.onActivity()
      exchange.onHead(given[':status'] ?? 0, '', headersFrom(given))
      // Not sooner: a flowing stream can emit data ahead of its 'response' event.
      stream.on('data', (chunk: Buffer) => {
        if (!open) return
        exchange.onActivity()
        if (!exchange.onData(chunk)) stream.pause()
      })
    })
    // Node also ends a stream that was reset or lost its session; only the reset code tells these apart.
    stream.once('end', () => answered && !stream.rstCode && leave() && exchange.onEnd())
    stream.on('error', fail)
    stream.once('close', () => open && fail(new Error('the HTTP/2 stream was closed')))
  }

  #rest(): void {
    if (this.#streams > 0) return
    if (this.#session.closed) return this.destroy()
    this.idleSince = performance.now()
    this.#socket.unref()
  }
}

/** Whether the server asked for HTTP/1.1, or broke rules that only HTTP/2 has. */
function needsHttp1({ rstCode }: ClientHttp2Stream, error: unknown): boolean {
  return (
    rstCode === NGHTTP2_HTTP_1_1_REQUIRED || rstCode === NGHTTP2_PROTOCOL_ERROR || codeOf(error) === 'ERR_HTTP2_ERROR'
  )
}
