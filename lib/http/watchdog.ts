const MAX_TIMER_MS = 2 ** 31 - 1

export interface Watched {
  /** When it runs out of time, on the clock of `performance.now`. It may move later without notice. */
  readonly due: number
  expire(): void
}

/** Times any number of attempts exactly with one timer, which a request that ends in time never touches. */
export class Watchdog<T extends Watched> {
  readonly watched = new Set<T>()
  #timer: NodeJS.Timeout | undefined
  #wakesAt = Infinity

  /** Starts watching an item, or takes note that it is now due sooner. */
  watch(item: T): void {
    if (this.watched.size === 0) this.#timer?.ref()
    this.watched.add(item)
    this.#wakeBy(item.due)
  }

  forget(item: T): void {
    this.watched.delete(item)
    if (this.watched.size === 0) this.#timer?.unref()
  }

  #wakeBy(time: number): void {
    if (time >= this.#wakesAt) return
    clearTimeout(this.#timer)
    this.#wakesAt = time
    const delay = Math.min(Math.max(Math.ceil(time - performance.now()), 1), MAX_TIMER_MS)
    // Sockets are read before an immediate runs, so a busy event loop is not mistaken for a silent server.
    this.#timer = setTimeout(() => setImmediate(() => this.#check()), delay)
  }

  #check(): void {
    const now = performance.now()
    let next = Infinity
    for (const item of this.watched) {
      if (item.due <= now) item.expire()
      else next = Math.min(next, item.due)
    }
    clearTimeout(this.#timer)
    this.#wakesAt = Infinity
    this.#wakeBy(next)
  }
}
