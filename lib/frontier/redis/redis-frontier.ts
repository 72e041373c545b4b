import { CrawlError } from '../../errors.js'
import { hostOf } from '../../url/parts.js'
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
import type { Change, Row } from './changes.js'
import { connect, redisFailure } from './connection.js'
import type { UnsentTurn } from './exchange.js'
import { Jobs } from './jobs.js'
import { prefixOf, REDIS_FORMAT } from './keys.js'
import { doing, Link } from './link.js'
import { Tables } from './tables.js'
import { Turn, type TurnRules } from './turn.js'

/** How often a worker with nothing to say asks for news, and how often it renews its leases. */
const [NEWS_MS, HEARTBEAT_MS] = [100, 2000]
const MAX_WAITING_CHANGES = 5000
const WANTED_CREDIT = 64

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
  readonly #turns = new Set<Turn>()
  readonly #claimed = new Map<string, Turn>()
  readonly #tables: Tables
  readonly #timers: NodeJS.Timeout[] = []
  #waiting: Change[] = []
  #released: Turn[] = []
  #listener: FrontierListener | undefined
  #maxPages = Infinity
  #appetite = 0
  #lookedInVainAt = -Infinity
  #seedsEnded = false
  #idleAt = -1
  #isClosing = false
  #lastRound: Promise<void> = Promise.resolve()
  #nextRound: Promise<void> | undefined

  private constructor(
    private readonly link: Link,
    private readonly options: RedisOptions,
  ) {
    this.#rules = {
      isExact: false,
      credit: Infinity,
      allowance: options.allowance ?? ((pages) => Math.min(Math.max(3, pages + 1), 256)),
    }
    this.#jobs = new Jobs(link.redis, link.prefix, link.worker, (worker) => this.#dismiss(worker))
    this.#tables = new Tables(link, options.url, (change) => this.#change(change))
    link.redis.on('ready', () => this.restarts++)
  }

  static async open(options: RedisOptions): Promise<RedisFrontier> {
    const link = new Link(await connect(options.url), prefixOf(options.name))
    const frontier = new RedisFrontier(link, options)
    try {
      await link.redis.hsetnx(link.key('totals'), 'format', REDIS_FORMAT)
      if (Number(await link.redis.hget(link.key('totals'), 'format')) > REDIS_FORMAT) {
        throw new CrawlError(
          'STATE_TOO_NEW',
          `The crawl ${options.name} was made by a newer crawlpipe. Use that version.`,
        )
      }
      await frontier.#jobs.start()
      await frontier.#beat()
    } catch (error) {
      await frontier.#disconnect(false)
      throw redisFailure(options.url, error)
    }
    frontier.#every(NEWS_MS, () => frontier.commit())
    frontier.#every(HEARTBEAT_MS, () => frontier.#beat())
    return frontier
  }

  get totals(): Totals {
    return this.link.totals
  }

  get workers(): number {
    return this.link.workers
  }

  /** Not before every worker has found nothing left to do, since one that has died may have left pages undelivered. */
  get exhausted(): boolean {
    return this.#idleAt === this.link.added && this.link.isEveryoneIdle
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
      const settled = sighting.skipped ? undefined : this.#expect(sighting.entry)
      this.#change({ id: idOf(sighting.entry), apply: (changes) => changes.add(sighting), settled })
    }
  }

  claim(appetite = 1): HostQueue | undefined {
    const offered = [...this.#turns].find((turn) => turn.isLoaded && !this.#claimed.has(turn.host))
    if (offered) this.#claimed.set(offered.host, offered)
    else if (performance.now() - this.#lookedInVainAt > NEWS_MS / 2) this.#soon()
    this.#appetite = offered ? 0 : appetite
    return offered
  }

  release(queue: HostQueue): void {
    if (this.#claimed.get(queue.host) === queue) this.#claimed.delete(queue.host)
    this.#turns.delete(queue as Turn)
    this.#released.push(queue as Turn)
    this.#soon()
  }

  sleep(queue: HostQueue, until: number): void {
    this.#waiting.push(doing(['HSET', 'sleeps', queue.host, until]))
  }

  explore(queue: HostQueue, entry: QueuedEntry, ending: Ending): void {
    const [turn, id] = [queue as Turn, idOf(entry)]
    turn.open--
    if (ending.outcome) turn.record.pages++
    this.#change({ id, apply: (changes) => changes.end(entry, ending), settled: () => turn.taken.delete(id) })
    if (ending.outcome) this.#change(doing(['HSET', `pending:${this.link.worker}`, entry.seq, id]))
  }

  replace(queue: HostQueue, entry: QueuedEntry, next: Entry): void {
    const [turn, id] = [queue as Turn, idOf(entry)]
    turn.open--
    const arrived = this.#expect(next)
    const settled = (): void => {
      turn.taken.delete(id)
      arrived?.()
    }
    this.#change({ id, apply: (changes) => changes.enqueue(next.url === id ? next : { ...next, id }), settled })
  }

  deliver(seqs: number[]): void {
    for (let at = 0; at < seqs.length; at += 1000)
      this.#change(doing(['HDEL', `pending:${this.link.worker}`, ...seqs.slice(at, at + 1000)]))
  }

  deliverAll(alongside: () => void): Promise<void> {
    this.#change(doing(['DEL', `pending:${this.link.worker}`]))
    alongside()
    return this.commit()
  }

  async requeue(choose: (ended: Ended) => Entry | undefined): Promise<void> {
    for await (const ended of this.ended()) {
      const entry = choose(ended)
      if (entry)
        this.#change({ id: idOf(entry), apply: (changes) => changes.undo(idOf(entry), ended.entry.seq, entry) })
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
    this.#nextRound ??= this.#lastRound = this.#lastRound.then(() =>
      this.#round().catch((error) => Promise.reject(redisFailure(this.options.url, error))),
    )
    return this.#nextRound
  }

  congestion(): Promise<void> | undefined {
    return this.#waiting.length >= MAX_WAITING_CHANGES ? this.commit() : undefined
  }

  async close(): Promise<void> {
    if (this.#isClosing) return
    this.#isClosing = true
    this.#listener = undefined
    for (const timer of this.#timers) clearInterval(timer)
    let hasLeftInOrder = false
    try {
      await this.commit()
      for (const turn of this.#turns) this.release(turn)
      await this.#dismiss(this.link.worker)
      await this.commit()
      hasLeftInOrder = true
    } finally {
      await this.#disconnect(hasLeftInOrder)
    }
  }

  async #disconnect(hasLeftInOrder: boolean): Promise<void> {
    await this.#jobs.close(hasLeftInOrder)
    this.link.redis.disconnect()
  }

  #change(change: Change): void {
    this.#waiting.push(change)
    this.#soon()
  }

  #soon(): void {
    if (!this.#nextRound) this.commit().catch((error) => this.#listener?.failed(error))
  }

  #every(ms: number, work: () => Promise<void>): void {
    this.#timers.push(
      setInterval(
        () => void work().catch((error) => this.#listener?.failed(redisFailure(this.options.url, error))),
        ms,
      ),
    )
  }

  /** Tells a claimed host that an entry is on its way, and gives the function that tells it of the arrival. */
  #expect({ url }: Entry): (() => void) | undefined {
    const turn = this.#claimed.get(hostOf(url))
    if (!turn) return undefined
    turn.arriving++
    return () => {
      turn.arriving--
      turn.noteGrowth()
    }
  }

  /** Queues again what a worker explored but did not deliver, and strikes it from the list. */
  async #dismiss(worker: string): Promise<void> {
    await this.commit()
    for await (const [seq, id] of this.link.scan(`pending:${worker}`)) {
      this.#change({ id, apply: (changes) => changes.undo(id, Number(seq)) })
      await this.congestion()
    }
    this.#change(doing(['DEL', `pending:${worker}`], ['HDEL', 'workers', worker], ['HDEL', 'credit', worker]))
    await this.commit()
  }

  async #beat(): Promise<void> {
    await this.#jobs.showLife()
    if (this.#isClosing) return
    this.#change(doing(['HSET', 'workers', this.link.worker, this.#idleAt]))
    await Promise.all([...this.#turns].map(async (turn) => (turn.isVoid ||= !(await this.#jobs.keep(turn.job)))))
    await this.#send(await this.link.unsentTurns())
    this.largestHosts = await this.link.largestHosts()
    await this.commit()
  }

  async #send(turns: UnsentTurn[]): Promise<void> {
    if (turns.length === 0) return
    await this.#jobs.send(turns)
    this.#lookedInVainAt = -Infinity
    for (const { id } of turns) this.#waiting.push(doing(['HDEL', 'unsent', id]))
  }

  async #takeTurns(): Promise<void> {
    if (this.#appetite === 0 || this.#isClosing || performance.now() - this.#lookedInVainAt < NEWS_MS / 2) return
    const jobs = await this.#jobs.take(this.#appetite)
    for (const job of jobs) this.#turns.add(new Turn(job, this.#rules))
    if (jobs.length > 0) this.#appetite = 0
    else this.#lookedInVainAt = performance.now()
  }

  async #round(): Promise<void> {
    // Changes made in the same turn of the event loop travel together.
    await new Promise(setImmediate)
    await this.#takeTurns()
    this.#nextRound = undefined
    this.#noteIdleness()
    const [batch, released] = [this.#waiting, this.#released]
    ;[this.#waiting, this.#released] = [[], []]
    const loading = [...this.#turns].filter((turn) => turn.wanted > 0)
    const heads = loading.map(({ host, wanted }) => ({ host, count: wanted }))
    const ended = released.filter((turn) => !turn.isVoid).map(({ host, job, rate }) => ({ host, ended: job.id, rate }))
    const [credit, creditBefore] = [this.#creditRequest(), this.#rules.credit]
    const reply = await this.link.exchange(batch, ended, { heads, credit })

    for (const change of batch) change.settled?.()
    for (const [at, head] of reply.heads.entries()) loading[at]?.load(head)
    // Less what has been taken meanwhile.
    if (credit) this.#rules.credit = reply.credit - (creditBefore - this.#rules.credit)
    await Promise.all([this.#send(reply.unsent), ...released.map(({ job }) => this.#jobs.finish(job))])
    for (const turn of this.#claimed.values()) this.#listener?.changed(turn)
    this.#listener?.changed()
    if ([...this.#turns].some((turn) => turn.wanted > 0)) this.#soon()
  }

  #creditRequest(): { limit: number; open: number; wanted: number } | undefined {
    if (this.#maxPages === Infinity || this.#isClosing) return undefined
    const turns = [...this.#turns]
    const open = turns.reduce((sum, turn) => sum + turn.open, 0)
    return { limit: this.#maxPages, open, wanted: turns.length > 0 ? WANTED_CREDIT : 0 }
  }

  #noteIdleness(): void {
    const { totals, added, worker } = this.link
    const isDone = totals.fetched >= this.#maxPages || (this.#seedsEnded && totals.queued === 0 && added > 0)
    const idleAt = isDone && !this.#waiting.some(({ id }) => id !== undefined) ? added : -1
    if (idleAt !== this.#idleAt && !this.#isClosing) this.#waiting.push(doing(['HSET', 'workers', worker, idleAt]))
    this.#idleAt = idleAt
  }
}
