import type { Readable } from 'node:stream'
import { type Row, readRows } from './records.js'

/** The slot of a URL that has no record. */
export const NONE = -1

/**
 * Gives each URL of a file a number below `size`, its slot, so that what is known of it fits in typed arrays.
 * It keeps no URL, only a sorted fingerprint for each record.
 */
export class UrlIndex {
  readonly size: number
  readonly badLines: number
  readonly #open: () => Readable
  readonly #prints: Float64Array

  static async of(open: () => Readable): Promise<UrlIndex> {
    const prints: number[] = []
    const badLines = await readRows(open(), ({ url }) => prints.push(fingerprint(url)))
    return new UrlIndex(open, Float64Array.from(prints).sort(), badLines)
  }

  private constructor(open: () => Readable, prints: Float64Array, badLines: number) {
    this.#open = open
    this.#prints = prints
    this.size = prints.length
    this.badLines = badLines
  }

  slotOf(url: string): number {
    const print = fingerprint(url)
    let low = 0
    for (let high = this.size; low < high; ) {
      const middle = (low + high) >>> 1
      if (this.#prints[middle]! < print) low = middle + 1
      else high = middle
    }
    return this.#prints[low] === print ? low : NONE
  }

  /** Reads the file again, and visits each URL's latest record. What a running crawl has added since is left out. */
  async eachPage(visit: (row: Row, slot: number) => void): Promise<void> {
    const seen = new Uint32Array(this.size)
    let left = this.size
    await readRows(this.#open(), (row) => {
      const slot = left-- > 0 ? this.slotOf(row.url) : NONE
      if (slot === NONE) return
      // A fingerprint is there as many times as its URL has records.
      if (this.#prints[slot + ++seen[slot]!] !== this.#prints[slot]) visit(row, slot)
    })
  }
}

/** 53 bits: among a million URLs, the odds that any two share one are 1 in 18,000. */
export function fingerprint(url: string): number {
  let high = 0x811c9dc5
  let low = url.length
  for (let at = 0; at < url.length; at++) {
    const char = url.charCodeAt(at)
    high = Math.imul(high ^ char, 0x9e3779b1)
    high ^= high >>> 15
    low = Math.imul(low ^ char, 0x85ebca6b)
    low ^= low >>> 13
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0)
}
