import { Duplex } from 'node:stream'
import { ticketOf } from '../crawl/ticket.js'
import { contentOf } from '../page/page.js'
import { watchOver } from './watch.js'

const MIN_WAITING_ITEMS = 16
const MAX_HELD_BYTES = 2 ** 24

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
  #heldBytes = 0
  #isWanted = false
  #isDue = false
  #isWatched = false
  #takeNext: (() => void) | undefined
  #finish: (() => void) | undefined

  constructor(work: Work) {
    super({ objectMode: true, highWaterMark: 2 })
    this.#work = work
  }

  get inHand(): number {
    return this.#running + this.#waiting
  }

  /** Slots that are done, and results that are unread. */
  get waiting(): number {
    return this.#waiting + this.readableLength
  }

  override _write(item: unknown, _encoding: BufferEncoding, done: () => void): void {
    const ticket = !this.#isWatched && ticketOf(item)
    if (ticket) this.#isWatched = watchOver(ticket.session, this)
    const slot: Slot = { item, results: undefined, bytes: 0 }
    this.#weigh(slot, item)
    if (this.#work.ordered) this.#slots.push(slot)
    this.#running++
    this.#work.run(item).then(
      (results) => this.#complete(slot, results),
      (error) => this.destroy(error),
    )
    this.#takeNext = done
    this.#takeIfRoom()
  }

  override _read(): void {
    this.#isWanted = true
    if (this.#waiting > 0) this.#handOnSoon()
  }

  override _final(done: () => void): void {
    this.#finish = done
    this.#handOnSoon()
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    Promise.resolve(this.#work.close?.()).then(
      () => done(error),
      (failure) => done(error ?? failure),
    )
  }

  #weigh(slot: Slot, record: unknown): void {
    const bytes = contentOf(record)?.body?.length ?? 0
    this.#heldBytes += bytes - slot.bytes
    slot.bytes = bytes
  }

  #complete(slot: Slot, results: unknown[]): void {
    slot.results = results
    this.#weigh(slot, results[0])
    if (!this.#work.ordered) this.#slots.push(slot)
    this.#running--
    this.#waiting++
    this.#handOnSoon()
    this.#takeIfRoom()
  }

  /** Results leave together at the end of the event loop's turn: a stage that runs many times in a row runs faster. */
  #handOnSoon(): void {
    if (this.#isDue) return
    this.#isDue = true
    setImmediate(() => {
      try {
        if (!this.destroyed) this.#handOn()
      } catch (error) {
        this.destroy(error as Error)
      }
    })
  }

  #handOn(): void {
    for (let slot = this.#slots[0]; slot?.results; slot = this.#slots[0]) {
      if (this.destroyed || (!this.#isWanted && slot.results.length > 0)) break
      this.#slots.shift()
      this.#waiting--
      this.#heldBytes -= slot.bytes
      this.#work.leaving?.(slot.item, slot.results)
      for (const result of slot.results) {
        // A push runs the streams after us, which may ask for more before it returns.
        this.#isWanted = false
        if (this.push(result)) this.#isWanted = true
      }
    }
    this.#isDue = false
    this.#takeIfRoom()
    const finish = this.#finish
    if (!finish || this.inHand > 0) return
    this.#finish = undefined
    this.push(null)
    finish()
  }

  #takeIfRoom(): void {
    const takeNext = this.#takeNext
    if (!takeNext || this.destroyed) return
    const concurrency = this.#work.concurrency()
    if (this.#running >= concurrency || this.#heldBytes >= MAX_HELD_BYTES) return
    if (this.#waiting >= MIN_WAITING_ITEMS + concurrency) return
    this.#takeNext = undefined
    takeNext()
  }
}
