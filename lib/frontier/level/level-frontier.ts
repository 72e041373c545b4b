import { codeOf } from '../../errors.js'
import { hostOf } from '../../url/parts.js'
import type {
  Ended,
  Ending,
  Entry,
  Frontier,
  FrontierListener,
  HostQueue,
  HostSize,
  Position,
  QueuedEntry,
  Sighting,
  Table,
  Totals,
} from '../frontier.js'
import { idOf, improved, improves, numbered, reopened, seqKey, tally } from '../rules.js'
import { discardDatabase, openFolder } from './folder.js'
import { type ClaimedQueue, HostLine } from './host-line.js'
import { after, PENDING, TOTALS, tableKey, tablePrefix, URLS } from './keys.js'
import { Store } from './store.js'
import { recoverSummary, type Summary } from './summary.js'
import { type UrlRow, UrlRows } from './url-rows.js'

export interface LevelOptions {
  /** With no folder, a temporary one. */
  state?: string | undefined
  /** Forget everything but these tables. */
  freshExcept?: string[] | undefined
}

export class LevelFrontier implements Frontier {
  readonly isShared = false
  readonly workers = 1
  readonly restarts = 0
  readonly #store: Store
  readonly #summary: Summary
  readonly #hosts: HostLine
  readonly #urls: UrlRows
  #listener: FrontierListener | undefined
  #failure: Error | undefined
  #changed = false

  private constructor(store: Store, summary: Summary) {
    this.#store = store
    this.#summary = summary
    this.#urls = new UrlRows(store, summary.lastSeq)
    store.onFailure = (error) => {
      this.#failure ??= error
      this.#listener?.failed(error)
    }
    store.beforeCommit = () => {
      this.#hosts.saveClaimed()
      if (this.#changed) store.put(TOTALS, summary)
      this.#changed = false
    }
    this.#hosts = new HostLine(store, summary.lastSeq === 0, summary.largestHosts, (queue) =>
      this.#listener?.changed(queue),
    )
  }

  static async open(options: LevelOptions): Promise<LevelFrontier> {
    try {
      return await LevelFrontier.#open(options)
    } catch (error) {
      if (codeOf(error) !== 'STATE_DAMAGED' || !options.freshExcept || !options.state) throw error
      discardDatabase(options.state)
      return LevelFrontier.#open(options)
    }
  }

  static async #open({ state, freshExcept }: LevelOptions): Promise<LevelFrontier> {
    const folder = await openFolder(state)
    try {
      const store = await Store.open(folder)
      const frontier = new LevelFrontier(store, await recoverSummary(store, freshExcept))
      await frontier.#requeueUndelivered()
      return frontier
    } catch (error) {
      await folder.close()
      throw error
    }
  }

  get totals(): Totals {
    return this.#summary.totals
  }

  get largestHosts(): HostSize[] {
    return this.#summary.largestHosts
  }

  get waitingRank(): number | undefined {
    return this.#hosts.waitingRank
  }

  get exhausted(): boolean {
    return this.#hosts.exhausted
  }

  listen(listener: FrontierListener): void {
    this.#listener = listener
    if (this.#failure) listener.failed(this.#failure)
  }

  add(sightings: Sighting[]): void {
    const grown = new Set<HostQueue | undefined>()
    for (const sighting of sightings) {
      const admitted = this.#admit(sighting)
      if (admitted?.skipped) this.#end(numbered(admitted.entry, 0), { skipped: admitted.skipped })
      else if (admitted) grown.add(this.#enqueue(admitted.entry))
    }
    for (const queue of grown) this.#listener?.changed(queue)
  }

  claim(): HostQueue | undefined {
    return this.#hosts.claim()
  }

  release(queue: HostQueue): void {
    this.#hosts.release(queue as ClaimedQueue)
  }

  sleep(queue: HostQueue, until: number): void {
    this.#hosts.sleep(queue as ClaimedQueue, until)
  }

  explore(queue: HostQueue, entry: QueuedEntry, ending: Ending): void {
    this.#dequeue(queue.host, entry)
    this.#end(entry, ending)
    if (ending.outcome) this.#store.create(PENDING + seqKey(entry.seq), [entry.seq, idOf(entry)])
  }

  replace(queue: HostQueue, entry: QueuedEntry, next: Entry): void {
    this.#dequeue(queue.host, entry)
    const grown = this.#enqueue(next.url === idOf(entry) ? next : { ...next, id: idOf(entry) })
    this.#listener?.changed(grown)
  }

  deliver(seqs: number[]): void {
    for (const seq of seqs) this.#store.delete(PENDING + seqKey(seq))
  }

  async deliverAll(alongside: () => void): Promise<void> {
    this.#noteClearing('pending')
    alongside()
    await this.#store.clear(PENDING, after(PENDING))
    this.#noteClearing(undefined)
  }

  async requeue(choose: (ended: Ended) => Entry | undefined): Promise<void> {
    for await (const ended of this.ended()) {
      const entry = choose(ended)
      if (entry) this.#reopen(ended, entry)
    }
  }

  async *ended(): AsyncGenerator<Ended> {
    for await (const rows of this.#store.scan<UrlRow>(URLS)) yield* rows.filter((row) => 'entry' in row)
  }

  table<Value>(name: string): Table<Value> {
    const prefix = tablePrefix(name)
    const store = this.#store
    return {
      get: async (key) => store.get(prefix + tableKey(key)),
      put: (key, value) => store.put(prefix + tableKey(key), value),
      async *values() {
        for await (const rows of store.scan<Value>(prefix)) yield* rows
      },
    }
  }

  commit(): Promise<void> {
    return this.#store.commit()
  }

  congestion(): Promise<void> | undefined {
    return this.#store.congestion()
  }

  close(): Promise<void> {
    this.#listener = undefined
    return this.#store.close()
  }

  /** What to store for a sighting, after taking out what it supersedes. */
  #admit(sighting: Sighting): Sighting | undefined {
    const { entry } = sighting
    const known = this.#urls.get(idOf(entry))
    if (!known) return sighting
    if ('entry' in known) {
      const admitted = reopened(sighting, known)
      if (admitted && !admitted.entry.quiet) this.#count(known, -1)
      return admitted
    }
    if (sighting.skipped || !improves(entry, known)) return undefined
    const host = hostOf(entry.url)
    const queued = this.#hosts.untaken(host, known)
    if (!queued) return undefined
    this.#dequeue(host, queued)
    return { entry: improved(entry, queued) }
  }

  #enqueue(entry: Entry): HostQueue | undefined {
    const { rank, depth, kind } = entry
    const seq = ++this.#summary.lastSeq
    this.#urls.put(idOf(entry), { rank, seq, depth, kind })
    this.totals.queued++
    this.#changed = true
    return this.#hosts.insert(hostOf(entry.url), numbered(entry, seq))
  }

  #dequeue(host: string, position: Position): void {
    this.#hosts.remove(host, position)
    this.totals.queued--
    this.#changed = true
  }

  #end(entry: QueuedEntry, { outcome, skipped }: Ending): void {
    const ended = { entry: skipped ? { ...entry, seq: ++this.#summary.lastSeq } : entry, outcome, skipped }
    this.#urls.put(idOf(entry), ended)
    this.#count(ended, 1)
  }

  #reopen(ended: Ended, entry: Entry): void {
    this.#count(ended, -1)
    this.#enqueue(entry)
  }

  #count(ended: Ended, by: 1 | -1): void {
    tally(this.totals, ended, by)
    if (ended.outcome) this.#hosts.count(hostOf(ended.entry.url), 0, by)
    this.#changed = true
  }

  #noteClearing(clearing: Summary['clearing']): void {
    this.#summary.clearing = clearing
    this.#changed = true
  }

  async #requeueUndelivered(): Promise<void> {
    for await (const marks of this.#store.scan<[number, string]>(PENDING)) {
      for (const [seq, id] of marks) {
        const row = this.#urls.get(id)
        // A URL that has been queued again since is left to its later visit.
        if (row && 'entry' in row && row.entry.seq === seq) this.#reopen(row, row.entry)
        this.deliver([seq])
      }
    }
  }
}
