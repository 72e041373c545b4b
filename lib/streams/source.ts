import { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Seeds, takeSeeds } from '../crawl/intake.js'
import type { Session } from '../crawl/session.js'
import { type Job, Ticket, withTicket } from '../crawl/ticket.js'
import type { Visit } from '../schedule/host.js'
import { watchForLostPages } from './watch.js'

const FLOWING_SEEDS = 200
const FLOWING_WITHIN_MS = 500

/** Issues a job whenever a host is ready and the next stream wants one. `prepare` runs before the first. */
export function sourceStream(session: Session, seeds: Seeds, prepare: () => Promise<void>): Readable {
  const { scheduler, settings } = session
  const intake = new AbortController()
  let hasStarted = false

  const source = new Readable({
    objectMode: true,
    highWaterMark: 1,
    signal: settings.signal,
    read(): void {
      if (hasStarted) return scheduler.want()
      hasStarted = true
      start().catch(fail)
    },
    destroy(error, done): void {
      scheduler.halt()
      intake.abort()
      // Or a pipe that is still open would keep the process alive.
      if (isStream(seeds)) seeds.destroy()
      done(error)
    },
  })
  // A stream can fail before we begin to read it.
  if (isStream(seeds)) seeds.on('error', fail)

  function fail(error: unknown): void {
    if (!intake.signal.aborted) source.destroy(error as Error)
  }

  function issue(visit: Visit): boolean {
    const { url, depth, parent, seed } = visit.entry
    return source.push(withTicket<Job>({ url, depth, parent, seed }, new Ticket(session, visit)))
  }

  async function start(): Promise<void> {
    await prepare()
    if (source.destroyed) return
    watchForLostPages(session, source)
    const taking = takeSeeds(seeds, session, intake.signal)
    scheduler.run({
      issue,
      fail,
      end(reason): void {
        session.end = reason
        storeSeedsAtHand(taking).then(() => {
          intake.abort()
          source.push(null)
        }, fail)
      },
    })
    await taking
    scheduler.endSeeds()
  }

  /** A crawl that ends early still stores the rest of its list for the next run, unless that comes only slowly. */
  async function storeSeedsAtHand(taking: Promise<void>): Promise<void> {
    const { run, cutOff } = session
    let stored = -Infinity
    while ((settings.state ?? settings.redis) && run.seeds - stored >= FLOWING_SEEDS && !cutOff.signal.aborted) {
      stored = run.seeds
      await Promise.race([taking, sleep(FLOWING_WITHIN_MS, undefined, { ref: false })])
    }
  }

  return source
}

function isStream(seeds: Seeds): seeds is Readable {
  return typeof (seeds as Partial<Readable>).pipe === 'function'
}
