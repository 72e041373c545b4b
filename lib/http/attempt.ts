import { pathStart } from '../url/parts.js'
import { Body, type BodyListener } from './body.js'
import { ACCEPT_ENCODING } from './content-coding.js'
import type { Exchange, Transfer } from './exchange.js'
import { FetchError, toFetchError } from './fetch-error.js'
import { declaredLength, sniffContentType, toResponseHead } from './response-head.js'
import type { HttpRequest, HttpResponse, HttpSettings, ResponseHead, ResponseHeaders, Upload } from './types.js'
import type { Watchdog } from './watchdog.js'

/** An unwanted body is read only while that is cheaper than a new connection. */
const MAX_DRAINED_BYTES = 64 * 1024
const MAX_DRAIN_MS = 200

export interface Transport {
  send(exchange: Exchange): void
  /** Sends on a new connection. */
  resend?(exchange: Exchange): void
  /** Sends on a connection of its own, and reads the response leniently. */
  resendLeniently?(exchange: Exchange): void
  close?(): void
}

export interface AttemptContext {
  settings: HttpSettings
  transport: Transport
  watchdog: Watchdog<Attempt>
}

/** Most requests share one object of headers. */
const completed = new WeakMap<object, Record<string, string>>()

function withCodings(given: Record<string, string>): Record<string, string> {
  let headers = completed.get(given)
  if (!headers) completed.set(given, (headers = { 'accept-encoding': ACCEPT_ENCODING, ...given }))
  return headers
}

/** One request, from its start to its one outcome. */
export class Attempt implements Exchange, BodyListener {
  readonly origin: string
  readonly path: string
  readonly headers: Record<string, string>
  readonly allowPrivate: boolean
  readonly #request: HttpRequest
  readonly #context: AttemptContext
  readonly #resolve: (response: HttpResponse) => void
  readonly #reject: (error: unknown) => void
  readonly #startedAt = performance.now()
  #deadline: number
  /** When the present wait, to connect or for more bytes, has been too long. */
  #waitEndsAt = Infinity
  #transfer: Transfer | undefined
  #connecting = false
  #connected = false
  #mayResend = true
  #paused = false
  #settled = false
  #head: ResponseHead | undefined
  #length: number | undefined
  #wireBytes = 0
  /** Absent before the head, and when the body is unwanted. */
  #body: Body | undefined

  constructor(
    request: HttpRequest,
    context: AttemptContext,
    resolve: (response: HttpResponse) => void,
    reject: (error: unknown) => void,
  ) {
    const pathAt = pathStart(request.url)
    this.origin = request.url.slice(0, pathAt)
    this.path = request.url.slice(pathAt)
    this.headers = withCodings(request.headers)
    this.allowPrivate = request.allowPrivate
    this.#request = request
    this.#context = context
    this.#resolve = resolve
    this.#reject = reject
    this.#deadline = this.#startedAt + context.settings.timeout
  }

  get upload(): Upload | undefined {
    return this.#request.upload
  }

  get due(): number {
    return Math.min(this.#deadline, this.#waitEndsAt)
  }

  expire(): void {
    const { connectTimeout, readTimeout, timeout } = this.#context.settings
    const overall = this.#deadline <= this.#waitEndsAt
    let message = overall ? `the response took more than ${timeout} ms` : `the server was silent for ${readTimeout} ms`
    if (this.#connecting) {
      message = `timed out after ${overall ? timeout : connectTimeout} ms ${this.#transfer?.stage ?? 'connecting'}`
    }
    this.fail(new FetchError('TIMEOUT', message))
  }

  fail(error: FetchError): void {
    const bodyIsUnwanted = this.#head && !this.#body
    this.#settle(undefined, bodyIsUnwanted ? undefined : error)
  }

  onConnecting(transfer: Transfer): void {
    this.#transfer = transfer
    this.#connecting = true
    this.#waitEndsAt = performance.now() + this.#context.settings.connectTimeout
    this.#context.watchdog.watch(this)
  }

  onConnected(transfer: Transfer): void {
    this.#transfer = transfer
    this.#connecting = false
    this.#connected = true
    this.onActivity()
    this.#context.watchdog.watch(this)
  }

  onSend(): void {
    // The server may act on it, though no answer comes.
    if (this.upload?.method === 'POST') this.#mayResend = false
    this.#request.onSend?.()
  }

  onActivity(): void {
    if (!this.#paused) this.#waitEndsAt = performance.now() + this.#context.settings.readTimeout
  }

  onHead(status: number, statusText: string, headers: ResponseHeaders): void {
    const head = (this.#head = toResponseHead(status, statusText, headers))
    const length = (this.#length = declaredLength(status, headers))
    try {
      const plan = this.#request.plan(head)
      if (this.#settled) return void plan.copyTo?.destroy()
      if (plan.keep || plan.copyTo) this.#body = new Body(this, head, length, plan, this.#request.maxBytes)
    } catch (error) {
      return this.onCallerError(error)
    }
    if (this.#body) this.#body.expect(length ?? 0)
    else if ((length ?? 0) > MAX_DRAINED_BYTES) this.#settle()
    else {
      this.#deadline = Math.min(this.#deadline, performance.now() + MAX_DRAIN_MS)
      this.#context.watchdog.watch(this)
    }
  }

  onData(chunk: Buffer): boolean {
    this.#wireBytes += chunk.length
    if (!this.#body) {
      if (this.#wireBytes > MAX_DRAINED_BYTES) this.#settle()
      return true
    }
    if (this.#body.write(chunk) || this.#wireBytes === this.#length) return true
    // While we hold the server back, its silence is not its fault.
    this.#paused = true
    this.#waitEndsAt = Infinity
    return false
  }

  onEnd(): void {
    this.#transfer = undefined
    this.#waitEndsAt = Infinity
    if (!this.#head || this.#wireBytes < (this.#length ?? 0)) this.onError(new Error('it ended early'))
    else if (this.#body) this.#body.end()
    else this.#settle()
  }

  onError(error: unknown): void {
    // What befalls a connection after the last promised byte does no harm.
    if (this.#wireBytes === this.#length) this.onEnd()
    else this.fail(toFetchError(error, this.#head !== undefined))
  }

  onStale(error: unknown): void {
    const { transport } = this.#context
    if (!this.#mayResend || !transport.resend) return this.onError(error)
    this.#mayResend = false
    transport.resend(this)
  }

  onSloppy(error: unknown): void {
    const { transport } = this.#context
    const tooLateOrNeedless = this.#head && (!this.#body || this.#body.copyTo)
    if (tooLateOrNeedless || this.upload || !transport.resendLeniently) return this.onError(toFetchError(error, true))
    this.#body?.stop()
    this.#head = this.#body = this.#length = undefined
    this.#wireBytes = 0
    this.#paused = false
    transport.resendLeniently(this)
  }

  onBodyDrain(): void {
    // The parser cannot be resumed from inside one of its own callbacks.
    if (this.#paused) queueMicrotask(() => this.#resume())
  }

  onBodyDone(kept: Buffer | undefined): void {
    if (kept && this.#head) sniffContentType(this.#head, kept)
    this.#settle(kept)
  }

  onBodyError(error: FetchError): void {
    this.fail(error)
  }

  onCallerError(error: unknown): void {
    if (this.#stop()) this.#reject(error)
  }

  #resume(): void {
    if (!this.#paused || !this.#transfer) return
    this.#paused = false
    this.onActivity()
    this.#context.watchdog.watch(this)
    this.#transfer.resume?.()
  }

  #settle(body?: Buffer, error?: FetchError): void {
    if (!this.#stop(error)) return
    this.#resolve({
      head: this.#head,
      body,
      bytes: this.#body?.bytes ?? this.#length ?? this.#wireBytes,
      wireBytes: this.#wireBytes,
      ms: Math.round(performance.now() - this.#startedAt),
      error: error && {
        code: error.code,
        message: error.message,
        connected: this.#connected,
        permanent: error.permanent,
      },
    })
  }

  /** Ends all work on the attempt. False if that was done before. */
  #stop(error?: Error): boolean {
    if (this.#settled) return false
    this.#settled = true
    this.#context.watchdog.forget(this)
    this.#transfer?.cancel()
    this.#transfer = undefined
    this.#body?.stop(error)
    return true
  }
}
