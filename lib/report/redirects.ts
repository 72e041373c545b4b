import type { Row } from './records.js'
import { Shortlist } from './shortlist.js'
import { NONE, type UrlIndex } from './url-index.js'

const MAX_CHAINS = 200
const MAX_CHAIN_ROWS = 25
const NO_REDIRECT = -2

export interface Chain {
  /** The slots of its first URLs. */
  slots: number[]
  /** How many redirects it has. */
  length: number
  ending: 'page' | 'broken' | 'loop' | 'unfetched'
}

/** Which URL redirects to which, and where each ends up. */
export class Redirects {
  count = 0
  readonly #index: UrlIndex
  readonly #next: Int32Array
  readonly #isTarget: Uint8Array
  /** The slot of the last URL with a record on the way from each, or of the one that closes a loop. */
  readonly #end: Int32Array
  readonly #length: Uint32Array
  readonly #broken: Uint8Array

  constructor(index: UrlIndex) {
    this.#index = index
    this.#next = new Int32Array(index.size).fill(NO_REDIRECT)
    this.#isTarget = new Uint8Array(index.size)
    this.#end = new Int32Array(index.size).fill(NONE)
    this.#length = new Uint32Array(index.size)
    this.#broken = new Uint8Array(index.size)
  }

  add({ location }: Row, slot: number, broken: boolean): void {
    this.#broken[slot] = Number(broken)
    if (location === undefined) return
    this.count++
    const next = this.#index.slotOf(location)
    this.#next[slot] = next
    // A crawl gives up at a broken redirect, so what lies beyond is a chain of its own.
    if (next !== NONE && !broken) this.#isTarget[next] = 1
  }

  isRedirect(slot: number): boolean {
    return slot !== NONE && this.#next[slot] !== NO_REDIRECT
  }

  /** Where a visit to this URL ends: itself, unless it redirects. For use once every page has been added. */
  endOf(start: number): number {
    if (start === NONE || !this.#goesOn(start)) return start
    const path = new Set<number>()
    let at = start
    for (; this.#end[at] === NONE && this.#goesOn(at) && !path.has(at); at = this.#next[at]!) path.add(at)
    const known = this.#end[at] !== NONE
    const steps = [...path].reverse()
    const end = known ? this.#end[at]! : path.has(at) ? steps[0]! : at
    let length = known ? this.#length[at]! : Number(this.isRedirect(at) && !path.has(at))
    for (const slot of steps) {
      this.#end[slot] = end
      this.#length[slot] = ++length
    }
    return this.#end[start]!
  }

  /** Each chain from its first URL: those that go wrong first, then the longest. */
  chains(): Shortlist<Chain> {
    const chains = new Shortlist<Chain>(MAX_CHAINS)
    const reached = new Uint8Array(this.#index.size)
    // What no first URL leads to is a closed circle, which is entered anywhere.
    for (const isTarget of [0, 1]) {
      for (let slot = 0; slot < reached.length; slot++) {
        if (!this.isRedirect(slot) || this.#isTarget[slot] !== isTarget) continue
        const end = this.endOf(slot)
        if (isTarget && reached[end]) continue
        reached[end] = 1
        const chain = this.#chainFrom(slot, end)
        const goesWrong = chain.ending === 'loop' || chain.ending === 'broken'
        chains.add(chain, chain.length + (goesWrong ? reached.length : 0))
      }
    }
    return chains
  }

  #goesOn(slot: number): boolean {
    return this.#next[slot]! >= 0 && !this.#broken[slot]
  }

  #chainFrom(start: number, end: number): Chain {
    const slots = [start]
    for (let at = start; at !== end && slots.length < MAX_CHAIN_ROWS; ) slots.push((at = this.#next[at]!))
    return { slots, length: this.#length[start] || 1, ending: this.#endingAt(end) }
  }

  #endingAt(end: number): Chain['ending'] {
    if (!this.isRedirect(end)) return this.#broken[end] ? 'broken' : 'page'
    if (this.endOf(this.#next[end]!) === end) return 'loop'
    return this.#broken[end] ? 'broken' : 'unfetched'
  }
}
