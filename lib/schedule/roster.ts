import TinyQueue from 'tinyqueue'
import type { Entry, Frontier, HostQueue, SkipReason } from '../frontier/frontier.js'
import type { Settings } from '../options/options.js'
import type { Clock } from './clock.js'
import { Host, type PhaseCounts, type Place } from './host.js'
import { Pace } from './pace.js'

const MIN_HOSTS = 256
const MAX_HOSTS = 10_000

export interface RosterContext {
  frontier: Frontier
  settings: Settings
  /** Of the visits to all hosts. */
  counts: PhaseCounts
  now: Clock
  /** Why an entry that was queued under other options should not be fetched under these. */
  screen(entry: Entry): SkipReason | undefined
  /** A host's sleep is over. */
  onWake(host: Host): void
}

/** The hosts that are claimed from the frontier, each where its state puts it: loading, busy, asleep or ready. */
export class Roster {
  readonly hosts = new Map<HostQueue, Host>()
  /** Ready hosts with a visit to repeat. They go first, and need no room under the page limit. */
  readonly repeating = new Set<Host>()
  /** Hosts whose queue's head is on its way. */
  readonly loading = new Set<Host>()
  readonly #ready = new TinyQueue<Place>([], (a, b) => a.rank - b.rank || a.tie - b.tie)
  readonly #toReview = new Set<Host>()
  #turns = 0

  constructor(private readonly context: RosterContext) {}

  changed(host: Host): void {
    this.#toReview.add(host)
  }

  /** Takes in the changes, and claims more hosts if there is use for them. */
  update(): void {
    do {
      for (const host of this.#toReview) {
        this.#toReview.delete(host)
        this.#review(host)
      }
      this.#claim()
    } while (this.#toReview.size > 0)
  }

  /** The ready host whose turn it is. It is not ready again until it has changed. */
  takeTurn(): Host | undefined {
    const host = this.#bestReady()?.host
    if (!host) return undefined
    host.place = undefined
    this.#turns = host.turns++
    return host
  }

  #bestReady(): Place | undefined {
    for (let place = this.#ready.peek(); place; place = this.#ready.peek()) {
      const { host } = place
      if (host.place === place && host.queue.peek()) return place
      this.#ready.pop()
      // A shared queue can take its head back, as when other hosts have used up this worker's part of the page limit.
      if (host.place === place) this.#review(host)
    }
    return undefined
  }

  /** Few enough that their connections stay warm, and enough that a slow one is found early. */
  get #usualHosts(): number {
    return Math.max(MIN_HOSTS, 2 * this.context.settings.concurrency)
  }

  #claim(): void {
    const { frontier, settings, counts } = this.context
    while (this.hosts.size < MAX_HOSTS && this.#wantsHost()) {
      const queue = frontier.claim(Math.max(1, (settings.concurrency - counts.inFlight) >> 2))
      if (!queue) return
      const host = new Host(queue, new Pace(queue.host, settings, queue.record), this.#turns)
      this.hosts.set(queue, host)
      this.#review(host)
    }
  }

  #wantsHost(): boolean {
    const { frontier, settings, counts } = this.context
    const { isShared, waitingRank } = frontier
    // A host that we hold and cannot serve is one that another worker could have.
    if (isShared) return !this.#bestReady() && this.loading.size + counts.inFlight <= settings.concurrency
    if (waitingRank === undefined) return false
    const beatsOurs = waitingRank < (this.#bestReady()?.rank ?? Infinity)
    return this.hosts.size < this.#usualHosts || (beatsOurs && this.loading.size < settings.concurrency)
  }

  #review(host: Host): void {
    const { queue, place } = host
    if (!this.hosts.has(queue)) return
    host.place = undefined
    this.repeating.delete(host)
    this.loading.delete(host)
    this.#skipUnwanted(queue)
    if (host.visits.size === 0 && (queue.drained || this.#shouldGiveWay(queue))) return this.#release(host)
    if (!queue.drained && !queue.peek()) this.loading.add(host)

    const { maxPagesPerHost, depth, order, concurrency } = this.context.settings
    const entry = host.nextEntry(maxPagesPerHost, depth !== Infinity && order === 'breadth')
    if ((!entry && host.due.length === 0) || host.isBusy(order === 'best') || this.#sleeps(host)) return
    if (host.due.length > 0) this.repeating.add(host)
    else if (entry) {
      const tie = concurrency === 1 ? entry.seq : host.turns
      host.place = place?.rank === entry.rank && place.tie === tie ? place : { host, rank: entry.rank, tie }
      if (host.place !== place) this.#ready.push(host.place)
    }
  }

  #skipUnwanted(queue: HostQueue): void {
    const { frontier, settings } = this.context
    const isFull = queue.record.pages >= settings.maxPagesPerHost
    for (let entry = queue.peek(); entry; entry = queue.peek()) {
      const skipped = isFull ? 'max-pages-per-host' : this.context.screen(entry)
      if (!skipped) return
      frontier.explore(queue, queue.take(), { skipped })
    }
  }

  #shouldGiveWay(queue: HostQueue): boolean {
    if (this.hosts.size <= this.#usualHosts) return false
    return (this.context.frontier.waitingRank ?? Infinity) < (queue.peek()?.rank ?? -Infinity)
  }

  #release(host: Host): void {
    clearTimeout(host.alarm)
    this.hosts.delete(host.queue)
    this.context.frontier.release(host.queue, host.pace.penalty)
  }

  #sleeps(host: Host): boolean {
    const wait = host.pace.wakeAt > 0 ? host.pace.wakeAt - this.context.now() : 0
    if (wait <= 0) return false
    host.alarm ??= setTimeout(() => {
      host.alarm = undefined
      this.context.onWake(host)
    }, Math.ceil(wait))
    return true
  }
}
