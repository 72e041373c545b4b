import type { HostQueue, HostRecord, QueuedEntry } from '../frontier.js'
import { idOf } from '../rules.js'
import type { Row } from './changes.js'
import type { Reply } from './exchange.js'
import type { Lease } from './jobs.js'

const HEAD_SIZE = 64

export interface TurnRules {
  /** No entry may be taken while one that could go before it is still to be stored. */
  isExact: boolean
  /** How many entries a turn may take, for a host that has had so many pages. */
  allowance(pages: number): number
  /** What the page limit leaves this worker. */
  credit: number
}

/** One host's queue, for as long as this worker holds its job. */
export class Turn implements HostQueue {
  readonly host: string
  readonly record: HostRecord = { queued: 0, pages: 0, wakeAt: 0, penalty: 0 }
  /** Taken, and not yet known to Redis as explored. */
  readonly taken = new Set<string>()
  /** Taken, and not yet explored. */
  open = 0
  /** Entries for this host that are on their way to Redis. */
  #arriving = 0
  /** The job is not, or no longer, ours to act on. */
  isVoid = false
  isLoaded = false
  #head: QueuedEntry[] = []
  #hasMore = true
  #left = Infinity
  #takes = 0
  readonly #begunAt = performance.now()

  constructor(
    readonly lease: Lease,
    private readonly rules: TurnRules,
  ) {
    this.host = lease.host
  }

  get drained(): boolean {
    return this.isVoid || this.#left === 0 || (this.#head.length === 0 && !this.#hasMore && this.#arriving === 0)
  }

  /** Pages a second. */
  get rate(): number {
    return (1000 * this.#takes) / (1 + performance.now() - this.#begunAt)
  }

  /** How many rows to read at the next exchange. */
  get wanted(): number {
    if (this.drained) return 0
    const isLow = this.#head.length < Math.min(this.#left, HEAD_SIZE / 2)
    const mayBeOutdated = this.#arriving > 0 && (this.rules.isExact || isLow)
    return (isLow && this.#hasMore) || mayBeOutdated ? this.taken.size + Math.min(this.#left, HEAD_SIZE) : 0
  }

  peek(): QueuedEntry | undefined {
    const isHeld = this.drained || this.rules.credit <= 0 || (this.rules.isExact && this.#arriving > 0)
    return isHeld || this.lease.mayHaveRunOut ? undefined : this.#head[0]
  }

  take(): QueuedEntry {
    const entry = this.#head.shift() as QueuedEntry
    this.taken.add(idOf(entry))
    this.open++
    this.#takes++
    this.#left--
    this.rules.credit--
    return entry
  }

  /** Notes that an entry is on its way, and gives the function that notes its arrival, which the head may not show. */
  expect(): () => void {
    this.#arriving++
    return () => {
      this.#arriving--
      this.#hasMore = true
    }
  }

  async renew(): Promise<void> {
    if (!(await this.lease.renew())) this.isVoid = true
  }

  load({ turn, rows, queued, pages, sleep, penalty }: Reply['heads'][number]): void {
    if (turn !== this.lease.id) this.isVoid = true
    if (!this.isLoaded) {
      Object.assign(this.record, { pages: Number(pages), wakeAt: Number(sleep), penalty: Number(penalty) })
      this.#left = this.rules.allowance(this.record.pages)
    }
    this.isLoaded = true
    this.record.queued = queued
    this.#hasMore = queued > rows.length
    this.#head = rows.map((row) => (JSON.parse(row) as Row).entry).filter((entry) => !this.taken.has(idOf(entry)))
  }
}
