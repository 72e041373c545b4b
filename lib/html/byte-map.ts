import type { Source } from './source.js'

const SLOTS = 1 << 17
const MAX_PROBES = 4
const ARENA_WORDS = 1 << 20
/** A record in the arena: scope, key length, value, then the key in words. */
const HEADER_WORDS = 3
const MAX_KEY_BYTES = 512

/**
 * A cache of fixed size (4.5 MB) from a scope and a run of a page's bytes to a number. Unlike a `Map` it needs no
 * string to ask with, and its keys are copies. Probing is bounded, so keys made to collide only cause misses.
 */
export class ByteMap {
  readonly #slots = new Int32Array(SLOTS)
  readonly #arena = new Int32Array(ARENA_WORDS)
  /** Where the next record goes; 0 marks an empty slot. `get` drafts a record here, and `setLast` keeps it. */
  #free = 1
  #draftSlot = -1

  get isFull(): boolean {
    return this.#free + HEADER_WORDS + MAX_KEY_BYTES / 4 + 1 > ARENA_WORDS
  }

  /** `end` is at least 4, as it is for any attribute value. */
  get(scope: number, source: Source, start: number, end: number): number | undefined {
    this.#draftSlot = -1
    if (end - start > MAX_KEY_BYTES || this.isFull) return undefined
    const { words } = source
    const arena = this.#arena
    const draft = this.#free
    let next = draft + HEADER_WORDS
    let hash = Math.imul(scope, 0x85ebca6b)
    let at = start
    for (; at + 4 <= end; at += 4) {
      const word = words.getInt32(at, true)
      arena[next++] = word
      hash = Math.imul(hash ^ word, 0x9e3779b1) ^ (hash >>> 15)
    }
    // The last 0 to 3 bytes, cut from the word that ends with them.
    const tail = (words.getInt32(end - 4, true) >>> 8) >>> (24 - 8 * (end - at))
    arena[next++] = tail
    arena[draft] = scope
    arena[draft + 1] = end - start

    let slot = Math.imul(hash ^ tail, 0x9e3779b1) >>> 15
    for (let probes = 1; ; probes++, slot = (slot + 1) % SLOTS) {
      const record = this.#slots[slot]!
      if (record === 0) break
      if (arena[record] === scope && arena[record + 1] === end - start) {
        let word = draft + HEADER_WORDS
        while (word < next && arena[word] === arena[word - draft + record]) word++
        if (word === next) return arena[record + 2]
      }
      if (probes === MAX_PROBES) break
    }
    this.#draftSlot = slot
    return undefined
  }

  /** Stores a value for the key that `get` has just missed. */
  setLast(value: number): void {
    if (this.#draftSlot < 0) return
    const record = this.#free
    this.#arena[record + 2] = value
    this.#slots[this.#draftSlot] = record
    this.#free += HEADER_WORDS + (this.#arena[record + 1]! >> 2) + 1
    this.#draftSlot = -1
  }

  clear(): void {
    this.#slots.fill(0)
    this.#free = 1
    this.#draftSlot = -1
  }
}
