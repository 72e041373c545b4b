import { ByteMap } from './byte-map.js'

/** A URL that ends in `/`, as seen from pages of one encoding. */
export interface Folder {
  readonly url: string
  readonly id: number
  parent: Folder | undefined
}

/** A page's distinct links, as places in a table that it shares with other pages. The table only ever grows. */
export interface NumberedLinks {
  table: readonly string[]
  numbers: ArrayLike<number>
}

export function urlsOf({ table, numbers }: NumberedLinks): string[] {
  const urls: string[] = []
  for (let at = 0; at < numbers.length; at++) urls.push(table[numbers[at]!]!)
  return urls
}

const MAX_BYTES = 4 * 1024 * 1024
/** What a string's header, its map entry and its place in the arrays cost, roughly. */
const ENTRY_BYTES = 80

/**
 * What earlier pages have taught about links. A site repeats the same few, so each URL is kept once under a number,
 * and hrefs lead to those numbers. When it is full, it starts again from nothing.
 */
export class LinkCache {
  readonly hrefs = new ByteMap()
  urls: string[] = []
  /** For each URL, the last list that took it, which makes a list distinct without a set of its own. */
  lastList: number[] = []
  #lists = 0
  readonly #ids = new Map<string, number>()
  readonly #folders = new Map<string, Folder>()
  #bytes = 0

  nextList(): number {
    return ++this.#lists
  }

  find(url: string): number | undefined {
    return this.#ids.get(url)
  }

  intern(url: string): number {
    let id = this.#ids.get(url)
    if (id === undefined) {
      id = this.urls.push(url) - 1
      this.lastList.push(0)
      this.#ids.set(url, id)
      this.#bytes += url.length + ENTRY_BYTES
    }
    return id
  }

  folder(url: string, encoding: string): Folder {
    const key = encoding + url
    let folder = this.#folders.get(key)
    if (folder === undefined) {
      folder = { url, id: this.#folders.size, parent: undefined }
      this.#folders.set(key, folder)
      this.#bytes += 2 * (key.length + ENTRY_BYTES)
    }
    return folder
  }

  /** Call only between lists: it voids every folder given out, and begins a new table. */
  trim(): void {
    if (this.#bytes < MAX_BYTES && !this.hrefs.isFull) return
    this.hrefs.clear()
    this.urls = []
    this.lastList = []
    this.#ids.clear()
    this.#folders.clear()
    this.#bytes = this.#lists = 0
  }
}
