import { isFailure } from '../frontier/rules.js'
import type { Row } from './records.js'
import { Shortlist } from './shortlist.js'

const MAX_SLOWEST = 15

/** How often each value came. */
export class Counts<T> extends Map<T, number> {
  add(value: T, times = 1): void {
    this.set(value, (this.get(value) ?? 0) + times)
  }
}

export class Totals {
  pages = 0
  bytes = 0
  firstSeed: string | undefined
  hasOtherSeeds = false
  lastFetch = Number.NEGATIVE_INFINITY
  readonly statuses = new Counts<number | null>()
  readonly depths = new Counts<number>()
  /** Of responses only: the time that it takes to get none says nothing of a page. */
  readonly times = new Counts<number>()
  readonly errors = new Counts<string>()
  readonly slowest = new Shortlist<Row>(MAX_SLOWEST)

  add(row: Row): void {
    this.pages++
    this.bytes += row.bytes ?? 0
    this.firstSeed ??= row.seed
    this.hasOtherSeeds ||= row.seed !== undefined && row.seed !== this.firstSeed
    const fetchedAt = Date.parse(row.fetchedAt ?? '')
    if (fetchedAt > this.lastFetch) this.lastFetch = fetchedAt
    this.statuses.add(row.status)
    if (row.depth !== undefined) this.depths.add(row.depth)
    if (isFailure(row)) this.errors.add(row.error ?? `HTTP_${row.status}`)
    if (row.ms === undefined || row.status === null) return
    this.times.add(row.ms)
    this.slowest.add(row, row.ms)
  }

  /** The time within which `share` of the responses came. */
  percentile(share: number): number | undefined {
    let left = share * this.slowest.count
    return [...this.times].sort(([a], [b]) => a - b).find(([, count]) => (left -= count) <= 0)?.[0]
  }
}
