import type { Change } from './changes.js'

const MAX_WAITING_CHANGES = 5000

/** Gathers changes, and runs the rounds that carry them to Redis, one at a time. After one has failed, all later ones do. */
export class Rounds {
  #waiting: Change[] = []
  #last: Promise<void> = Promise.resolve()
  #next: Promise<void> | undefined

  constructor(
    /** Calls `depart` once, when it is ready for its changes. */
    private readonly round: () => Promise<void>,
    private readonly onFailure: (error: Error) => void,
  ) {}

  /** Whether a change to some URL's row is waiting. */
  get touchesRows(): boolean {
    return this.#waiting.some(({ id }) => id !== undefined)
  }

  send(change: Change): void {
    this.#waiting.push(change)
    this.soon()
  }

  /** For a change that is not worth a round of its own. */
  sendWithNext(change: Change): void {
    this.#waiting.push(change)
  }

  soon(): void {
    if (!this.#next) this.commit().catch(this.onFailure)
  }

  commit(): Promise<void> {
    // Changes made in the same turn of the event loop travel together.
    this.#next ??= this.#last = this.#last.then(() => new Promise(setImmediate)).then(this.round)
    return this.#next
  }

  congestion(): Promise<void> | undefined {
    return this.#waiting.length >= MAX_WAITING_CHANGES ? this.commit() : undefined
  }

  /** Hands the running round its changes. Later ones wait for the next. */
  depart(): Change[] {
    this.#next = undefined
    return this.#waiting.splice(0)
  }
}
