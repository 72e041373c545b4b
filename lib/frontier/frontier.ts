/**
 * The contract between a crawl and the place where it is kept.
 *
 * A URL is *queued* on its host, *taken* by the scheduler, *explored* once its links are stored, and *delivered* once
 * its output is safe. Whatever was not delivered when a crawl stopped is queued again when it opens.
 *
 * A back end stores and orders; it knows nothing of politeness, scope or limits. Its changes take effect in the order
 * of the calls, and a crash keeps a prefix of them, never half of one call.
 */

import type { Trail } from '../topic/focus.js'

export type SkipReason =
  | 'scope'
  | 'depth'
  | 'robots'
  | 'nofollow'
  | 'logout'
  | 'url-length'
  | 'repeated-segment'
  | 'trap'
  | 'similar'
  | 'include'
  | 'exclude'
  | 'follow'
  | 'off-topic'
  | 'max-pages-per-host'

/** What came of fetching a URL, as far as later runs need it. */
export interface Outcome {
  status: number | null
  error?: string
  bytes: number
  etag?: string
  modified?: string
  /** The URL that gave the validators, if redirects were followed to it. */
  at?: string
  /** Of the content, if the page has ever been read and has not gone since. */
  hash?: number
}

export interface Entry {
  url: string
  /** What makes it a duplicate, where that is not its URL. */
  id?: string
  /** A queue gives the lowest rank first, and equal ranks in order of arrival. */
  rank: number
  /** Its rank is a score, which a later sighting may better, and does not follow from its depth. */
  scored?: true
  depth: number
  parent?: string
  seed: string
  /** What its scope is measured from, if the seed has moved. */
  root?: string
  /** Absent for an ordinary page. `sitemaps` stands for finding those of a site. */
  kind?: 'asset' | 'external' | 'sitemap' | 'sitemaps'
  /** The redirects, or sitemap indexes, that led here. */
  via?: string[]
  /** How many URLs of `via` had been asked for when a response last set a new cookie. */
  cookieAt?: number
  /** The parent's fingerprint, where this URL lies below the parent's and so could be the same page again. */
  parentPrint?: number
  /** How its branch has fared, in a crawl with a topic. */
  trail?: Trail
  httpFallback?: true
  input?: Record<string, unknown>
  /** The last outcome, on a refresh. */
  previous?: Outcome
  /** It has a record already, and is fetched only for its links. */
  quiet?: true
}

export interface Position {
  rank: number
  /** Unique within a crawl. */
  seq: number
}

export type QueuedEntry = Entry & Position

/** A URL that a page or a seed list names. */
export interface Sighting {
  entry: Entry
  /** Remember it, for the counts and for a later run with other limits, but do not queue it. */
  skipped?: SkipReason
  /** Queue it though it has been fetched. */
  again?: boolean
}

/** How a taken entry ends. Only one with an `outcome` is a page, and waits to be delivered. */
export interface Ending {
  outcome?: Outcome
  skipped?: SkipReason
}

export type Ended = Ending & { entry: QueuedEntry }

export interface HostRecord {
  /** Entries not yet explored. */
  queued: number
  pages: number
  /** No request before this time, in milliseconds since 1970. */
  wakeAt: number
  /** The milliseconds between requests that its last holder had slowed down to. */
  penalty?: number
}

export interface HostSize {
  host: string
  pages: number
  queued: number
}

/** One host's entries. Whoever has claimed it is alone in taking from it. */
export interface HostQueue {
  readonly host: string
  readonly record: Readonly<HostRecord>
  /** True when nothing is left to take. While it is false and `peek` gives nothing, the head is on its way. */
  readonly drained: boolean
  peek(): QueuedEntry | undefined
  take(): QueuedEntry
}

export interface Totals {
  queued: number
  fetched: number
  failed: number
  broken: number
  bytes: number
  errors: Record<string, number>
  skipped: Record<string, number>
}

/** Small facts kept with the crawl, such as cookies. */
export interface Table<Value> {
  get(key: string): Promise<Value | undefined>
  put(key: string, value: Value): void
  values(): AsyncIterable<Value>
}

export interface FrontierListener {
  /** The head of a claimed queue has changed or, with no queue, there may be a host to claim. */
  changed(queue?: HostQueue): void
  failed(error: Error): void
}

export interface Frontier {
  /** Other processes work on the same crawl, so hosts are claimed sparingly and tables may change under us. */
  readonly isShared: boolean
  /** How many processes have it open. */
  readonly workers: number
  /** Rises when the store may have lost its latest changes, though this process lived on. */
  readonly restarts: number
  readonly totals: Readonly<Totals>
  readonly largestHosts: readonly HostSize[]
  /** The rank of the best entry among the hosts that can be claimed now. */
  readonly waitingRank: number | undefined
  /** True when no host with entries is left, other than those claimed through this frontier. */
  readonly exhausted: boolean
  /** A shared frontier must know the page limit, to divide it, and whether a head may ever be slightly out of date. */
  listen(listener: FrontierListener, needs?: { maxPages: number; isOrderExact: boolean }): void
  /** This process has no more seeds to add. */
  endSeeds?(): void

  /** Queues the URLs that are new, and moves up queued ones that were found by a better way. It keeps the entries. */
  add(sightings: Sighting[]): void
  /** If it has none at hand, a shared frontier goes to fetch as many as `appetite`. */
  claim(appetite?: number): HostQueue | undefined
  /** Every entry taken from it must have been explored or replaced. A shared frontier hands `penalty` on. */
  release(queue: HostQueue, penalty?: number): void
  /** Notes when the host may next be asked, for whoever claims it later. */
  sleep(queue: HostQueue, until: number): void
  explore(queue: HostQueue, entry: QueuedEntry, ending: Ending): void
  /** Puts another request in the place of a taken one, under the same identity. */
  replace(queue: HostQueue, entry: QueuedEntry, next: Entry): void
  deliver(seqs: number[]): void
  /** Delivers everything explored, and runs `alongside` so that its changes are part of the same step. */
  deliverAll(alongside: () => void): Promise<void>
  /** Offers every ended URL to `choose`, and queues the entries that it returns. */
  requeue(choose: (ended: Ended) => Entry | undefined): Promise<void>

  /** Every URL that has ended. A skipped one has a `seq` above that of any skipped before it. */
  ended(): AsyncIterable<Ended>

  table<Value>(name: string): Table<Value>
  /** Resolves once every change so far is safe. */
  commit(): Promise<void>
  /** Resolves when more changes may be made. Undefined if they may be now. */
  congestion(): Promise<void> | undefined
  close(): Promise<void>
}
