import { BoundedCache } from '../bounded-cache.js'
import type { Table } from '../frontier/frontier.js'
import type { FetchFailure, HttpResponse } from '../http/types.js'
import type { PageError } from '../page/page.js'
import { parseRobots, ROBOTS_MAX_BYTES, type RobotsRules } from '../robots/rules.js'
import { originOf } from '../url/parts.js'
import { resolveUrl } from '../url/resolve.js'
import { isRedirect } from './redirects.js'
import type { Ask } from './requester.js'

const CACHE_BYTES = 2 ** 25
const RULES_LAST_MS = 24 * 3_600_000
const FAILURE_LASTS_MS = 60_000
const MAX_ROBOTS_REDIRECTS = 5
/** After this many requests in a row without an answer, robots.txt is asked for, to see whether the server is there. */
const SUSPICIOUS_SILENCE = 3
// A site that was answering may only be restarting. The more we would fail, the longer we wait for it.
const PATIENCE_MS_A_QUEUED_URL = 20
const MAX_PATIENCE_MS = 15 * 60_000

const NO_RULES = parseRobots(Buffer.alloc(0), '')

export type Verdict = { rules: RobotsRules } | { error: PageError & Partial<Omit<FetchFailure, 'code'>> }

/** What is known of one server: its robots.txt, or why that cannot be had. */
export class Origin {
  #verdict: Verdict | undefined
  #expiresAt = 0
  #silences = 0
  #hasAnswered = false
  #failingSince: number | undefined
  /** Attempts at robots.txt that have failed in a row. */
  failures = 0
  /** The attempt under way, which other visits wait for. */
  asking: Promise<unknown> | undefined

  constructor(readonly url: string) {}

  get isNew(): boolean {
    return this.#verdict === undefined
  }

  get bytes(): number {
    return 500 + (this.#verdict && 'rules' in this.#verdict ? this.#verdict.rules.size : 0)
  }

  /** Undefined when robots.txt must be asked for first. */
  verdict(now: number): Verdict | undefined {
    return now < this.#expiresAt ? this.#verdict : undefined
  }

  settle(verdict: Verdict, now: number): void {
    this.#verdict = verdict
    this.#expiresAt = now + ('rules' in verdict ? RULES_LAST_MS : FAILURE_LASTS_MS)
    this.#silences = this.failures = 0
    if ('rules' in verdict) this.#failingSince = undefined
  }

  notePage({ head }: HttpResponse): void {
    this.#hasAnswered ||= head !== undefined
    this.#silences = head ? 0 : this.#silences + 1
    if (this.#silences >= SUSPICIOUS_SILENCE) this.#expiresAt = 0
  }

  /** Counts a failed attempt at robots.txt, and says whether to make another. */
  deservesRetry(retries: number, queued: number, now: number): boolean {
    this.#failingSince ??= now
    const patience = this.#hasAnswered ? Math.min(queued * PATIENCE_MS_A_QUEUED_URL, MAX_PATIENCE_MS) : 0
    return ++this.failures <= retries || (retries > 0 && now - this.#failingSince < patience)
  }
}

export interface SharedRobots {
  body: string
  at: number
}

export class Origins {
  readonly #cache = new BoundedCache<Origin>(CACHE_BYTES, (key, origin) => key.length + origin.bytes)

  constructor(
    /** robots.txt is not wanted, other than as a sign of life. */
    private readonly presumesOpen: boolean,
    /** Where workers leave robots.txt for each other, so that a site is asked once however many there are. */
    private readonly shared: Table<SharedRobots> | undefined,
  ) {}

  /** Whether another worker has already learnt the rules of an origin that is new to this one. */
  async recall(origin: Origin, token: string, now: number): Promise<boolean> {
    const known = origin.isNew ? await this.shared?.get(origin.url) : undefined
    if (!known || now > known.at + RULES_LAST_MS) return false
    this.settle(origin, { rules: parseRobots(Buffer.from(known.body, 'latin1'), token) }, known.at)
    return true
  }

  share(origin: Origin, body: Buffer | undefined, now: number): void {
    this.shared?.put(origin.url, { body: body?.toString('latin1') ?? '', at: now })
  }

  /** A refusal by the address guard must not outlive the arrival of a seed that names the host, hence the key. */
  of(url: string, mayBePrivate: boolean, now: number): Origin {
    const key = originOf(url) + (mayBePrivate ? '/' : '')
    let origin = this.#cache.get(key)
    if (!origin) {
      origin = new Origin(key)
      if (this.presumesOpen) origin.settle({ rules: NO_RULES }, now)
      this.#cache.set(key, origin)
    }
    return origin
  }

  settle(origin: Origin, verdict: Verdict, now: number): void {
    origin.settle(verdict, now)
    this.#cache.set(origin.url, origin)
  }
}

/** One attempt at the robots.txt that governs `url`, through its redirects. */
export async function askForRobots(
  url: string,
  get: (ask: Omit<Ask, 'trust'>) => Promise<HttpResponse>,
): Promise<HttpResponse> {
  let target = `${originOf(url)}/robots.txt`
  for (let hops = 0; ; hops++) {
    const response = await get({
      url: target,
      maxBytes: ROBOTS_MAX_BYTES,
      plan: ({ status }) => ({ keep: status < 300, truncate: true }),
    })
    // Led to an address that we may not visit, we are as good as told that there is no such file.
    if (hops > 0 && response.error?.code === 'PRIVATE_ADDRESS') return { ...response, error: undefined }
    const next = isRedirect(response.head) && hops < MAX_ROBOTS_REDIRECTS && resolveUrl(response.head.location, target)
    if (!next) return response
    target = next
  }
}

/** By RFC 9309: a 4xx means no rules, and a 5xx or no answer means that nothing may be fetched. So does 429 here. */
export function robotsVerdict({ head, body, error }: HttpResponse, token: string, obeyed: boolean): Verdict {
  if (head && obeyed && (head.status >= 500 || head.status === 429)) {
    return { error: { code: 'ROBOTS', message: `robots.txt answers ${head.status}, so nothing may be fetched` } }
  }
  if (error && (!head || (obeyed && head.status < 300))) return { error: error as PageError }
  return { rules: body ? parseRobots(body, token) : NO_RULES }
}
