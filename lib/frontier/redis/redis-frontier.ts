import type {
  Ended,
  Ending,
  Entry,
  Frontier,
  FrontierListener,
  HostQueue,
  HostSize,
  QueuedEntry,
  Sighting,
  Table,
  Totals,
} from '../frontier.js'
import { idOf } from '../rules.js'
import type { Row } from './changes.js'
import { connect, redisFailure, refuseEviction } from './connection.js'
import { Holdings } from './holdings.js'
import { Jobs } from './jobs.js'
import { doing, Link } from './link.js'
import { Presence } from './presence.js'
import { Rounds } from './rounds.js'
import { Tables } from './tables.js'
import type { Turn, TurnRules } from './turn.js'

/** How often a worker with nothing to say asks for news, renews its leases, and looks for dead workers. */
const [NEWS_MS, HEARTBEAT_MS, MOURNING_MS] = [100, 2000, 500]

export interface RedisOptions {
  url: string
  name: string
  /** Short turns at first, so that every host is begun early; longer ones later, since a change of hands costs time. */
  allowance?: (pages: number) => number
}

/** The frontier as one of any number of workers sees it. Changes go to Redis in batches, one exchange at a time. */
export class RedisFrontier implements Frontier {
  readonly isShared = true
  readonly waitingRank = undefined
  restarts = 0
  largestHosts: HostSize[] = []
  readonly #jobs: Jobs
  readonly #rules: TurnRules
  readonly #rounds: Rounds
  readonly #holdings: Holdings
  readonly #presence: Presence
  readonly #tables: Tables
  readonly #timers: NodeJS.Timeout[] = []
  #listener: FrontierListener | undefined
  #maxPages = Infinity
  #seedsEnded = false
  #isClosing = false

  private constructor(
    private readonly link: Link,
    options: RedisOptions,
  ) {
    this.#rules = {
      isExact: false,
      credit: Infinity,
      allowance: options.allowance ?? ((pages) => Math.min(Math.max(3, pages + 1), 256)),
    }
    this.#rounds = new Rounds(
      () => this.#round().catch((error) => Promise.reject(redisFailure(link.url, error))),
      (error) => this.#listener?.failed(error),
    )
    this.#presence = new Presence(link, this.#rounds)
    this.#jobs = new Jobs(link.redis, link.prefix, link.worker)
    this.#holdings = new Holdings(this.#jobs, this.#rounds, this.#rules)
    this.#tables = new Tables(link, this.#rounds)
    link.redis.on('ready', () => this.restarts++)
  }

  static async open(options: RedisOptions): Promise<RedisFrontier> {
    const link = new Link(await connect(options.url), options.url, options.name)
    let frontier: RedisFrontier | undefined
    try {
      await refuseEviction(link.redis)
      await link.join()
      frontier = new RedisFrontier(link, options)
      await frontier.#start()
      return frontier
    } catch (error) {
      if (frontier) await frontier.#jobs.close(false)
      link.redis.disconnect()
      throw redisFailure(link.url, error)
    }
  }

  get totals(): Totals {
    return this.link.totals
  }

  get workers(): number {
    return this.link.workers
  }

  get exhausted(): boolean {
    return this.#presence.isEveryoneDone
  }

  listen(listener: FrontierListener, { maxPages = Infinity, isOrderExact = false } = {}): void {
    this.#listener = listener
    this.#maxPages = maxPages
    Object.assign(this.#rules, { isExact: isOrderExact, credit: maxPages === Infinity ? Infinity : 0 })
  }

  endSeeds(): void {
    this.#seedsEnded = true
  }

  add(sightings: Sighting[]): void {
    for (const sighting of sightings) {
      const settled = sighting.skipped ? undefined : this.#holdings.expect(sighting.entry)
      this.#rounds.send({ id: idOf(sighting.entry), apply: (changes) => changes.add(sighting), settled })
    }
  }

  claim(appetite = 1): HostQueue | undefined {
    return this.#holdings.claim(appetite)
  }

  release(queue: HostQueue, penalty = 0): void {
    if (penalty !== queue.record.penalty) this.#rounds.sendWithNext(doing(['HSET', 'penalties', queue.host, penalty]))
    this.#holdings.release(queue as Turn)
  }

  sleep(queue: HostQueue, until: number): void {
    this.#rounds.sendWithNext(doing(['HSET', 'sleeps', queue.host, until]))
  }

  explore(queue: HostQueue, entry: QueuedEntry, ending: Ending): void {
    const [turn, id] = [queue as Turn, idOf(entry)]
    turn.open--
    if (ending.outcome) turn.record.pages++
    this.#rounds.send({ id, apply: (changes) => changes.end(entry, ending), settled: () => turn.taken.delete(id) })
    if (ending.outcome) this.#rounds.send(doing(['HSET', `pending:${this.link.worker}`, entry.seq, id]))
  }

  replace(queue: HostQueue, entry: QueuedEntry, next: Entry): void {
    const [turn, id] = [queue as Turn, idOf(entry)]
    turn.open--
    const arrived = this.#holdings.expect(next)
    const settled = (): void => {
      turn.taken.delete(id)
      arrived?.()
    }
    this.#rounds.send({ id, apply: (changes) => changes.enqueue(next.url === id ? next : { ...next, id }), settled })
  }

  deliver(seqs: number[]): void {
    for (let at = 0; at < seqs.length; at += 1000)
      this.#rounds.send(doing(['HDEL', `pending:${this.link.worker}`, ...seqs.slice(at, at + 1000)]))
  }

  deliverAll(alongside: () => void): Promise<void> {
    this.#rounds.send(doing(['DEL', `pending:${this.link.worker}`]))
    alongside()
    return this.commit()
  }

  async requeue(choose: (ended: Ended) => Entry | undefined): Promise<void> {
    for await (const ended of this.ended()) {
      const entry = choose(ended)
      if (entry)
        this.#rounds.send({ id: idOf(entry), apply: (changes) => changes.undo(idOf(entry), ended.entry.seq, entry) })
      await this.congestion()
    }
    await this.commit()
  }

  async *ended(): AsyncGenerator<Ended> {
    await this.commit()
    for await (const [, json] of this.link.scan('urls')) {
      const row: Row = JSON.parse(json)
      if (!row.queued) yield row
    }
  }

  table<Value>(name: string): Table<Value> {
    return this.#tables.table(name)
  }

  commit(): Promise<void> {
    return this.#rounds.commit()
  }

  congestion(): Promise<void> | undefined {
    return this.#rounds.congestion()
  }

  async close(): Promise<void> {
    if (this.#isClosing) return
    this.#isClosing = true
    this.#listener = undefined
    for (const timer of this.#timers) clearInterval(timer)
    let hasLeftInOrder = false
    try {
      await this.commit()
      this.#holdings.releaseAll()
      await this.#presence.dismiss(this.link.worker)
      await this.commit()
      hasLeftInOrder = true
    } finally {
      await this.#jobs.close(hasLeftInOrder)
      this.link.redis.disconnect()
    }
  }

  async #start(): Promise<void> {
    await this.#jobs.start()
    await this.#beat()
    await this.commit()
    this.#every(NEWS_MS, () => this.commit())
    this.#every(HEARTBEAT_MS, () => this.#beat())
    this.#every(MOURNING_MS, () => this.#jobs.mourn((worker) => this.#presence.dismiss(worker)))
  }

  /** Never twice at once: calls that piled up while Redis was away would all run when it came back. */
  #every(ms: number, work: () => Promise<void>): void {
    let running: Promise<unknown> | undefined
    const run = (): void => {
      running ??= work().then(
        () => (running = undefined),
        (error) => this.#listener?.failed(redisFailure(this.link.url, error)),
      )
    }
    this.#timers.push(setInterval(run, ms))
  }

  async #beat(): Promise<void> {
    await this.#jobs.showLife()
    if (this.#isClosing) return
    this.#presence.announce()
    await this.#holdings.renew()
    await this.#holdings.offer(await this.link.unsentTurns())
    this.largestHosts = await this.link.largestHosts()
  }

  async #round(): Promise<void> {
    if (!this.#isClosing) await this.#holdings.take()
    if (!this.#isClosing) this.#presence.note(this.#isDone)
    const batch = this.#rounds.depart()
    const errand = this.#holdings.errand(this.#isClosing ? Infinity : this.#maxPages)
    const reply = await this.link.exchange(batch, errand.ended, errand.questions)

    for (const change of batch) change.settled?.()
    await errand.settle(reply)
    for (const turn of this.#holdings.claimed.values()) this.#listener?.changed(turn)
    this.#listener?.changed()
    if (this.#holdings.wantsRows) this.#rounds.soon()
  }

  get #isDone(): boolean {
    const { totals, added } = this.link
    return totals.fetched >= this.#maxPages || (this.#seedsEnded && totals.queued === 0 && added > 0)
  }
}
