/**
 * A cache of bounded weight that forgets what has not been used lately. It keeps two generations and drops the older
 * whole, so a hit costs one Map lookup and no bookkeeping. lru-cache in its place made a long crawl 90 MB larger.
 */
export class BoundedCache<Value> {
  #young = new Map<string, Value>()
  #old = new Map<string, Value>()
  #weight = 0

  constructor(
    private readonly maxWeight: number,
    private readonly weigh: (key: string, value: Value) => number,
  ) {}

  get(key: string): Value | undefined {
    let value = this.#young.get(key)
    if (value !== undefined) return value
    value = this.#old.get(key)
    if (value !== undefined) this.set(key, value)
    return value
  }

  delete(key: string): void {
    this.#young.delete(key)
    this.#old.delete(key)
  }

  set(key: string, value: Value): void {
    const weight = this.weigh(key, value)
    this.#weight += weight
    if (this.#weight > this.maxWeight / 2) {
      this.#old = this.#young
      this.#young = new Map()
      this.#weight = weight
    }
    this.#young.set(key, value)
  }
}
