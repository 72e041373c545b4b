import { type PageReading, type ReadTask, readPage } from '../page/read.js'
import type { LinkReply } from './link-worker.js'
import { PagePool, spareCores } from './page-pool.js'
import { applyUpdate } from './url-code.js'

/** A crawl that brings markup this fast is held back by the processor, and is worth a thread's start and memory. */
const BUSY_BYTES = 2 ** 21
const BUSY_WITHIN_MS = 250
/** Smaller pages cost less to read than to send, and larger ones too much to copy. */
const [MIN_SENT_BYTES, MAX_SENT_BYTES] = [2 ** 10, 2 ** 23]

/** Reads pages for their links: on this thread, or on a second one once that pays. */
export class LinkReader {
  #pool: PagePool<ReadTask, LinkReply, PageReading> | undefined
  readonly #tables = new Map<number, string[]>()
  #windowStart = 0
  #windowBytes = 0

  get isThreaded(): boolean {
    return this.#pool !== undefined
  }

  read(body: Buffer, task: ReadTask): PageReading | Promise<PageReading> {
    if (body.length < MIN_SENT_BYTES || body.length > MAX_SENT_BYTES) return readPage(body, task)
    if (!this.#pool && this.#isBusy(body.length) && spareCores() > 0) {
      const worker = new URL('link-worker.js', import.meta.url)
      this.#pool = new PagePool({
        worker,
        threads: 1,
        batchSize: 32,
        resourceLimits: { maxYoungGenerationSizeMb: 6 },
        unpack: (reply) => this.#unpack(reply),
      })
    }
    return this.#pool?.run(body, task) ?? readPage(body, task)
  }

  async close(): Promise<void> {
    await this.#pool?.close()
  }

  #isBusy(bytes: number): boolean {
    const now = performance.now()
    if (now - this.#windowStart > BUSY_WITHIN_MS) [this.#windowStart, this.#windowBytes] = [now, 0]
    return (this.#windowBytes += bytes) > BUSY_BYTES
  }

  #unpack({ threadId, update, readings, links }: LinkReply): PageReading[] {
    const table = this.#tables.get(threadId) ?? []
    this.#tables.set(threadId, table)
    applyUpdate(table, update)
    let next = 0
    return readings.map((reading) => {
      const urls: string[] = []
      for (const end = next + reading.links; next < end; next++) urls.push(table[links[next] as number] as string)
      return { ...reading, links: urls }
    })
  }
}
