import type { Dispatcher } from 'undici'
import { isPlainlyPrivate, privateAddressError } from './address-guard.js'
import type { Transport } from './attempt.js'
import type { Exchange, Transfer } from './exchange.js'
import { headersFrom } from './response-head.js'

type Controller = Dispatcher.DispatchController

/** Sends through the user's own dispatcher. We cannot see where it connects, so the guard goes by the host's name. */
export class DispatcherTransport implements Transport {
  readonly #dispatcher: Dispatcher

  constructor(dispatcher: Dispatcher) {
    this.#dispatcher = dispatcher
  }

  send(exchange: Exchange): void {
    const { origin, path, headers, allowPrivate } = exchange
    const handler = new Handler(exchange)
    exchange.onConnecting(handler)
    try {
      const hostname = allowPrivate ? undefined : new URL(origin).hostname
      if (hostname && isPlainlyPrivate(hostname)) throw privateAddressError(hostname)
      this.#dispatcher.dispatch({ origin, path, method: 'GET', headers, ...exchange.upload }, handler)
    } catch (error) {
      exchange.onError(error)
    }
  }
}

class Handler implements Dispatcher.DispatchHandler, Transfer {
  #exchange: Exchange | undefined
  #controller: Controller | undefined

  constructor(exchange: Exchange) {
    this.#exchange = exchange
  }

  resume(): void {
    this.#controller?.resume()
  }

  cancel(): void {
    if (this.#detach()) this.#controller?.abort(new Error('the request was cancelled'))
  }

  onRequestStart(controller: Controller): void {
    // A dispatcher starts a request again when it resends it, and a body must not be taken twice.
    if (this.#controller) this.#exchange?.onError(new Error('the connection was lost'))
    this.#controller = controller
    if (!this.#exchange) return controller.abort(new Error('the request was cancelled'))
    this.#exchange.onConnected(this)
    this.#exchange.onSend()
  }

  onResponseStart(
    _: Controller,
    status: number,
    given: Record<string, string | string[] | undefined>,
    text = '',
  ): void {
    this.#exchange?.onActivity()
    if (status >= 200) this.#exchange?.onHead(status, text, headersFrom(given))
  }

  onResponseData(controller: Controller, chunk: Buffer): void {
    this.#exchange?.onActivity()
    if (this.#exchange?.onData(chunk) === false) controller.pause()
  }

  onResponseEnd(): void {
    this.#detach()?.onEnd()
  }

  onResponseError(_: Controller, error: Error): void {
    this.#detach()?.onError(error)
  }

  #detach(): Exchange | undefined {
    const exchange = this.#exchange
    this.#exchange = undefined
    return exchange
  }
}
