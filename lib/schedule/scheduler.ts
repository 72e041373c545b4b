import TinyQueue from 'tinyqueue'
import type { Ending, Entry, Frontier, HostQueue, SkipReason } from '../frontier/frontier.js'
import type { Settings } from '../options/options.js'
import type { Clock } from './clock.js'
import { Host, type Phase, PhaseCounts, type Place, type Visit } from './host.js'
import { Pace } from './pace.js'

const MIN_HOSTS = 256
const MAX_HOSTS = 10_000
/** Pages that may be between the fetch and `dedupe`. Buffers hold far fewer; only lost tickets get this far. */
const MAX_FETCHED = 10_000

export type End = 'finished' | 'limit' | 'stopped'

export interface SchedulerListener {
  /** Returns whether it wants another. */
  issue(visit: Visit): boolean
  end(reason: End): void
  fail(error: unknown): void
}

/** Decides which host is asked next, and when the crawl is over. */
export class Scheduler {
  readonly counts = new PhaseCounts()
  readonly hosts = new Map<HostQueue, Host>()
  readonly #ready = new TinyQueue<Place>([], (a, b) => a.rank - b.rank || a.tie - b.tie)
  /** Ready hosts with a visit to repeat. They go first, and need no room under the page limit. */
  readonly #repeating = new Set<Host>()
  readonly #loading = new Set<Host>()
  readonly #toReview = new Set<Host>()
  #listener: SchedulerListener | undefined
  #turns = 0
  #wanted = false
  #pumpIsDue = false
  #seedsEnded = false
  #stopped = false

  constructor(
    private readonly frontier: Frontier,
    private readonly settings: Settings,
    /** Why an entry that was queued under other options should not be fetched under these. */
    private readonly screen: (entry: Entry) => SkipReason | undefined,
    readonly now: Clock,
  ) {}

  run(listener: SchedulerListener): void {
    this.#listener = listener
    const { maxPages, order, depth } = this.settings
    this.frontier.listen(
      {
        changed: (queue) => this.#changed(queue && this.hosts.get(queue)),
        failed: (error) => listener.fail(error),
      },
      { maxPages, isOrderExact: order !== 'breadth' || depth !== Infinity },
    )
    this.want()
  }

  want(): void {
    this.#wanted = true
    this.#changed()
  }

  endSeeds(): void {
    this.#seedsEnded = true
    this.frontier.endSeeds?.()
    this.#changed()
  }

  /** Issues nothing more. What is not yet being fetched stays queued for a later run. */
  stop(): void {
    this.#stopped = true
    for (const host of this.hosts.values()) {
      clearTimeout(host.alarm)
      for (const visit of host.visits) if (visit.phase === 'postponed') this.abandon(visit)
    }
    this.#changed()
  }

  /** Stops, and never touches the frontier again. */
  halt(): void {
    this.#listener = undefined
    this.stop()
  }

  /** Asks to make the visit's request now. If the host has gone to sleep since it was issued, it is postponed. */
  begin(visit: Visit): boolean {
    const { pace, counts } = visit.host
    visit.startedAt = this.now()
    if (this.#stopped || pace.wakeAt > visit.startedAt || (pace.interval > 0 && counts.connecting > 0)) {
      this.postpone(visit, 0)
      return false
    }
    this.#move(visit, 'connecting')
    return true
  }

  /** The request has left, or the attempt has failed before it could. */
  sent(visit: Visit): void {
    if (visit.phase !== 'connecting') return
    if (visit.host.pace.interval > 0) this.pauseHost(visit.host, visit.host.pace.interval)
    this.#move(visit, 'fetching')
  }

  pauseHost(host: Host, ms: number): void {
    host.pace.pause(this.now(), ms)
    if (this.#listener) this.frontier.sleep(host.queue, Math.ceil(host.pace.wakeAt))
    this.#changed(host)
  }

  postpone(visit: Visit, ms: number): void {
    if (this.#stopped) return this.abandon(visit)
    this.#move(visit, 'postponed')
    const makeDue = (): void => {
      visit.host.due.push(visit)
      this.#changed(visit.host)
    }
    if (ms > 0) visit.timer = setTimeout(makeDue, ms)
    else makeDue()
  }

  fetched(visit: Visit): void {
    this.#move(visit, 'fetched')
  }

  explored(visit: Visit, ending: Ending): void {
    if (this.#listener) this.frontier.explore(visit.host.queue, visit.entry, ending)
    this.abandon(visit)
  }

  replaced(visit: Visit, next: Entry): void {
    if (this.#listener) this.frontier.replace(visit.host.queue, visit.entry, next)
    this.abandon(visit)
  }

  /** Lets go of a visit. Unless it was explored, the next run makes it again. */
  abandon(visit: Visit): void {
    clearTimeout(visit.timer)
    visit.host.visits.delete(visit)
    this.#move(visit, 'closed')
  }

  #move(visit: Visit, phase: Phase): void {
    for (const counts of [this.counts, visit.host.counts]) {
      counts[visit.phase]--
      counts[phase]++
    }
    visit.phase = phase
    this.#changed(visit.host)
  }

  /** Decisions wait for the end of the event loop's turn, so they see whole steps and are made many at a time. */
  #changed(host?: Host): void {
    if (host) this.#toReview.add(host)
    if (this.#pumpIsDue) return
    this.#pumpIsDue = true
    setImmediate(this.#pump)
  }

  readonly #pump = (): void => {
    const listener = this.#listener
    try {
      if (!listener) return
      for (let visit = this.#nextVisit(); visit; visit = this.#nextVisit()) this.#wanted = listener.issue(visit)
      const end = this.#end()
      if (!end) return
      this.halt()
      listener.end(end)
    } catch (error) {
      listener?.fail(error)
    } finally {
      this.#pumpIsDue = false
    }
  }

  /** The one place that decides whether the crawl is over. */
  #end(): End | undefined {
    if (this.counts.open > 0) return undefined
    if (this.#stopped) return 'stopped'
    if (this.frontier.isShared) {
      if (!this.frontier.exhausted) return undefined
      return this.frontier.totals.queued > 0 ? 'limit' : 'finished'
    }
    if (this.#seedsEnded && this.hosts.size === 0 && this.frontier.exhausted) return 'finished'
    const { fetched } = this.frontier.totals
    const hasMore = this.hosts.size > 0 || !this.frontier.exhausted
    // With nothing queued, seeds that are still to come decide between the two; but an idle pipe must not hold us.
    return fetched >= this.settings.maxPages && (hasMore || this.counts.closed > 0) ? 'limit' : undefined
  }

  #nextVisit(): Visit | undefined {
    if (this.#stopped) return undefined
    do {
      for (const host of this.#toReview) {
        this.#toReview.delete(host)
        this.#review(host)
      }
      this.#claimHosts()
    } while (this.#toReview.size > 0)
    if (!this.#wanted || !this.#hasSlot()) return undefined
    const [repeating] = this.#repeating
    const visit = repeating ? repeating.due.shift() : this.#openVisit()
    if (visit) this.#move(visit, 'issued')
    return visit
  }

  #hasSlot(): boolean {
    const { inFlight, fetched } = this.counts
    // One at a time, the order is exact: nothing is chosen until all that bears on the choice is known.
    if (this.settings.concurrency === 1)
      return inFlight + fetched === 0 && (this.#loading.size === 0 || this.#repeating.size > 0)
    return inFlight < this.settings.concurrency && fetched < MAX_FETCHED
  }

  #openVisit(): Visit | undefined {
    const host = this.#bestReady()?.host
    if (!host || this.frontier.totals.fetched + this.counts.open >= this.settings.maxPages) return undefined
    host.place = undefined
    this.#turns = host.turns++
    const visit: Visit = {
      entry: host.queue.take(),
      host,
      phase: 'closed',
      failures: 0,
      startedAt: 0,
      timer: undefined,
    }
    host.visits.add(visit)
    return visit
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
    return Math.max(MIN_HOSTS, 2 * this.settings.concurrency)
  }

  #claimHosts(): void {
    while (this.hosts.size < MAX_HOSTS && this.#wantsHost()) {
      const queue = this.frontier.claim(Math.max(1, (this.settings.concurrency - this.counts.inFlight) >> 2))
      if (!queue) return
      const host = new Host(queue, new Pace(queue.host, this.settings, queue.record), this.#turns)
      this.hosts.set(queue, host)
      this.#review(host)
    }
  }

  #wantsHost(): boolean {
    const { isShared, waitingRank } = this.frontier
    // A host that we hold and cannot serve is one that another worker could have.
    if (isShared) return !this.#bestReady() && this.#loading.size + this.counts.inFlight <= this.settings.concurrency
    if (waitingRank === undefined) return false
    const beatsOurs = waitingRank < (this.#bestReady()?.rank ?? Infinity)
    return this.hosts.size < this.#usualHosts || (beatsOurs && this.#loading.size < this.settings.concurrency)
  }

  /** Puts a host where its state says: released, loading, busy, asleep or ready. */
  #review(host: Host): void {
    const { queue, place } = host
    if (!this.hosts.has(queue)) return
    host.place = undefined
    this.#repeating.delete(host)
    this.#loading.delete(host)
    this.#skipUnwanted(queue)
    if (host.visits.size === 0 && (queue.drained || this.#shouldGiveWay(queue))) return this.#release(host)
    if (!queue.drained && !queue.peek()) this.#loading.add(host)

    const { maxPagesPerHost, depth, order } = this.settings
    const entry = host.nextEntry(maxPagesPerHost, depth !== Infinity && order === 'breadth')
    if ((!entry && host.due.length === 0) || host.isBusy(order === 'best') || this.#sleeps(host)) return
    if (host.due.length > 0) this.#repeating.add(host)
    else if (entry) {
      const tie = this.settings.concurrency === 1 ? entry.seq : host.turns
      host.place = place?.rank === entry.rank && place.tie === tie ? place : { host, rank: entry.rank, tie }
      if (host.place !== place) this.#ready.push(host.place)
    }
  }

  #skipUnwanted(queue: HostQueue): void {
    const isFull = queue.record.pages >= this.settings.maxPagesPerHost
    for (let entry = queue.peek(); entry; entry = queue.peek()) {
      const skipped = isFull ? 'max-pages-per-host' : this.screen(entry)
      if (!skipped) return
      this.frontier.explore(queue, queue.take(), { skipped })
    }
  }

  #shouldGiveWay(queue: HostQueue): boolean {
    if (this.hosts.size <= this.#usualHosts) return false
    return (this.frontier.waitingRank ?? Infinity) < (queue.peek()?.rank ?? -Infinity)
  }

  #release(host: Host): void {
    clearTimeout(host.alarm)
    this.hosts.delete(host.queue)
    this.frontier.release(host.queue, host.pace.penalty)
  }

  #sleeps(host: Host): boolean {
    const wait = host.pace.wakeAt > 0 ? host.pace.wakeAt - this.now() : 0
    if (wait <= 0) return false
    host.alarm ??= setTimeout(() => {
      host.alarm = undefined
      this.#changed(host)
    }, Math.ceil(wait))
    return true
  }
}
