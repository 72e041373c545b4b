import { type PageReading, type ReadTask, readPage } from '../page/read.js'
import type { LinkReply } from './link-worker.js'
import { PagePool, spareCores } from './page-pool.js'

/** A thread wins back its start and its memory only in a crawl that is this long, and brings markup this fast. */
const [LONG_PAGES, LONG_BYTES] = [2000, 2 ** 26]
const [BUSY_BYTES, BUSY_WITHIN_MS] = [2 ** 19, 100]
/** Smaller pages cost less to read than to send, and larger ones too much to copy. */
const [MIN_SENT_BYTES, MAX_SENT_BYTES] = [2 ** 10, 2 ** 23]

/** Reads pages for their links: on this thread, or on a second one once that pays. */
export class LinkReader {
  isThreaded = false
  #pool: PagePool<ReadTask, LinkReply, PageReading> | undefined
  readonly #tables = new Map<number, string[]>()
  readonly #inAll = { pages: 0, bytes: 0 }
  #lately = { since: 0, bytes: 0 }

  /** `queued` is how many more pages are known to be coming. */
  read(body: Buffer, task: ReadTask, queued: number): PageReading | Promise<PageReading> {
    if (body.length < MIN_SENT_BYTES || body.length > MAX_SENT_BYTES) return readPage(body, task)
    if (this.#pool && this.isThreaded) return this.#pool.run(body, task)
    if (!this.#pool && this.#isWorthThread(body.length, queued)) this.#startThread(body, task)
    return readPage(body, task)
  }

  async close(): Promise<void> {
    await this.#pool?.close()
  }

  #isWorthThread(bytes: number, queued: number): boolean {
    const now = performance.now()
    if (now - this.#lately.since > BUSY_WITHIN_MS) this.#lately = { since: now, bytes: 0 }
    this.#lately.bytes += bytes
    this.#inAll.bytes += bytes
    const isLong = ++this.#inAll.pages + queued >= LONG_PAGES || this.#inAll.bytes >= LONG_BYTES
    return isLong && this.#lately.bytes >= BUSY_BYTES && spareCores() > 0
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
