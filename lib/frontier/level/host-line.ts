import type { HostQueue, HostRecord, HostSize, Position, QueuedEntry } from '../frontier.js'
import { compare, noteSize } from '../rules.js'
import { HOSTS, LINE, positionKey, queuePrefix } from './keys.js'
import { SortedQueue } from './sorted-queue.js'
import type { Store } from './store.js'

/** Entries held in memory, shared among the claimed hosts. */
const HEAD_BUDGET = 16_384
const LINE_HEAD = 1024
const FIRST: Position = { rank: -Infinity, seq: 0 }

export interface StoredHost extends HostRecord {
  host: string
  /** No entry lies before this. */
  start?: Position
  /** Its place in the line, which it keeps while claimed, so that a crash leaves it there. */
  place?: Position
}

export class ClaimedQueue extends SortedQueue<QueuedEntry> implements HostQueue {
  readonly host: string

  constructor(
    readonly record: StoredHost,
    store: Store,
    capacity: () => number,
    onLoad: (queue: HostQueue) => void,
  ) {
    super({ store, prefix: queuePrefix(record.host), from: record.start, capacity, onLoad: () => onLoad(this) })
    this.host = record.host
  }
}

/** The hosts' queues. Only claimed hosts are in memory; the others wait in a line on disk, best entry first. */
export class HostLine {
  readonly #store: Store
  readonly #onLoad: (queue?: HostQueue) => void
  readonly #line: SortedQueue<Position & { host: string }>
  readonly #claimed = new Map<string, ClaimedQueue>()
  readonly #unsaved = new Set<ClaimedQueue>()

  constructor(
    store: Store,
    isEmpty: boolean,
    private readonly largest: HostSize[],
    onLoad: (queue?: HostQueue) => void,
  ) {
    this.#store = store
    this.#onLoad = onLoad
    const from = isEmpty ? undefined : FIRST
    this.#line = new SortedQueue({ store, prefix: LINE, from, capacity: () => LINE_HEAD, onLoad })
  }

  get waitingRank(): number | undefined {
    return this.#line.peek()?.rank
  }

  get exhausted(): boolean {
    return this.#line.drained
  }

  claim(): ClaimedQueue | undefined {
    if (!this.#line.peek()) return undefined
    const { host } = this.#line.take()
    const capacity = (): number => Math.max(8, Math.floor(HEAD_BUDGET / Math.max(1, this.#claimed.size)))
    const queue = new ClaimedQueue(this.#recordOf(host), this.#store, capacity, this.#onLoad)
    this.#claimed.set(host, queue)
    return queue
  }

  release(queue: ClaimedQueue): void {
    this.#claimed.delete(queue.host)
    this.#unsaved.delete(queue)
    this.#line.remove(queue.record.place as Position)
    this.#save({ ...queue.record, start: queue.start, place: undefined })
  }

  /** Returns the host's queue if it is claimed. */
  insert(host: string, entry: QueuedEntry): ClaimedQueue | undefined {
    const queue = this.#claimed.get(host)
    if (queue) {
      queue.insert(entry)
      this.count(host, 1, 0)
      return queue
    }
    this.#store.create(queuePrefix(host) + positionKey(entry), entry)
    const record = this.#recordOf(host)
    const start = record.start && compare(record.start, entry) < 0 ? record.start : { rank: entry.rank, seq: entry.seq }
    this.#save({ ...record, start, queued: record.queued + 1 })
    return undefined
  }

  /** The entry at a position, unless it has been taken. */
  untaken(host: string, position: Position): QueuedEntry | undefined {
    if (this.#claimed.get(host)?.isTaken(position)) return undefined
    return this.#store.get(queuePrefix(host) + positionKey(position))
  }

  remove(host: string, position: Position): void {
    const queue = this.#claimed.get(host)
    if (queue) queue.remove(position)
    else this.#store.delete(queuePrefix(host) + positionKey(position))
    this.count(host, -1, 0)
  }

  count(host: string, queued: number, pages: number): void {
    const queue = this.#claimed.get(host)
    const record = queue?.record ?? this.#recordOf(host)
    record.queued += queued
    record.pages += pages
    if (queue) this.#unsaved.add(queue)
    else this.#save(record)
  }

  sleep(queue: ClaimedQueue, until: number): void {
    queue.record.wakeAt = until
    this.#unsaved.add(queue)
    this.#store.commitSoon()
  }

  /** A claimed host's record changes with every page, so it is written once a commit. */
  saveClaimed(): void {
    for (const queue of this.#unsaved) this.#put({ ...queue.record, start: queue.start })
    this.#unsaved.clear()
  }

  #recordOf(host: string): StoredHost {
    const { queued = 0, pages = 0, wakeAt = 0, start, place } = this.#store.get<StoredHost>(HOSTS + host) ?? {}
    return { host, queued, pages, wakeAt, start, place }
  }

  /** Stores an unclaimed host, and keeps its place in the line true. */
  #save(record: StoredHost): void {
    if (record.queued === 0) record.start = undefined
    const { host, start, place } = record
    if (!start || !place || compare(start, place) !== 0) {
      if (place) this.#line.remove(place)
      if (start) this.#line.insert({ rank: start.rank, seq: start.seq, host })
      record.place = start
    }
    this.#put(record)
  }

  #put(record: StoredHost): void {
    this.#store.put(HOSTS + record.host, record)
    noteSize(this.largest, record)
  }
}
