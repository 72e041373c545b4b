import type { HostRecord } from '../frontier/frontier.js'
import { isPlainlyPrivate } from '../http/address-guard.js'
import type { Settings } from '../options/options.js'

const DEFAULT_PER_HOST = 2
const DEFAULT_PUBLIC_DELAY_MS = 200
const FIRST_PENALTY_MS = 250
const MAX_PENALTY_MS = 30_000
/** No server can make us wait longer than this, by Retry-After or by Crawl-delay. */
const MAX_WAIT_MS = 24 * 3_600_000

/** The wait before the attempt after `failures` failed ones: about a second, then doubling. */
export function backOff(failures: number): number {
  return Math.min(1000 * 2 ** (failures - 1), 60_000) * (1 + Math.random() / 5)
}

/** How hard one host may be asked: the user's limits, the site's wishes, and how it has been coping. */
export class Pace {
  wakeAt: number
  /** The time between requests that the host's signs of strain have earned. */
  penalty: number
  readonly #limit: number
  readonly #delay: number
  #crawlDelay = 0
  /** One request at a time until the host has answered, since the first answer may be "slow down". */
  #window = 1
  #hasAnswered = false
  #slowedAt = 0

  constructor(
    host: string,
    { perHost, delay }: Pick<Settings, 'perHost' | 'delay'>,
    { wakeAt, pages, penalty = 0 }: Pick<HostRecord, 'wakeAt' | 'pages' | 'penalty'>,
  ) {
    this.wakeAt = wakeAt
    this.penalty = penalty
    this.#hasAnswered = penalty > 0
    this.#limit = perHost ?? DEFAULT_PER_HOST
    this.#delay = delay ?? (perHost !== undefined || isPlainlyPrivate(host) ? 0 : DEFAULT_PUBLIC_DELAY_MS)
    // A host that has had to wait lately is approached as warily as a new one.
    if (pages > 0 && wakeAt === 0) this.succeeded()
  }

  /** How many requests may be in flight. */
  get window(): number {
    return Math.floor(this.#window)
  }

  /** The least time between two requests. */
  get interval(): number {
    return Math.max(this.#delay, this.#crawlDelay, this.penalty)
  }

  obeyCrawlDelay(ms: number): void {
    this.#crawlDelay = Math.max(this.#crawlDelay, Math.min(ms, MAX_WAIT_MS))
  }

  pause(now: number, ms: number): void {
    this.wakeAt = Math.max(this.wakeAt, now + Math.min(ms, MAX_WAIT_MS))
  }

  succeeded(): void {
    this.#window = this.#hasAnswered ? Math.min(this.#limit, this.#window + 0.5) : this.#limit
    this.#hasAnswered = true
    this.penalty = this.penalty < FIRST_PENALTY_MS / 10 ? 0 : this.penalty * 0.6
  }

  /** Requests that were already on their way when we last slowed down say nothing new. */
  struggled(startedAt: number, now: number): void {
    if (startedAt < this.#slowedAt) return
    this.#slowedAt = now
    this.#window = Math.max(1, this.#window / 2)
    this.penalty = Math.min(MAX_PENALTY_MS, Math.max(FIRST_PENALTY_MS, this.penalty * 2))
  }
}
