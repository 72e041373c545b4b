import type { NumberedLinks } from '../html/link-cache.js'

/** Sifts out, by their numbers, the links that pages have already given. That is nearly all, and no URL is hashed. */
export class OldNews {
  #table: readonly string[] | undefined
  /** By number: the least depth at which a link was given, and under which scope. */
  #depths: number[] = []
  #scopes: (string | undefined)[] = []

  /** The links that have not been given under this scope at this depth or less. From now on they have. */
  sift({ table, numbers }: NumberedLinks, scope: string, depth: number): string[] {
    if (table !== this.#table) [this.#table, this.#depths, this.#scopes] = [table, [], []]
    const depths = this.#depths
    const scopes = this.#scopes
    const news: string[] = []
    while (depths.length < table.length) {
      depths.push(0)
      scopes.push(undefined)
    }
    for (let at = 0; at < numbers.length; at++) {
      const number = numbers[at]!
      if (scopes[number] === scope && depths[number]! <= depth) continue
      scopes[number] = scope
      depths[number] = depth
      news.push(table[number]!)
    }
    return news
  }
}
