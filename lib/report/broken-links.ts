import type { Row } from './records.js'
import type { Redirects } from './redirects.js'
import { Shortlist } from './shortlist.js'
import { fingerprint, type UrlIndex } from './url-index.js'

const MAX_BROKEN = 1000
const MAX_REFERRERS = 50

export interface Referrer {
  url: string
  /** The URL that the page names, if that redirects to the broken one. */
  via: string | undefined
}

export interface BrokenLink {
  row: Row
  referrers: Shortlist<Referrer>
}

/** The first broken URLs of a file, and the pages that lead to them. */
export class BrokenLinks {
  count = 0
  sawLinks = false
  readonly #index: UrlIndex
  readonly #redirects: Redirects
  readonly #hasLinks: Uint8Array
  readonly #listed = new Map<number, BrokenLink & { parents: Set<number> }>()

  constructor(index: UrlIndex, redirects: Redirects) {
    this.#index = index
    this.#redirects = redirects
    this.#hasLinks = new Uint8Array(index.size)
  }

  add(row: Row, slot: number, broken: boolean): void {
    if (row.links) {
      this.sawLinks = true
      this.#hasLinks[slot] = 1
    }
    if (!broken || ++this.count > MAX_BROKEN) return
    this.#listed.set(slot, { row, referrers: new Shortlist(MAX_REFERRERS), parents: new Set() })
  }

  /** For a second reading, once every page has been added. */
  findReferrers(row: Row, slot: number): void {
    this.#noteParent(row, slot)
    if (!row.links || this.#redirects.isRedirect(slot)) return
    const reached = new Set<BrokenLink>()
    for (const url of row.links) {
      if (typeof url !== 'string') continue
      const broken = this.#listed.get(this.#redirects.endOf(this.#index.slotOf(url)))
      if (!broken || reached.has(broken)) continue
      reached.add(broken)
      broken.referrers.add({ url: row.url, via: url === broken.row.url ? undefined : url })
    }
  }

  /** The most linked first. */
  list(): BrokenLink[] {
    const list = [...this.#listed.values()]
    for (const { row, referrers } of list) {
      // `links` need not name all that a page led to.
      if (referrers.count === 0 && row.parent !== undefined) referrers.add({ url: row.parent, via: undefined })
    }
    return list.sort((a, b) => b.referrers.count - a.referrers.count)
  }

  #noteParent({ url, parent }: Row, slot: number): void {
    const broken = this.#listed.get(this.#redirects.endOf(slot))
    if (!broken || parent === undefined) return
    const parentSlot = this.#index.slotOf(parent)
    const print = fingerprint(parent)
    if (this.#hasLinks[parentSlot] || this.#redirects.isRedirect(parentSlot) || broken.parents.has(print)) return
    broken.parents.add(print)
    broken.referrers.add({ url: parent, via: url === broken.row.url ? undefined : url })
  }
}
