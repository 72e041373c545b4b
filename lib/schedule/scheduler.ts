import type { Ending, Entry, Frontier, HostQueue } from '../frontier/frontier.js'
import type { Settings } from '../options/options.js'
import type { Clock } from './clock.js'
import { type Host, type Phase, PhaseCounts, type Visit } from './host.js'
import { Roster, type RosterContext } from './roster.js'

/** Pages that may be between the fetch and `dedupe`. Buffers hold far fewer; only lost tickets get this far. */
const MAX_FETCHED = 10_000

export type End = 'finished' | 'limit' | 'stopped'

export interface SchedulerListener {
  /** Returns whether it wants another. */
  issue(visit: Visit): boolean
  end(reason: End): void
  fail(error: unknown): void
}

/** Issues visits, follows each through its phases, and decides when the crawl is over. */
export class Scheduler {
  readonly counts = new PhaseCounts()
  readonly #roster: Roster
  #listener: SchedulerListener | undefined
  #wanted = false
  #pumpIsDue = false
  #seedsEnded = false
  #stopped = false

  constructor(
    private readonly frontier: Frontier,
    private readonly settings: Settings,
    screen: RosterContext['screen'],
    readonly now: Clock,
  ) {
    this.#roster = new Roster({
      frontier,
      settings,
      counts: this.counts,
      now,
      screen,
      onWake: (host) => this.#changed(host),
    })
  }

  get hosts(): ReadonlyMap<HostQueue, Host> {
    return this.#roster.hosts
  }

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
    if (host) this.#roster.changed(host)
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
    this.#roster.update()
    if (!this.#wanted || !this.#hasSlot()) return undefined
    const [repeating] = this.#roster.repeating
    const visit = repeating ? repeating.due.shift() : this.#openVisit()
    if (visit) this.#move(visit, 'issued')
    return visit
  }

  #hasSlot(): boolean {
    const { inFlight, fetched } = this.counts
    // One at a time, the order is exact: nothing is chosen until all that bears on the choice is known.
    if (this.settings.concurrency === 1)
      return inFlight + fetched === 0 && (this.#roster.loading.size === 0 || this.#roster.repeating.size > 0)
    return inFlight < this.settings.concurrency && fetched < MAX_FETCHED
  }

  #openVisit(): Visit | undefined {
    const isAtLimit = this.frontier.totals.fetched + this.counts.open >= this.settings.maxPages
    const host = isAtLimit ? undefined : this.#roster.takeTurn()
    if (!host) return undefined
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
}
