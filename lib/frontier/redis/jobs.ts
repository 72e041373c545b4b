import { type Job, Queue, Worker } from 'bullmq'
import type { Redis } from 'ioredis'
import type { UnsentTurn } from './exchange.js'

/** A worker that is silent this long is taken for dead: its hosts go to others, and its undelivered pages are queued. */
const LEASE_MS = 10_000
const STALLED_CHECK_MS = 2000
const TIDY = { removeOnComplete: true, removeOnFail: true }
const PRIORITY_STEPS = 4096

export type TurnJob = Job<{ host: string }>

/**
 * What BullMQ does for us. A job is one host's turn: its lock is the lease, its delay the host's sleep, and the check
 * for stalled jobs hands a dead worker's hosts on. Each worker also keeps putting off a job that reports its death.
 */
export class Jobs {
  readonly #turns: Queue
  readonly #turnTaker: Worker
  readonly #deaths: Queue
  readonly #mourner: Worker
  #obituary: Job | undefined
  #obituaries = 0

  constructor(
    connection: Redis,
    prefix: string,
    private readonly worker: string,
    onDeath: (worker: string) => Promise<void>,
  ) {
    const shared = { connection, prefix, streams: { events: { maxLen: 100 } } }
    const leases = {
      connection,
      prefix,
      lockDuration: LEASE_MS,
      stalledInterval: STALLED_CHECK_MS,
      maxStalledCount: 1e9,
    }
    this.#turns = new Queue('hosts', shared)
    this.#deaths = new Queue('deaths', shared)
    // With no processor: a turn is taken only when the scheduler has room for it.
    this.#turnTaker = new Worker('hosts', null, leases)
    this.#mourner = new Worker('deaths', (job) => onDeath(job.data.worker), leases)
    // The same fault reaches the next exchange, which reports it.
    for (const part of [this.#turns, this.#deaths]) part.on('error', () => {})
    for (const part of [this.#turnTaker, this.#mourner]) part.on('error', () => {})
  }

  async start(): Promise<void> {
    await this.#turnTaker.startStalledCheckTimer()
    await this.showLife()
  }

  async showLife(): Promise<void> {
    try {
      if (this.#obituary) return await this.#obituary.changeDelay(LEASE_MS)
    } catch {
      // We were too slow, and it has been acted on.
    }
    const options = { ...TIDY, delay: LEASE_MS, attempts: 100, jobId: `${this.worker}-${this.#obituaries++}` }
    this.#obituary = await this.#deaths.add('death', { worker: this.worker }, options)
  }

  /** Sending a turn twice is harmless. */
  async send(turns: UnsentTurn[]): Promise<void> {
    const jobs = turns.map(({ id, host, rank, rate, wakeAt }) => {
      const delay = Math.max(0, Number(wakeAt) - Date.now())
      return {
        name: 'turn',
        data: { host },
        opts: { ...TIDY, jobId: id, delay, priority: priorityOf(Number(rank), rate) },
      }
    })
    if (jobs.length > 0) await this.#turns.addBulk(jobs)
  }

  async take(count: number): Promise<TurnJob[]> {
    const next = (): Promise<TurnJob | undefined> => this.#turnTaker.getNextJob(this.worker, { block: false })
    const first = await next()
    const rest = first ? await Promise.all(Array.from({ length: count - 1 }, next)) : []
    return [first, ...rest].filter((job) => job !== undefined)
  }

  /** False if the lease has run out. */
  async keep(job: TurnJob): Promise<boolean> {
    return (await job.extendLock(this.worker, LEASE_MS)) === 1
  }

  async finish(job: TurnJob): Promise<void> {
    // If the lease has run out, whoever takes the job next finds that it no longer stands for the host.
    await job.moveToCompleted(null, this.worker, false).catch(() => {})
  }

  async close(hasLeftInOrder: boolean): Promise<void> {
    if (hasLeftInOrder) await this.#obituary?.remove().catch(() => {})
    await Promise.allSettled([
      this.#turnTaker.close(true),
      this.#mourner.close(true),
      this.#turns.close(),
      this.#deaths.close(),
    ])
  }
}

/** BullMQ has 21 bits of priority: nine for the best entry's rank, and the rest for slow hosts, which end last. */
function priorityOf(rank: number, rate: number): number {
  const step = Math.round(256 + 40 * Math.sign(rank) * Math.log2(1 + 4 * Math.abs(rank)))
  return 1 + Math.max(0, Math.min(step, 510)) * PRIORITY_STEPS + Math.min(Math.round(rate), PRIORITY_STEPS - 1)
}
