import { type Job, Queue, Worker } from 'bullmq'
import type { Redis } from 'ioredis'
import type { UnsentTurn } from './exchange.js'

/** A worker that is silent this long is taken for dead: its hosts go to others, and its undelivered pages are queued. */
const LEASE_MS = 10_000
const STALLED_CHECK_MS = 2000
/** Time for the living to reconnect and show it, after Redis has been away. */
const GRACE_MS = 4000
const PRIORITY_STEPS = 4096

/** A job that this worker has taken, and so a host that no other may ask. */
export class Lease {
  readonly id: string
  readonly host: string

  constructor(
    private readonly job: Job<{ host: string }>,
    /** When we asked for the lock, which lasts from some later moment. */
    private lockedAt: number,
  ) {
    this.id = job.id as string
    this.host = job.data.host
  }

  /** A worker that cannot reach Redis is not told that its hosts have gone to others. */
  get mayHaveRunOut(): boolean {
    return performance.now() - this.lockedAt > LEASE_MS
  }

  /** False if it has run out. */
  async renew(): Promise<boolean> {
    const askedAt = performance.now()
    if ((await this.job.extendLock(this.job.token as string, LEASE_MS)) !== 1) return false
    this.lockedAt = askedAt
    return true
  }

  finish(): Promise<void> {
    return finish(this.job)
  }
}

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
  #ids = 0
  #reconnectedAt = -Infinity

  constructor(
    connection: Redis,
    prefix: string,
    private readonly worker: string,
  ) {
    // The version check is also what prints warnings about the eviction policy.
    const common = { connection, prefix, skipVersionCheck: true }
    const shared = { ...common, streams: { events: { maxLen: 100 } } }
    const leases = { ...common, lockDuration: LEASE_MS, stalledInterval: STALLED_CHECK_MS, maxStalledCount: 1e9 }
    this.#turns = new Queue('hosts', shared)
    this.#deaths = new Queue('deaths', shared)
    // With no processor: a turn is taken only when the scheduler has room for it. BullMQ's own loop would also
    // reopen its connection when closed during an outage, and keep the process alive.
    this.#turnTaker = new Worker('hosts', null, leases)
    this.#mourner = new Worker('deaths', null, leases)
    connection.on('ready', () => (this.#reconnectedAt = performance.now()))
    // The same fault reaches the next exchange, which reports it.
    for (const part of [this.#turns, this.#deaths]) part.on('error', () => {})
    for (const part of [this.#turnTaker, this.#mourner]) part.on('error', () => {})
  }

  async start(): Promise<void> {
    await Promise.all([this.#turnTaker.startStalledCheckTimer(), this.#mourner.startStalledCheckTimer()])
  }

  async showLife(): Promise<void> {
    try {
      if (this.#obituary) return await this.#obituary.changeDelay(LEASE_MS)
    } catch {
      // We were too slow, and it has been acted on.
    }
    const options = { removeOnComplete: true, delay: LEASE_MS, jobId: this.#uniqueId() }
    this.#obituary = await this.#deaths.add('death', { worker: this.worker }, options)
  }

  /** If we die before `dismiss` is done, the job stalls and another worker does it. */
  async mourn(dismiss: (worker: string) => Promise<void>): Promise<void> {
    while (performance.now() - this.#reconnectedAt > GRACE_MS) {
      const job = await this.#next(this.#mourner)
      if (!job) return
      if (job.data.worker !== this.worker) await dismiss(job.data.worker)
      await finish(job)
    }
  }

  /** Sending a turn twice is harmless. */
  async send(turns: UnsentTurn[]): Promise<void> {
    const jobs = turns.map(({ id, host, rank, rate, wakeAt }) => {
      const delay = Math.max(0, Number(wakeAt) - Date.now())
      return {
        name: 'turn',
        data: { host },
        opts: { removeOnComplete: true, jobId: id, delay, priority: priorityOf(Number(rank), rate) },
      }
    })
    await this.#turns.addBulk(jobs)
  }

  async take(count: number): Promise<Lease[]> {
    const next = async (): Promise<Lease | undefined> => {
      const askedAt = performance.now()
      const job = await this.#next(this.#turnTaker)
      return job && new Lease(job, askedAt)
    }
    const first = await next()
    const rest = first ? await Promise.all(Array.from({ length: count - 1 }, next)) : []
    return [first, ...rest].filter((lease) => lease !== undefined)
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

  /** A stalled job may come back to the same worker, so each lock has a token of its own. */
  #next(taker: Worker): Promise<Job | undefined> {
    return taker.getNextJob(this.#uniqueId(), { block: false })
  }

  #uniqueId(): string {
    return `${this.worker}-${this.#ids++}`
  }
}

/** It fails if the lock has run out. Whoever takes the job next then finds out whether anything is left to do. */
async function finish(job: Job): Promise<void> {
  await job.moveToCompleted(null, job.token as string, false).catch(() => {})
}

/** BullMQ has 21 bits of priority: nine for the best entry's rank, and the rest for slow hosts, which end last. */
function priorityOf(rank: number, rate: number): number {
  const step = Math.round(256 + 40 * Math.sign(rank) * Math.log2(1 + 4 * Math.abs(rank)))
  return 1 + Math.max(0, Math.min(step, 510)) * PRIORITY_STEPS + Math.min(Math.round(rate), PRIORITY_STEPS - 1)
}
