import type { Totals } from '../frontier/frontier.js'
import type { End } from '../schedule/scheduler.js'
import type { RunCounts, Session } from './session.js'

const LISTED_HOSTS = 10
const NOTABLE_SLEEP_MS = 2000

/** Counts run across resumes, other than those under `run`. `failed` is errors, 429 and 5xx. */
export interface CrawlStats extends Totals {
  inFlight: number
  /** The hosts with the longest to wait, and until when. */
  sleeping: { host: string; until: string }[]
  run: RunCounts
  /** Why the crawl ended, once it has. */
  end: End | undefined
}

export function statsOf({ frontier, scheduler, run, end }: Session): CrawlStats {
  const soon = scheduler.now() + NOTABLE_SLEEP_MS
  const sleeping = [...scheduler.hosts.values()]
    .filter(({ pace }) => pace.wakeAt > soon)
    .sort((a, b) => b.pace.wakeAt - a.pace.wakeAt)
    .slice(0, LISTED_HOSTS)
    .map(({ queue, pace }) => ({ host: queue.host, until: new Date(pace.wakeAt).toISOString() }))
  return { ...structuredClone(frontier.totals), inFlight: scheduler.counts.inFlight, sleeping, run: { ...run }, end }
}
