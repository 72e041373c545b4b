import { Writable } from 'node:stream'
import type { Delivery } from '../crawl/delivery.js'
import { FileOutput } from '../sinks/file-output.js'
import type { Output } from '../sinks/output.js'

const CHECKPOINT_MS = 200

type Callback = (error?: Error | null) => void

/** Writes records to an output and, once it serves a crawl, tells the crawl which are safe. */
export class Sink extends Writable {
  /** Each page gives one record, with no other stream between that might add to it. */
  takesWholePages = false
  #delivery: Delivery | undefined
  #opening: Promise<void> | undefined
  #isOpen = false
  #timer: NodeJS.Timeout | undefined
  #checkpoint: Promise<void> | undefined

  constructor(readonly output: Output) {
    super({ objectMode: true, highWaterMark: 4 })
    output.onError = (error) => this.destroy(error)
  }

  /** Resolves when the output is open, and rejects if it is refused. */
  serve(delivery: Delivery): Promise<void> {
    this.#delivery = delivery
    return this.#open()
  }

  override _write(record: unknown, encoding: BufferEncoding, done: Callback): void {
    if (!this.#isOpen) return void this.#open().then(() => this._write(record, encoding, done), done)
    const written = (): void => this.#delivery?.written(record, this.takesWholePages)
    try {
      this.#delivery?.arriving(record)
      const wait = this.output.write(record)
      if (wait) return void wait.then(written).then(() => done(), done)
      written()
    } catch (error) {
      return done(error as Error)
    }
    done()
  }

  override _final(done: Callback): void {
    this.#finish().then(() => done(), done)
  }

  override _destroy(error: Error | null, done: Callback): void {
    clearInterval(this.#timer)
    // A stream is let go at once, since its reader may be stalled. A file stays open for the sync that is using it.
    const isInUse = this.output instanceof FileOutput && Promise.allSettled([this.#opening, this.#checkpoint])
    void Promise.resolve(isInUse).then(() => {
      this.output.destroy(error)
      done(error)
    })
  }

  #open(): Promise<void> {
    this.#opening ??= (this.#delivery ?? this.output).open().then(() => {
      this.#isOpen = true
      if (!this.destroyed) this.#timer = setInterval(() => this.#startCheckpoint(), CHECKPOINT_MS).unref()
    })
    return this.#opening
  }

  #startCheckpoint(): void {
    const work = async (): Promise<void> => (this.#delivery ? this.#delivery.checkpoint() : this.output.flush())
    this.#checkpoint ??= work().then(
      () => (this.#checkpoint = undefined),
      (error) => void this.destroy(error),
    )
  }

  async #finish(): Promise<void> {
    await this.#open()
    clearInterval(this.#timer)
    await this.#checkpoint
    if (!this.destroyed) await (this.#delivery ?? this.output).finish()
  }
}
