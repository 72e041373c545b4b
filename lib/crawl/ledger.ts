import type { QueuedEntry } from '../frontier/frontier.js'

/** More pages than any pipeline buffers: past this, a stream is dropping them, and order tells us nothing. */
const MAX_IN_TRANSIT = 10_000

/** A point up to which the output may be kept: these pages have all their records before `position`. */
export interface Checkpoint {
  pages: number[]
  position: number
}

/**
 * Works out which explored pages have reached the sink whole.
 *
 * Streams on the way may drop, replace, multiply or batch records. So a page counts as whole only once a record of
 * another page follows it. A record that cannot be traced to a page stops the checkpoints until the end of the
 * stream: a resume then does more again, but it still loses and repeats nothing.
 */
export class Ledger {
  /** Explored pages that are in no checkpoint yet. */
  outstanding = 0
  /** Where the records of the whole pages end. The sink sets it when it has opened its output. */
  position = 0
  /** The URLs of pages on their way, oldest first, for tracing records that have lost their ticket. */
  #inTransit: Map<number, string> | undefined = new Map()
  #whole: number[] = []
  #latest: number[] = []
  #latestUrl: string | undefined
  #isBlind = false

  sent({ seq, url }: QueuedEntry): void {
    this.outstanding++
    if (this.#inTransit?.size === MAX_IN_TRANSIT) this.#inTransit = undefined
    this.#inTransit?.set(seq, url)
  }

  dropped({ seq }: QueuedEntry): void {
    this.#inTransit?.delete(seq)
    if (!this.#isBlind) this.#whole.push(seq)
  }

  /** Notes a record that is about to be written at `position`. `tickets` has an item for each page in it. */
  arriving(tickets: (QueuedEntry | { url?: unknown })[], position: number): void {
    if (this.#isBlind || tickets.length === 0) return
    const pages: number[] = []
    for (const ticket of tickets) {
      const seq = 'seq' in ticket ? ticket.seq : this.#trace(ticket.url)
      this.#isBlind = seq === undefined
      if (seq === undefined) return
      this.#inTransit?.delete(seq)
      this.#latestUrl = ticket.url as string
      pages.push(seq)
    }
    if (!pages.some((seq) => this.#latest.includes(seq))) this.closeLatest(position)
    for (const seq of pages) if (!this.#latest.includes(seq)) this.#latest.push(seq)
  }

  /** The latest page can have no more records, and those it has end at `position`. */
  closeLatest(position: number): void {
    if (this.#isBlind) return
    for (const seq of this.#latest) this.#whole.push(seq)
    this.#latest = []
    this.position = position
  }

  /** What has become whole since the last call, if anything. */
  checkpoint(): Checkpoint | undefined {
    const pages = this.#whole
    this.#whole = []
    this.outstanding -= pages.length
    return pages.length > 0 ? { pages, position: this.position } : undefined
  }

  /** A record's `url` may be that of any page, so it is believed only where the order agrees. */
  #trace(url: unknown): number | undefined {
    if (url !== undefined && url === this.#latestUrl) return this.#latest.at(-1)
    const [oldest] = this.#inTransit ?? []
    return oldest && oldest[1] === url ? oldest[0] : undefined
  }
}
