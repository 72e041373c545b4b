import { crc32 } from 'node:zlib'
import type { Ended, Entry, Position } from '../frontier.js'
import { URLS } from './keys.js'
import type { Store } from './store.js'

export type Queued = Position & Pick<Entry, 'depth' | 'kind'>
export type UrlRow = Queued | Ended

/** 16 MB. It clears 98% of new URLs in a crawl of 10 million, and slowly fewer beyond. */
const FILTER_WORD_BITS = 22
const MIN_MISSES = 20_000
/** Reading this many keys in order costs as much as one miss. */
const KEYS_A_MISS = 8

/**
 * What is known of each URL. In a large crawl most that are asked about are new, and each such miss searches every
 * level of the database and hastens its compactions. So once misses have cost what it will, a Bloom filter is built.
 */
export class UrlRows {
  #filter: Int32Array | undefined
  #isFilterWhole = false
  #missesToGo: number

  constructor(
    private readonly store: Store,
    storedUrls: number,
  ) {
    this.#missesToGo = MIN_MISSES + Math.ceil(storedUrls / KEYS_A_MISS)
  }

  get(id: string): UrlRow | undefined {
    if (this.#isFilterWhole && !mayHold(this.#filter!, id)) return undefined
    const row = this.store.get<UrlRow>(URLS + id)
    // If the build fails, so will the reads that it was to spare, and those are reported.
    if (!row && --this.#missesToGo === 0) this.#buildFilter().catch(() => {})
    return row
  }

  put(id: string, row: UrlRow): void {
    if (this.#filter) add(this.#filter, id)
    this.store.put(URLS + id, row)
  }

  async #buildFilter(): Promise<void> {
    const filter = (this.#filter = new Int32Array(2 ** FILTER_WORD_BITS))
    for await (const keys of this.store.keys(URLS)) for (const key of keys) add(filter, key.slice(URLS.length))
    this.#isFilterWhole = true
  }
}

function add(filter: Int32Array, id: string): void {
  const hash = crc32(id)
  filter[hash >>> (32 - FILTER_WORD_BITS)]! |= bitsOf(hash)
}

function mayHold(filter: Int32Array, id: string): boolean {
  const hash = crc32(id)
  return (~filter[hash >>> (32 - FILTER_WORD_BITS)]! & bitsOf(hash)) === 0
}

/** Four bits of one word, so that a question costs one read of memory. */
function bitsOf(hash: number): number {
  const mixed = Math.imul(hash, 0x9e3779b1)
  return (1 << (mixed >>> 27)) | (1 << (mixed >>> 22)) | (1 << (mixed >>> 17)) | (1 << (mixed >>> 12))
}
