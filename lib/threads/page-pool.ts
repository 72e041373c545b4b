import { availableParallelism } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { parentPort, type ResourceLimits, threadId } from 'node:worker_threads'
import type { Piscina } from 'piscina'
import { lazy } from '../lazy.js'

const piscina = lazy<typeof import('piscina')>('piscina')

/** Bodies cross to the threads in slabs that are handed over and back, which costs one copy and no allocation. */
const SLAB_BYTES = 2 ** 20
const LOAD_LIMIT_MS = 3000

export interface Batch<Task> {
  slab: ArrayBuffer
  /** Where each body ends. The first begins at 0. */
  ends: number[]
  tasks: Task[]
}

export function bodiesOf({ slab, ends }: Batch<unknown>): Buffer[] {
  return ends.map((end, index) => Buffer.from(slab, ends[index - 1] ?? 0, end - (ends[index - 1] ?? 0)))
}

/** What a worker returns: its reply, and the slab to use again. */
export function replyTo({ slab }: Batch<unknown>, reply: unknown): unknown {
  const { move, transferableSymbol, valueSymbol } = piscina()
  return move({ [transferableSymbol]: [slab], [valueSymbol]: [reply, slab] } as never)
}

export function sayLoaded(): void {
  parentPort?.postMessage(threadId)
}

export interface PoolSetup<Reply, Result> {
  /** A module whose default export takes a batch, and which calls `sayLoaded` once its imports are in. */
  worker: URL
  workerData?: unknown
  threads: number
  resourceLimits?: ResourceLimits
  batchSize: number
  /** Turns a thread's reply into a result for each task. It hears each thread's replies in order. */
  unpack(reply: Reply): Result[]
}

interface OpenBatch<Task, Result> extends Batch<Task> {
  bytes: Uint8Array
  waiting: { resolve: (result: Result) => void; reject: (error: unknown) => void }[]
}

export function spareCores(): number {
  return availableParallelism() - 1
}

/** Works on page bodies in other threads. A message costs more than a small page does, so they go in batches. */
export class PagePool<Task, Reply, Result> {
  readonly #setup: PoolSetup<Reply, Result>
  readonly #pool: Piscina
  readonly #freeSlabs: Uint8Array[] = []
  readonly #loaded = new WeakSet<object>()
  #batch: OpenBatch<Task, Result> | undefined

  constructor(setup: PoolSetup<Reply, Result>) {
    this.#setup = setup
    const { worker, workerData, threads } = setup
    this.#pool = new (piscina().Piscina)({
      filename: worker.href,
      workerData,
      minThreads: 1,
      idleTimeout: 10_000,
      maxThreads: threads,
      // The next batch is there when a thread finishes one, however busy the main thread is.
      concurrentTasksPerWorker: 4,
      recordTiming: false,
      stricterFIFO: true,
      resourceLimits: this.#setup.resourceLimits,
      // Flags such as --input-type and loaders are meant for the user's program, and would break or slow ours.
      execArgv: [],
    })
    this.#pool.on('message', (id: number) => {
      for (const thread of this.#pool.threads) if (thread.threadId === id) this.#loaded.add(thread)
    })
    // A thread with no page in hand has failed. Any others carry on; with none left, the waiting pages fail too.
    this.#pool.on('error', () => {
      if (this.#pool.threads.length === 0) void this.#pool.destroy()
    })
  }

  run(body: Buffer, task: Task): Promise<Result> {
    if (this.#batch && (this.#batch.ends.at(-1) ?? 0) + body.length > this.#batch.bytes.length) this.#send()
    const batch = (this.#batch ??= this.#openBatch(body.length))
    const start = batch.ends.at(-1) ?? 0
    batch.bytes.set(body, start)
    batch.ends.push(start + body.length)
    const result = new Promise<Result>((resolve, reject) => batch.waiting.push({ resolve, reject }))
    if (batch.tasks.push(task) === this.#setup.batchSize) this.#send()
    return result
  }

  /** Node 24 can abort the whole process when a thread is stopped in the middle of an import, so that is waited out. */
  async close(): Promise<void> {
    this.#batch = undefined
    const deadline = performance.now() + LOAD_LIMIT_MS
    while (performance.now() < deadline && this.#pool.threads.some((thread) => !this.#loaded.has(thread)))
      await sleep(5)
    await this.#pool.destroy()
  }

  #openBatch(length: number): OpenBatch<Task, Result> {
    const free = length <= SLAB_BYTES ? this.#freeSlabs.pop() : undefined
    const bytes = free ?? Buffer.allocUnsafeSlow(Math.max(length, SLAB_BYTES))
    process.nextTick(() => this.#send())
    return { slab: bytes.buffer as ArrayBuffer, bytes, ends: [], tasks: [], waiting: [] }
  }

  #send(): void {
    if (!this.#batch) return
    const { slab, ends, tasks, waiting } = this.#batch
    this.#batch = undefined
    this.#pool.run({ slab, ends, tasks } satisfies Batch<Task>, { transferList: [slab] }).then(
      ([reply, returned]: [Reply, ArrayBuffer]) => {
        if (returned.byteLength === SLAB_BYTES) this.#freeSlabs.push(new Uint8Array(returned))
        for (const [index, result] of this.#setup.unpack(reply).entries()) waiting[index]?.resolve(result)
      },
      (error) => waiting.forEach(({ reject }) => reject(error)),
    )
  }
}
