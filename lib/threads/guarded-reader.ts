import { codeOf } from '../errors.js'
import type { PageFacts } from '../html/facts.js'
import type { Content } from '../page/content.js'
import type { Guarded } from './guarded-worker.js'
import { PagePool, spareCores } from './page-pool.js'

/** More would wait on the main thread, which has the fetching and the writing to do. */
const MAX_THREADS = 6
const BATCH_SIZE = 8

/** Reads pages in other threads, where a page that takes too long or too much memory can fail alone. */
export class GuardedReader<Result> {
  readonly #pool: PagePool<PageFacts, Guarded<Result>[], Guarded<Result>>
  readonly capacity: number
  #lastRetry: Promise<unknown> = Promise.resolve()

  /** `maker`, an export of `module`, takes `plan`, and gives the function that reads a page. */
  constructor(module: URL, maker: string, plan: unknown) {
    const threads = Math.min(spareCores() + 1, MAX_THREADS)
    this.capacity = threads * BATCH_SIZE * 3
    const worker = new URL('guarded-worker.js', import.meta.url)
    this.#pool = new PagePool({
      worker,
      workerData: { module: module.href, maker, plan },
      threads,
      batchSize: BATCH_SIZE,
      unpack: (results) => results,
    })
  }

  /** Only successful text responses are read. */
  async read({ url, head, body, isSuccess, isText }: Content): Promise<Guarded<Result>> {
    if (!body || !isSuccess || !isText) return {}
    const task = { url, contentType: head?.contentType, charset: head?.charset }
    const result = await this.#tryToRead(body, task)
    if (result) return result
    // A thread has died with several pages in hand. One at a time, only the cause will do it again.
    const retry = this.#lastRetry.then(() => this.#tryToRead(body, task))
    this.#lastRetry = retry
    return (await retry) ?? ({ failure: 'it needed too much memory' } as Guarded<Result>)
  }

  close(): Promise<void> {
    return this.#pool.close()
  }

  #tryToRead(body: Buffer, task: PageFacts): Promise<Guarded<Result> | undefined> {
    return this.#pool
      .run(body, task)
      .catch((error) => (codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? undefined : Promise.reject(error)))
  }
}
