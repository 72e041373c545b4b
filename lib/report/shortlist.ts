/** Keeps the `limit` items with the highest scores, the earlier of equals, and counts them all. */
export class Shortlist<T> {
  count = 0
  readonly #kept: { item: T; score: number }[] = []

  constructor(private readonly limit: number) {}

  add(item: T, score = 0): void {
    this.count++
    const kept = this.#kept
    if (kept.length === this.limit && score <= kept.at(-1)!.score) return
    kept.splice(kept.findLastIndex((other) => other.score >= score) + 1, 0, { item, score })
    if (kept.length > this.limit) kept.pop()
  }

  get items(): T[] {
    return this.#kept.map(({ item }) => item)
  }
}
