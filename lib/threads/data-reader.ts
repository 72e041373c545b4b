import { codeOf } from '../errors.js'
import type { ExtractPlan } from '../extract/plan.js'
import type { DataResult, DataTask } from './data-worker.js'
import { PagePool, spareCores } from './page-pool.js'

/** More would wait on the main thread, which has the fetching and the writing to do. */
const MAX_THREADS = 6
const BATCH_SIZE = 8

/** Extracts data in other threads, where a page that takes too long or too much memory can fail alone. */
export class DataReader {
  readonly #pool: PagePool<DataTask, DataResult[], DataResult>
  readonly capacity: number
  #lastRetry: Promise<unknown> = Promise.resolve()

  constructor(plan: ExtractPlan) {
    const threads = Math.min(spareCores() + 1, MAX_THREADS)
    this.capacity = threads * BATCH_SIZE * 3
    const worker = new URL('data-worker.js', import.meta.url)
    this.#pool = new PagePool({
      worker,
      workerData: plan,
      threads,
      batchSize: BATCH_SIZE,
      unpack: (results) => results,
    })
  }

  async read(body: Buffer, task: DataTask): Promise<DataResult> {
    const result = await this.#tryToRead(body, task)
    if (result) return result
    // A thread has died with several pages in hand. One at a time, only the cause will do it again.
    const retry = this.#lastRetry.then(() => this.#tryToRead(body, task))
    this.#lastRetry = retry
    return (await retry) ?? { failure: 'it needed too much memory' }
  }

  close(): Promise<void> {
    return this.#pool.close()
  }

  #tryToRead(body: Buffer, task: DataTask): Promise<DataResult | undefined> {
    return this.#pool
      .run(body, task)
      .catch((error) => (codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? undefined : Promise.reject(error)))
  }
}
