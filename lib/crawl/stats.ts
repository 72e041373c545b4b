import type { HostSize, Totals } from '../frontier/frontier.js'
import type { End } from '../schedule/scheduler.js'
import type { Shape } from '../traps/shapes.js'
import type { RunCounts, Session } from './session.js'

const LISTED_HOSTS = 10
const RATE_SAMPLES = 10
const NOTABLE_SLEEP_MS = 2000

/** Counts run across resumes, other than those under `run`. `failed` is errors, 429 and 5xx. */
export interface CrawlStats extends Totals {
  /** Pages a second, lately. */
  rate: number
  inFlight: number
  largestHosts: HostSize[]
  /** The hosts with the longest to wait, and until when. */
  sleeping: { host: string; until: string }[]
  /** Shapes of URL that take up much of the crawl, each with the `exclude` that would stop it. */
  shapes: Shape[]
  run: RunCounts
  /** Why the crawl ended, once it has. */
  end: End | undefined
}

/** The rate of a rising count over its last few samples. */
export class RateMeter {
  readonly #samples = [{ at: performance.now(), count: 0 }]

  sample(count: number): void {
    if (this.#samples.push({ at: performance.now(), count }) > RATE_SAMPLES) this.#samples.shift()
  }

  rate(count: number): number {
    const oldest = this.#samples[0] as { at: number; count: number }
    return Math.round(((count - oldest.count) / (performance.now() - oldest.at)) * 10_000) / 10
  }
}

export function statsOf({ frontier, scheduler, run, end, shapes, settings }: Session, rate: number): CrawlStats {
  const excluded = settings.exclude.map(({ source }) => source)
  const soon = scheduler.now() + NOTABLE_SLEEP_MS
  const sleeping = [...scheduler.hosts.values()]
    .filter(({ pace }) => pace.wakeAt > soon)
    .sort((a, b) => b.pace.wakeAt - a.pace.wakeAt)
    .slice(0, LISTED_HOSTS)
    .map(({ queue, pace }) => ({ host: queue.host, until: new Date(pace.wakeAt).toISOString() }))
  return {
    ...structuredClone(frontier.totals),
    rate,
    inFlight: scheduler.counts.inFlight,
    largestHosts: [...frontier.largestHosts],
    sleeping,
    shapes: shapes.eating().filter(({ exclude }) => !excluded.includes(new RegExp(exclude).source)),
    run: { ...run },
    end,
  }
}
