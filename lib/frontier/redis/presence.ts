import { doing, type Link } from './link.js'
import type { Rounds } from './rounds.js'

const BUSY = -1

/** This worker's row in the crawl's list of workers, by which they agree that the crawl is over. */
export class Presence {
  #idleAt = BUSY

  constructor(
    private readonly link: Link,
    private readonly rounds: Rounds,
  ) {}

  /** Not before every worker has found nothing left to do, since one that has died may have left pages undelivered. */
  get isEveryoneDone(): boolean {
    return this.#idleAt === this.link.added && this.link.isEveryoneIdle
  }

  /** To be repeated, since a worker that was taken for dead has been struck from the list. */
  announce(): void {
    this.rounds.sendWithNext(doing(['HSET', 'workers', this.link.worker, this.#idleAt]))
  }

  note(isDone: boolean): void {
    const idleAt = isDone && !this.rounds.touchesRows ? this.link.added : BUSY
    if (idleAt === this.#idleAt) return
    this.#idleAt = idleAt
    this.announce()
  }

  /** Queues again what a worker explored but did not deliver, and strikes it from the list. */
  async dismiss(worker: string): Promise<void> {
    const { link, rounds } = this
    await rounds.commit()
    for await (const [seq, id] of link.scan(`pending:${worker}`)) {
      rounds.send({ id, apply: (changes) => changes.undo(id, Number(seq)) })
      await rounds.congestion()
    }
    rounds.send(doing(['DEL', `pending:${worker}`], ['HDEL', 'workers', worker], ['HDEL', 'credit', worker]))
    await rounds.commit()
  }
}
