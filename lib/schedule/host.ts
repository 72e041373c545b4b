import type { HostQueue, QueuedEntry } from '../frontier/frontier.js'
import type { Pace } from './pace.js'

/** A host that fails this many pages gets no new ones until some have had their retries. */
const MAX_POSTPONED = 64

/**
 * issued: on its way to the fetch. connecting, fetching: before and after the request has left.
 * postponed: waiting for another attempt, and holding no slot. fetched: on its way to being explored.
 */
export type Phase = 'issued' | 'connecting' | 'fetching' | 'postponed' | 'fetched' | 'closed'

/** One entry, from when it is taken until it is explored. */
export interface Visit {
  readonly entry: QueuedEntry
  readonly host: Host
  phase: Phase
  failures: number
  startedAt: number
  timer?: NodeJS.Timeout
}

export class PhaseCounts {
  issued = 0
  connecting = 0
  fetching = 0
  postponed = 0
  fetched = 0
  closed = 0

  /** Visits that hold a slot. */
  get inFlight(): number {
    return this.issued + this.connecting + this.fetching
  }

  get open(): number {
    return this.inFlight + this.postponed + this.fetched
  }
}

/** A claimed host, and the rules for when it may be given more. */
export class Host {
  readonly counts = new PhaseCounts()
  readonly visits = new Set<Visit>()
  /** Postponed visits whose time has come. */
  readonly due: Visit[] = []
  alarm: NodeJS.Timeout | undefined
  /** Its place among the ready hosts. Any other place that names it is out of date. */
  place: Place | undefined

  constructor(
    readonly queue: HostQueue,
    readonly pace: Pace,
    /** Rises with each visit, so that hosts are served evenly. */
    public turns: number,
  ) {}

  /** With `awaitsLinks`, a page keeps its slot until it is explored, since what it links to may well go next. */
  isBusy(awaitsLinks: boolean): boolean {
    // A delay runs from when a request leaves, which is not known while one waits in a buffer or is connecting.
    const unsent = this.counts.issued + this.counts.connecting
    const held = this.counts.inFlight + (awaitsLinks ? this.counts.fetched : 0)
    return held >= this.pace.window || (unsent > 0 && this.pace.interval > 0)
  }

  /** The next entry, unless it must wait for visits that are open. */
  nextEntry(maxPages: number, needsFinalDepth: boolean): QueuedEntry | undefined {
    const entry = this.queue.peek()
    if (!entry || this.counts.postponed >= MAX_POSTPONED) return undefined
    if (this.queue.record.pages + this.visits.size >= maxPages) return undefined
    if (needsFinalDepth) {
      // A shallower page may yet turn out to link or redirect to it.
      for (const visit of this.visits) if (visit.entry.depth < entry.depth) return undefined
    }
    return entry
  }
}

export interface Place {
  host: Host
  rank: number
  tie: number
}
