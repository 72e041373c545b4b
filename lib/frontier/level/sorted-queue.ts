import type { Position } from '../frontier.js'
import { compare } from '../rules.js'
import { after, positionKey } from './keys.js'
import type { Store } from './store.js'

export interface QueueSetup {
  store: Store
  prefix: string
  /** No row lies before this. Seeking from the prefix instead would walk over every deleted row. Undefined if empty. */
  from: Position | undefined
  /** How many rows to hold in memory. */
  capacity: () => number
  onLoad: () => void
}

/** An ordered run of rows on disk, with its head in memory. A taken row stays on disk until it is removed. */
export class SortedQueue<Row extends Position> {
  readonly #setup: QueueSetup
  /** Rows before `#first` have been taken; moving the others up for each would cost more than all else here. */
  #head: Row[] = []
  #first = 0
  /** Every row before this is in the head or taken. Undefined when all are. */
  #horizon: Position | undefined
  readonly #taken = new Map<number, Row>()
  /** While rows are being read: what has been inserted or removed since, which the read may not show. */
  #changes: Map<number, Row | undefined> | undefined

  constructor(setup: QueueSetup) {
    this.#setup = setup
    this.#horizon = setup.from
    this.#refill()
  }

  get drained(): boolean {
    return this.#length === 0 && this.#horizon === undefined
  }

  /** A position that no row lies before, taken ones included. */
  get start(): Position | undefined {
    let start: Position | undefined = this.peek() ?? this.#horizon
    for (const row of this.#taken.values()) if (!start || compare(row, start) < 0) start = row
    return start && { rank: start.rank, seq: start.seq }
  }

  peek(): Row | undefined {
    return this.#head[this.#first]
  }

  take(): Row {
    const row = this.#head[this.#first++] as Row
    if (this.#first > this.#length) {
      this.#head = this.#head.slice(this.#first)
      this.#first = 0
    }
    this.#taken.set(row.seq, row)
    this.#refill()
    return row
  }

  isTaken(position: Position): boolean {
    return this.#taken.has(position.seq)
  }

  insert(row: Row): void {
    this.#setup.store.create(this.#setup.prefix + positionKey(row), row)
    if (this.#horizon && compare(row, this.#horizon) >= 0) {
      this.#changes?.set(row.seq, row)
      return
    }
    const last = this.#length > 0 ? this.#head.at(-1) : undefined
    if (!last || compare(last, row) < 0) this.#head.push(row)
    else this.#head.splice(this.#indexFor(row), 0, row)
    const capacity = this.#setup.capacity()
    if (this.#length > capacity && !this.#changes) this.#horizon = this.#head.splice(this.#first + capacity)[0]
  }

  remove(position: Position): void {
    this.#setup.store.delete(this.#setup.prefix + positionKey(position))
    this.#changes?.set(position.seq, undefined)
    if (this.#taken.delete(position.seq)) return
    const index = this.#indexFor(position)
    if (this.#head[index]?.seq === position.seq) this.#head.splice(index, 1)
    this.#refill()
  }

  get #length(): number {
    return this.#head.length - this.#first
  }

  #indexFor(position: Position): number {
    let [low, high] = [this.#first, this.#head.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if (compare(this.#head[middle] as Row, position) < 0) low = middle + 1
      else high = middle
    }
    return low
  }

  #refill(): void {
    if (!this.#horizon || this.#changes) return
    const { store, prefix, capacity, onLoad } = this.#setup
    if (this.#length > capacity() / 4) return
    const wanted = capacity() - this.#length
    this.#changes = new Map()
    store
      .read<Row>(prefix + positionKey(this.#horizon), after(prefix), wanted + 1)
      .then((rows) => {
        this.#extend(rows, rows.splice(wanted)[0])
        onLoad()
      })
      .catch((error) => store.onFailure(error))
  }

  #extend(rows: Row[], horizon: Position | undefined): void {
    const changes = this.#changes as Map<number, Row | undefined>
    const loaded = rows.filter((row) => !changes.has(row.seq) && !this.#taken.has(row.seq))
    for (const row of changes.values()) if (row && (!horizon || compare(row, horizon) < 0)) loaded.push(row)
    this.#head = this.#head.concat(loaded.sort(compare))
    this.#horizon = horizon
    this.#changes = undefined
    this.#refill()
  }
}
