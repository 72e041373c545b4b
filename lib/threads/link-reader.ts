import { type PageReading, type ReadTask, readPage } from '../page/read.js'
import type { LinkReply } from './link-worker.js'
import { PagePool, spareCores } from './page-pool.js'

/** A crawl that brings markup this fast is worth a thread's start and memory. */
const [BUSY_PAGES, BUSY_BYTES, BUSY_WITHIN_MS] = [4, 2 ** 17, 100]
/** Smaller pages cost less to read than to send, and larger ones too much to copy. */
const [MIN_SENT_BYTES, MAX_SENT_BYTES] = [2 ** 10, 2 ** 23]

/** Reads pages for their links: on this thread, or on a second one once that pays. */
export class LinkReader {
  isThreaded = false
  #pool: PagePool<ReadTask, LinkReply, PageReading> | undefined
  readonly #tables = new Map<number, string[]>()
  #lately = { since: 0, pages: 0, bytes: 0 }

  read(body: Buffer, task: ReadTask): PageReading | Promise<PageReading> {
    if (body.length < MIN_SENT_BYTES || body.length > MAX_SENT_BYTES) return readPage(body, task)
    if (this.#pool && this.isThreaded) return this.#pool.run(body, task)
    if (!this.#pool && this.#isBusy(body.length) && spareCores() > 0) this.#startThread(body, task)
    return readPage(body, task)
  }

  async close(): Promise<void> {
    await this.#pool?.close()
  }

  #isBusy(bytes: number): boolean {
    const now = performance.now()
    if (now - this.#lately.since > BUSY_WITHIN_MS) this.#lately = { since: now, pages: 0, bytes: 0 }
    this.#lately.bytes += bytes
    return ++this.#lately.pages >= BUSY_PAGES && this.#lately.bytes >= BUSY_BYTES
  }

  /** No page waits for its start: it takes over once it has read a first one for practice. */
  #startThread(body: Buffer, task: ReadTask): void {
    this.#pool = new PagePool({
      worker: new URL('link-worker.js', import.meta.url),
      threads: 1,
      batchSize: 32,
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
      unpack: (reply) => this.#unpack(reply),
    })
    this.#pool.run(body, task).then(
      () => (this.isThreaded = true),
      () => {},
    )
  }

  #unpack({ threadId, readings, numbers }: LinkReply): PageReading[] {
    let start = 0
    return readings.map(({ title, assets, base, nofollow, fingerprint, checksum, from, urls, end }) => {
      if (from === 0) this.#tables.set(threadId, [])
      const table = this.#tables.get(threadId)!
      for (const url of urls) table.push(url)
      const links = { table, numbers: numbers.subarray(start, (start = end)) }
      return { title, links, assets, base, nofollow, fingerprint, checksum }
    })
  }
}
