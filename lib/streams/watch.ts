// A stream that drops a page before `dedupe` says nothing, and the crawl would wait for that page for ever.
import type { Readable } from 'node:stream'
import type { Session } from '../crawl/session.js'
import { CrawlError } from '../errors.js'

const LOOK_EVERY_MS = 500
/** Streams that work outside their buffers, as generators do, look idle while they are not. */
const IDLE_LOOKS = 10

interface Watched {
  writableLength?: number
  readableLength?: number
  inHand?: number
  _readableState?: { pipes?: Watched | Watched[] | null }
}

const watched = new WeakMap<Session, Set<object>>()

export function ticketLost(what: string): CrawlError {
  const advice = 'To drop, replace or hold pages there, use stage(); any stream may do so after crawl.dedupe().'
  return new CrawlError('TICKET_LOST', `${what} ${advice}`)
}

/** Names a stream that a crawl's pages pass through. Those that it is piped to are found from it. */
export function watchOver(session: Session, stream: object): true {
  watched.set(session, (watched.get(session) ?? new Set()).add(stream))
  return true
}

/** Fails `source` if pages are awaited while every stream that could hold them stays empty. */
export function watchForLostPages(session: Session, source: Readable): void {
  watchOver(session, source)
  const { counts } = session.scheduler
  let idleLooks = 0
  let closed = 0
  const timer = setInterval(() => {
    const awaited = counts.issued + counts.fetched
    const isIdle = awaited > 0 && counts.closed === closed && !holdsAnything(watched.get(session) ?? [])
    closed = counts.closed
    idleLooks = isIdle ? idleLooks + 1 : 0
    if (idleLooks === IDLE_LOOKS)
      source.destroy(ticketLost(`${awaited} of the crawl's pages never reached crawl.dedupe().`))
  }, LOOK_EVERY_MS)
  source.once('close', () => clearInterval(timer))
}

/** Whether any of these streams, or any that they are piped to, holds a record. */
export function holdsAnything(known: Iterable<object>): boolean {
  const streams = new Set(known as Iterable<Watched>)
  for (const stream of streams) {
    if (stream.writableLength || stream.readableLength || stream.inHand) return true
    for (const next of pipedTo(stream)) streams.add(next)
  }
  return false
}

/** Node has no public way to ask this. */
export function pipedTo(stream: object): object[] {
  return [(stream as Watched)._readableState?.pipes ?? []].flat()
}
