// The decisions that every back end makes in the same way.
import type { Ended, Ending, Entry, HostSize, Outcome, Position, QueuedEntry, Sighting, Totals } from './frontier.js'

export function idOf(entry: Entry): string {
  return entry.id ?? entry.url
}

/** In place: V8 gives every `{ ...entry, seq }` a hidden class of its own, which slows all the code that it reaches. */
export function numbered(entry: Entry, seq: number): QueuedEntry {
  ;(entry as QueuedEntry).seq = seq
  return entry as QueuedEntry
}

/** Ten digits, so that it sorts as the number does. */
export function seqKey(seq: number): string {
  return seq.toString(16).padStart(10, '0')
}

export function compare(a: Position, b: Position): number {
  return a.rank - b.rank || a.seq - b.seq
}

export type Standing = Pick<Entry, 'rank' | 'depth' | 'kind' | 'scored'>

/** Whether `found` is a better way to a URL than the one known. */
export function improves(found: Standing, known: Standing): boolean {
  if ((found.kind === 'external') !== (known.kind === 'external')) return known.kind === 'external'
  return found.depth < known.depth || (found.scored === true && found.rank < known.rank)
}

/** The queued entry as it stands after a sighting that improves on it. */
export function improved(found: Entry, queued: Entry): Entry {
  const shorter = found.depth < queued.depth || found.kind !== queued.kind
  const { rank, trail } = found.scored && queued.rank <= found.rank ? queued : found
  return { ...(shorter ? found : queued), rank, trail, previous: queued.previous, quiet: queued.quiet }
}

/** What a sighting makes of a URL that has already ended, if anything. */
export function reopened(sighting: Sighting, ended: Ending & { entry: Entry }): Sighting | undefined {
  const { entry, skipped } = sighting
  if (ended.skipped) {
    // Of two refusals keep the one that a raised limit would lift.
    const nearer = skipped === 'depth' && (ended.skipped !== 'depth' || entry.depth < ended.entry.depth)
    return !skipped || nearer ? sighting : undefined
  }
  if (skipped) return undefined
  if (sighting.again) return { entry: { ...entry, previous: ended.entry.previous } }
  // It was only checked, from outside; now a seed's scope takes it in, and its links are needed.
  if (ended.entry.kind === 'external' && entry.kind !== 'external') return { entry: { ...entry, quiet: true } }
  return undefined
}

export function isBroken({ status, error }: Pick<Outcome, 'status' | 'error'>): boolean {
  if (status === null) return error !== 'ROBOTS' && error !== 'PRIVATE_ADDRESS'
  return status === 404 || status === 410 || status >= 500 || error === 'REDIRECT_LOOP'
}

export function isFailure({ status, error }: Pick<Outcome, 'status' | 'error'>): boolean {
  return error !== undefined || status === null || status === 429 || status >= 500
}

const LARGEST_HOSTS = 10

/** Keeps a short list of the largest hosts up to date, as their counts change. */
export function noteSize(largest: HostSize[], { host, pages, queued }: HostSize): void {
  const size = (of: HostSize): number => of.pages + of.queued
  const at = largest.findIndex((other) => other.host === host)
  const smallest = largest[LARGEST_HOSTS - 1]
  if (at < 0 && smallest && pages + queued <= size(smallest)) return
  largest[at < 0 ? Math.min(largest.length, LARGEST_HOSTS - 1) : at] = { host, pages, queued }
  largest.sort((a, b) => size(b) - size(a))
}

export function emptyTotals(): Totals {
  return { queued: 0, fetched: 0, failed: 0, broken: 0, bytes: 0, errors: {}, skipped: {} }
}

/** Counts an ending in, or with -1 out again. */
export function tally(totals: Totals, { outcome, skipped }: Omit<Ended, 'entry'>, by: 1 | -1): void {
  if (skipped) count(totals.skipped, skipped, by)
  if (!outcome) return
  totals.fetched += by
  totals.bytes += by * outcome.bytes
  if (isBroken(outcome)) totals.broken += by
  if (!isFailure(outcome)) return
  totals.failed += by
  count(totals.errors, outcome.error ?? `HTTP_${outcome.status}`, by)
}

function count(counts: Record<string, number>, name: string, by: number): void {
  counts[name] = (counts[name] ?? 0) + by
  if (counts[name] === 0) delete counts[name]
}
