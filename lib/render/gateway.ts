import { setTimeout as sleep } from 'node:timers/promises'
import { BoundedCache } from '../bounded-cache.js'
import { askForRobots, robotsVerdict, type Verdict } from '../fetch/origins.js'
import type { Provenance } from '../fetch/provenance.js'
import type { Answer, Ask } from '../fetch/requester.js'
import { mayPass } from '../fetch/retry.js'
import type { Upload } from '../http/types.js'
import { agentToken } from '../robots/rules.js'
import { backOff } from '../schedule/pace.js'
import { MAX_URL_LENGTH } from '../url/limits.js'
import { hostOf, siteOf, targetOf } from '../url/parts.js'
import { scopeOf } from '../url/scope.js'

const CACHE_BYTES = 2 ** 26

export interface BrowserRequest {
  url: string
  headers: Record<string, string>
  upload: Upload | undefined
  /** A script or a style sheet, which other pages will want too. */
  isShared: boolean
}

/** Makes a browser's requests as the crawl's own, under the crawl's rules. Each hop of a redirect comes here anew. */
export class Gateway {
  readonly #cache = new BoundedCache<Answer>(CACHE_BYTES, (key, { bytes }) => 2000 + key.length + bytes)
  readonly #underWay = new Map<string, Promise<Answer | undefined>>()

  /** Undefined if the request is refused, or if its page is `done` before its turn comes. */
  async answer(request: BrowserRequest, from: Provenance, done: AbortSignal): Promise<Answer | undefined> {
    const { url } = request
    const { context, settings, requester } = from.fetcher
    const { root, seed } = from.entry
    if (url.length > MAX_URL_LENGTH) return undefined
    if (siteOf(url) !== siteOf(from.entry.url) && !scopeOf(settings.scope, root ?? seed).sharesSite(url))
      return undefined
    const trust = await context.sites.trustIn(url, seed)
    if (requester.wouldLogOut(url, trust)) return undefined
    let crawlDelay = 0
    if (!settings.ignoreRobots) {
      const verdict = await verdictOn(url, trust.mayBePrivate, from)
      if ('error' in verdict || !verdict.rules.allows(targetOf(url))) return undefined
      crawlDelay = verdict.rules.crawlDelay ?? 0
    }
    const ask: Ask = { url, trust, headers: request.headers, upload: request.upload, plan: () => ({ keep: true }) }
    if (!request.isShared) return send(ask, crawlDelay, from, done)
    return this.#shared(`${trust.credentials} ${request.headers.origin} ${url}`, () => send(ask, crawlDelay, from))
  }

  async #shared(key: string, load: () => Promise<Answer | undefined>): Promise<Answer | undefined> {
    const known = this.#cache.get(key) ?? this.#underWay.get(key)
    if (known) return known
    const loading = load().finally(() => this.#underWay.delete(key))
    this.#underWay.set(key, loading)
    const answer = await loading
    const mayKeep = answer?.body && !mayPass(answer) && !/no-store/i.test(String(answer.head?.headers['cache-control']))
    if (mayKeep) this.#cache.set(key, answer)
    return answer
  }
}

async function send(ask: Ask, crawlDelay: number, from: Provenance, done?: AbortSignal): Promise<Answer | undefined> {
  const { gate, requester, settings } = from.fetcher
  for (let failures = 1; ; failures++) {
    const answer = await gate.pass(hostOf(ask.url), crawlDelay, async (onSend) =>
      done?.aborted ? undefined : requester.get({ ...ask, onSend }),
    )
    if (!answer || answer.error?.code === 'ABORTED') return answer
    // A request that timed out may be a long poll, and would only hold the page up again.
    if (ask.upload || answer.error?.code === 'TIMEOUT' || !mayPass(answer) || failures > settings.retries) return answer
    await sleep(backOff(failures), undefined, { ref: false })
  }
}

async function verdictOn(url: string, mayBePrivate: boolean, from: Provenance): Promise<Verdict> {
  const { context, origins, requester } = from.fetcher
  const { now } = context.scheduler
  const origin = origins.of(url, mayBePrivate, now())
  while (origin.asking) await origin.asking
  const known = origin.verdict(now())
  if (known) return known
  const asking = askForRobots(url, async (ask) => {
    const trust = await context.sites.trustIn(ask.url, from.entry.seed)
    return (await send({ ...ask, trust }, 0, from)) as Answer
  })
  origin.asking = asking
  const response = await asking.finally(() => (origin.asking = undefined))
  const verdict = robotsVerdict(response, agentToken(requester.userAgent), true)
  origins.settle(origin, verdict, now())
  return verdict
}
