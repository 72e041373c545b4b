import { Duplex } from 'node:stream'
import { ticketOf } from '../crawl/ticket.js'
import { contentOf } from '../page/page.js'
import { watchOver } from './watch.js'

const MAX_WAITING_ITEMS = 16
const MAX_WAITING_BYTES = 2 ** 25

export interface Work {
  /** Read again for each item, since it may come with the first. */
  concurrency(): number
  /** Results leave in the order that their items came, rather than as they are ready. */
  ordered: boolean
  run(item: unknown): Promise<unknown[]>
  /** Hears of each item as its results leave. */
  leaving?(item: unknown, results: unknown[]): void
  close?(): Promise<void>
}

interface Slot {
  item: unknown
  results: unknown[] | undefined
  bytes: number
}

/** A transform that works on several items at once. It takes no more while results, in number or in bytes, are unread. */
export class ConcurrentStream extends Duplex {
  readonly #work: Work
  readonly #slots: Slot[] = []
  #running = 0
  #waiting = 0
  #waitingBytes = 0
  #isWanted = false
  #isAdvancing = false
  #isWatched = false
  #takeNext: (() => void) | undefined
  #finish: (() => void) | undefined

  constructor(work: Work) {
    super({ objectMode: true, highWaterMark: 1 })
    this.#work = work
  }

  get inHand(): number {
    return this.#running + this.#waiting
  }

  override _write(item: unknown, _encoding: BufferEncoding, done: () => void): void {
    const ticket = !this.#isWatched && ticketOf(item)
    if (ticket) this.#isWatched = watchOver(ticket.session, this)
    const slot: Slot = { item, results: undefined, bytes: 0 }
    if (this.#work.ordered) this.#slots.push(slot)
    this.#running++
    this.#work
      .run(item)
      .then((results) => this.#complete(slot, results))
      .catch((error) => this.destroy(error))
    this.#takeNext = done
    this.#advance()
  }

  override _read(): void {
    this.#isWanted = true
    this.#advance()
  }

  override _final(done: () => void): void {
    this.#finish = done
    this.#advance()
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    Promise.resolve(this.#work.close?.()).then(
      () => done(error),
      (failure) => done(error ?? failure),
    )
  }

  #complete(slot: Slot, results: unknown[]): void {
    if (this.destroyed) return
    slot.results = results
    slot.bytes = contentOf(results[0])?.body?.length ?? 0
    if (!this.#work.ordered) this.#slots.push(slot)
    this.#running--
    this.#waiting++
    this.#waitingBytes += slot.bytes
    this.#advance()
  }

  #advance(): void {
    // A push runs the streams after us, which may ask for more before it returns.
    if (this.#isAdvancing) return
    this.#isAdvancing = true
    for (
      let slot = this.#slots[0];
      slot?.results && (this.#isWanted || slot.results.length === 0);
      slot = this.#slots[0]
    ) {
      this.#slots.shift()
      this.#waiting--
      this.#waitingBytes -= slot.bytes
      this.#work.leaving?.(slot.item, slot.results)
      for (const result of slot.results) {
        this.#isWanted = false
        if (this.push(result)) this.#isWanted = true
      }
    }
    this.#isAdvancing = false
    if (this.#finish && this.inHand === 0) {
      const finish = this.#finish
      this.#finish = undefined
      this.push(null)
      finish()
    }
    const takeNext = this.#takeNext
    if (!takeNext || !this.#hasRoom()) return
    this.#takeNext = undefined
    takeNext()
  }

  #hasRoom(): boolean {
    const concurrency = this.#work.concurrency()
    const mayWait = MAX_WAITING_ITEMS + (this.#work.ordered ? 4 * concurrency : 0)
    return this.#running < concurrency && this.#waiting < mayWait && this.#waitingBytes < MAX_WAITING_BYTES
  }
}
