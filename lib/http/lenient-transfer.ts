import type { Socket } from 'node:net'
import { ByteReader } from './byte-reader.js'
import type { Exchange, Transfer } from './exchange.js'
import { formatRequest, readBody, readHead } from './lenient-parser.js'
import type { Route } from './route.js'

/** One request on a socket that is closed after it, so that sloppy framing cannot spill into another response. */
export class LenientTransfer implements Transfer {
  readonly #socket: Socket
  readonly #route: Route
  readonly #exchange: Exchange
  #cancelled = false
  #wake: (() => void) | undefined

  constructor(socket: Socket, route: Route, exchange: Exchange) {
    this.#socket = socket
    this.#route = route
    this.#exchange = exchange
  }

  start(): void {
    const exchange = this.#exchange
    exchange.onConnected(this)
    exchange.onSend()
    void this.#run()
      .then(
        () => this.#cancelled || exchange.onEnd(),
        (error: unknown) => this.#cancelled || exchange.onError(error),
      )
      .finally(() => this.#socket.destroy())
  }

  resume(): void {
    this.#wake?.()
  }

  cancel(): void {
    this.#cancelled = true
    this.#socket.destroy()
    this.#wake?.()
  }

  async #run(): Promise<void> {
    const exchange = this.#exchange
    const route = this.#route
    const headers = { host: route.authority, ...route.headersOf(exchange), connection: 'close' }
    const { upload } = exchange
    const framed = upload ? { ...headers, 'content-length': String(upload.body.length) } : headers
    this.#socket.write(formatRequest(upload?.method ?? 'GET', route.targetOf(exchange), framed))
    if (upload) this.#socket.write(upload.body)
    const input = new ByteReader(this.#received())
    const head = await readHead(input)
    const refusal = route.refusal(head.status)
    if (refusal) throw refusal
    const body = readBody(input, head)
    if (this.#cancelled) return
    exchange.onHead(head.status, head.statusText, head.headers)
    for await (const chunk of body) {
      if (this.#cancelled) return
      if (!exchange.onData(chunk)) await new Promise<void>((resolve) => (this.#wake = resolve))
    }
  }

  async *#received(): AsyncIterable<Buffer> {
    for await (const chunk of this.#socket) {
      this.#exchange.onActivity()
      yield chunk
    }
  }
}
