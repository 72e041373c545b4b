import { once } from 'node:events'
import { finished, Readable, type Writable } from 'node:stream'
import { messageOf } from '../errors.js'
import { ByteCollector } from './byte-collector.js'
import { type Coding, codingsOf, decodeAtOnce } from './content-coding.js'
import { FetchError } from './fetch-error.js'
import { isChunked } from './response-head.js'
import type { BodyPlan, ResponseHead } from './types.js'

/** A coded body up to this size waits to be decoded in one call, which costs far less than a stream. */
const MAX_HELD_BYTES = 1024 * 1024

export interface BodyListener {
  /** The body can take more, after `write` returned false. */
  onBodyDrain(): void
  onBodyDone(kept: Buffer | undefined): void
  onBodyError(error: FetchError): void
  /** The fault is the caller's, not the server's: the copy failed. */
  onCallerError(error: unknown): void
}

/** Takes a wanted body as it comes off the wire, decodes it, and keeps or copies it as planned. */
export class Body {
  /** Decoded bytes so far. */
  bytes = 0
  readonly copyTo: Writable | undefined
  readonly #listener: BodyListener
  readonly #maxBytes: number
  readonly #truncate: boolean
  readonly #codings: Coding[]
  readonly #framed: boolean
  readonly #kept: ByteCollector | undefined
  #held: ByteCollector | undefined
  #coded: Readable | undefined
  #stopped = false

  constructor(
    listener: BodyListener,
    head: ResponseHead,
    length: number | undefined,
    plan: BodyPlan,
    maxBytes: number,
  ) {
    this.#listener = listener
    this.#maxBytes = maxBytes
    this.#truncate = plan.truncate === true
    this.#codings = codingsOf(head.headers)
    this.#framed = length !== undefined || isChunked(head.headers)
    this.copyTo = plan.copyTo
    const coded = this.#codings.length > 0
    if (plan.keep) this.#kept = new ByteCollector(coded ? 0 : Math.min(length ?? 0, maxBytes))
    if (coded && !this.copyTo && !this.#truncate) this.#held = new ByteCollector(Math.min(length ?? 0, MAX_HELD_BYTES))
    if (this.copyTo) this.#watchCopy(this.copyTo)
  }

  /** Fails at once if a body of this many bytes on the wire could not be kept. */
  expect(length: number): void {
    if (length > this.#maxBytes && this.#kept && !this.#truncate && this.#codings.length === 0) this.#refuse()
  }

  /** Returns false when the wire should pause. */
  write(chunk: Buffer): boolean {
    if (this.#codings.length === 0) return this.#accept(chunk)
    if (this.#held && this.#held.length + chunk.length <= MAX_HELD_BYTES) {
      this.#held.add(chunk)
      return true
    }
    return this.#codedStream().push(chunk)
  }

  end(): void {
    if (this.#codings.length === 0) return this.#finish()
    const whole = this.#codings.length === 1 ? this.#held : undefined
    const decoded = whole && decodeAtOnce(this.#codings[0], whole.bytes(), this.#maxBytes)
    if (decoded) {
      this.#accept(decoded)
      this.#finish()
    } else this.#codedStream().push(null)
  }

  /** Stops all work. With an error, the copy is destroyed too. */
  stop(error?: Error): void {
    this.#stopped = true
    this.#coded?.destroy()
    if (error) this.copyTo?.destroy(error)
  }

  #watchCopy(copy: Writable): void {
    copy.on('drain', () => {
      if (!this.#coded) this.#listener.onBodyDrain()
    })
    finished(copy, { readable: false }, (error) => {
      if (this.#stopped) return
      if (error) this.#listener.onCallerError(error)
      else this.#listener.onBodyDone(this.#kept?.bytes())
    })
  }

  #codedStream(): Readable {
    if (this.#coded) return this.#coded
    this.#coded = new Readable({ highWaterMark: 64 * 1024, read: () => this.#listener.onBodyDrain() })
    if (this.#held) this.#coded.push(this.#held.bytes())
    this.#held = undefined
    this.#decode(this.#coded).catch((error: unknown) => {
      if (this.#stopped) return
      const message = `cannot decode the body (${this.#codings[0]}): ${messageOf(error)}`
      this.#listener.onBodyError(new FetchError('BAD_RESPONSE', message))
    })
    return this.#coded
  }

  async #decode(coded: Readable): Promise<void> {
    const { decodeStream } = await import('./decode-stream.js')
    for await (const chunk of decodeStream(coded, this.#codings, this.#framed)) {
      if (this.#stopped) return
      if (!this.#accept(chunk) && this.copyTo) await once(this.copyTo, 'drain')
    }
    this.#finish()
  }

  #accept(chunk: Buffer): boolean {
    this.bytes += chunk.length
    const kept = this.#kept
    if (this.bytes <= this.#maxBytes) kept?.add(chunk)
    else if (kept) {
      if (!this.#truncate) {
        this.#refuse()
        return true
      }
      kept.add(chunk.subarray(0, this.#maxBytes - kept.length))
      if (!this.copyTo) {
        this.bytes = kept.length
        this.#finish()
      }
    }
    return this.copyTo?.write(chunk) ?? true
  }

  #refuse(): void {
    this.#listener.onBodyError(
      new FetchError(
        'TOO_LARGE',
        `the body is larger than ${this.#maxBytes} bytes; to keep it, raise the size limit`,
        true,
      ),
    )
  }

  #finish(): void {
    if (this.#stopped) return
    if (this.copyTo) this.copyTo.end()
    else this.#listener.onBodyDone(this.#kept?.bytes())
  }
}
