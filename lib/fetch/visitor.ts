import type { Entry } from '../frontier/frontier.js'
import { isHtml } from '../html/facts.js'
import type { FetchFailure, HttpResponse } from '../http/types.js'
import type { Settings } from '../options/options.js'
import type { Content } from '../page/content.js'
import { contentOf, type Page, type PageError } from '../page/page.js'
import { agentToken } from '../robots/rules.js'
import type { SitemapEntry } from '../sitemaps/formats.js'
import type { Host, Visit } from '../schedule/host.js'
import { backOff } from '../schedule/pace.js'
import type { Scheduler } from '../schedule/scheduler.js'
import { hostOf, targetOf } from '../url/parts.js'
import { type BodyNeeds, BodyPlanner } from './body-plan.js'
import type { VisitContext } from './context.js'
import { fetchedPage, NO_RESPONSE } from './fetched-page.js'
import { HostGate } from './host-gate.js'
import { overHttp, type Trust } from './named-sites.js'
import { askForRobots, type Origin, Origins, robotsVerdict, type Verdict } from './origins.js'
import { type Fetcher, provenances } from './provenance.js'
import { isRedirect, type Redirection, redirection } from './redirects.js'
import { type Answer, type Ask, Requester } from './requester.js'
import { heed, mayPass, retryAfter } from './retry.js'
import { movedSitemap, sitemapPlan, sitemapsOfSite } from './sitemaps.js'

const CRASHED: PageError = { code: 'CRASH', message: 'The process died again and again while working on this page' }

/** Takes a visit one step: asks for robots.txt, skips it, postpones it, or turns it into a page. */
export class Visitor {
  readonly #scheduler: Scheduler
  readonly #requester: Requester
  readonly #origins: Origins
  readonly #token: string
  /** What a browser's requests share with ours, if pages are to be rendered. */
  readonly #forBrowser: Fetcher | undefined
  readonly #caughtUp = new WeakMap<Host, Promise<void>>()
  /** A visit keeps the robots.txt that it asked for, so that a crowded cache cannot make it ask for ever. */
  readonly #asked = new WeakMap<Visit, Origin>()
  /** Visits whose body is too large to hold, and is being fetched again to be saved, with the error of the first try. */
  readonly #tooLarge = new WeakMap<Visit, FetchFailure>()

  constructor(
    private readonly context: VisitContext,
    private readonly settings: Settings,
    private readonly needs: BodyNeeds,
  ) {
    this.#scheduler = context.scheduler
    this.#requester = new Requester(settings, context.cookies)
    this.#origins = new Origins(
      settings.ignoreRobots && !settings.sitemaps,
      context.frontier.isShared ? context.frontier.table('robots') : undefined,
    )
    this.#token = agentToken(this.#requester.userAgent)
    if (settings.render || needs.renderedUntil) {
      const gate = new HostGate(settings)
      this.#forBrowser = { context, settings, requester: this.#requester, origins: this.#origins, gate }
    }
  }

  async visit(visit: Visit): Promise<Page | void> {
    const { entry } = visit
    if (this.context.suspects.isCulprit(entry.url)) return this.#failed(visit, CRASHED)
    if (this.context.frontier.isShared) await this.#catchUp(visit)
    const trust = await this.context.sites.trustIn(entry.url, entry.seed)
    if (entry.depth > 0 && this.#requester.wouldLogOut(entry.url, trust)) {
      return this.#scheduler.explored(visit, { skipped: 'logout' })
    }
    const now = this.#scheduler.now()
    const origin = this.#asked.get(visit) ?? this.#origins.of(entry.url, trust.mayBePrivate, now)
    const verdict = origin.verdict(now)
    if (!verdict) return this.#learnAbout(origin, visit)
    if ('error' in verdict)
      return this.#fallsBack(visit, verdict.error) ? undefined : this.#failed(visit, verdict.error)
    if (entry.kind === 'sitemaps') return this.#endSitemap(visit, sitemapsOfSite(entry, verdict.rules))
    const crawlDelay = this.settings.ignoreRobots ? 0 : (verdict.rules.crawlDelay ?? 0)
    if (!this.settings.ignoreRobots) {
      if (!verdict.rules.allows(targetOf(entry.url))) return this.#forbidden(visit)
      visit.host.pace.obeyCrawlDelay(crawlDelay)
    }
    return this.#scheduler.begin(visit) ? this.#fetch(visit, origin, trust, crawlDelay) : undefined
  }

  close(): Promise<void> {
    this.#forBrowser?.gate.close()
    return this.#requester.close()
  }

  #get(ask: Ask, crawlDelay = 0): Promise<Answer> {
    if (!this.#forBrowser) return this.#requester.get(ask)
    return this.#forBrowser.gate.pass(hostOf(ask.url), crawlDelay, (passed) => {
      const onSend = (): void => {
        passed()
        ask.onSend?.()
      }
      return this.#requester.get({ ...ask, onSend })
    })
  }

  /** Once a turn: the host may have been with another worker since we last had it. */
  #catchUp({ host, entry }: Visit): Promise<void> {
    if (!this.#caughtUp.has(host)) {
      this.context.sites.forget(entry.url)
      this.#caughtUp.set(host, this.context.cookies.forget(entry.url))
    }
    return this.#caughtUp.get(host) as Promise<void>
  }

  async #learnAbout(origin: Origin, visit: Visit): Promise<void> {
    this.#asked.set(visit, origin)
    const isKnown = await this.#origins.recall(origin, this.#token, this.#scheduler.now())
    if (isKnown || origin.verdict(this.#scheduler.now())) return this.#scheduler.postpone(visit, 0)
    if (origin.asking) {
      await origin.asking
      return this.#scheduler.postpone(visit, 0)
    }
    if (!this.#scheduler.begin(visit)) return
    const onSend = (): void => this.#scheduler.sent(visit)
    const asking = askForRobots(visit.entry.url, async (ask) => {
      return this.#get({ ...ask, onSend, trust: await this.context.sites.trustIn(ask.url, visit.entry.seed) })
    })
    origin.asking = asking
    const response = await asking
    origin.asking = undefined
    if (!this.#heed(visit, response)) return
    const verdict = robotsVerdict(response, this.#token, !this.settings.ignoreRobots)
    if ('error' in verdict && this.#fallsBack(visit, verdict.error)) return
    if ('rules' in verdict) this.#origins.share(origin, response.body, this.#scheduler.now())
    this.#settleOrWait(origin, verdict, visit)
    this.#scheduler.postpone(visit, 0)
  }

  #settleOrWait(origin: Origin, verdict: Verdict, { host }: Visit): void {
    const now = this.#scheduler.now()
    const mayRecover = 'error' in verdict && !verdict.error.permanent
    if (mayRecover && origin.deservesRetry(this.settings.retries, host.queue.record.queued, now)) {
      this.#scheduler.pauseHost(host, backOff(origin.failures))
    } else this.#origins.settle(origin, verdict, now)
  }

  async #fetch(visit: Visit, origin: Origin, trust: Trust, crawlDelay: number): Promise<Page | void> {
    const { entry } = visit
    const body = new BodyPlanner(entry, this.needs, this.#tooLarge.has(visit))
    const ask: Ask = {
      url: entry.url,
      trust,
      // A page that has not changed may still show data that has.
      headers: this.#forBrowser && !entry.kind ? undefined : conditions(entry),
      plan:
        entry.kind === 'sitemap'
          ? await sitemapPlan((found) => this.context.addFromSitemap(entry, found))
          : (head) => body.plan(head),
      onSend: () => this.#scheduler.sent(visit),
    }
    const answer = await this.#get(ask, crawlDelay).catch(body.explain)
    if (!this.#heed(visit, answer)) return undefined
    origin.notePage(answer)
    if (answer.error && this.#fallsBack(visit, answer.error)) return undefined
    if (answer.error?.code === 'TOO_LARGE' && this.needs.spool && (answer.head?.status ?? 0) < 300) {
      this.#tooLarge.set(visit, answer.error)
      return this.#scheduler.postpone(visit, 0)
    }
    if (mayPass(answer) && ++visit.failures <= this.settings.retries) {
      const wait = retryAfter(answer) === undefined ? backOff(visit.failures) : 0
      return this.#scheduler.postpone(visit, wait)
    }
    if (entry.kind === 'sitemap') return this.#endSitemap(visit, movedSitemap(answer))
    if (isRedirect(answer.head)) return this.#redirected(visit, answer, answer.head.location)
    // Saved or not, a page whose links could not be read has failed.
    const page = this.#page(visit, answer, {
      error: isHtml(answer.head?.contentType) ? (this.#tooLarge.get(visit) as PageError) : undefined,
    })
    const content = contentOf(page) as Content
    if (this.#forBrowser) provenances.set(content, { fetcher: this.#forBrowser, entry })
    if (!answer.error) content.spooled = body.spool?.path
    content.wasDiscarded = !answer.body && !body.spool && entry.kind !== 'external'
    return page
  }

  /** False if the crawl has cut the request off. */
  #heed(visit: Visit, response: HttpResponse): boolean {
    if (response.error?.code === 'ABORTED') {
      this.#scheduler.abandon(visit)
      return false
    }
    this.#scheduler.sent(visit)
    const wait = heed(visit.host.pace, response, visit.startedAt, this.#scheduler.now())
    if (wait !== undefined) this.#scheduler.pauseHost(visit.host, wait)
    return true
  }

  /** A seed with no scheme goes on over http if no TLS connection can be made. */
  #fallsBack(visit: Visit, { code, connected }: { code: string; connected?: boolean }): boolean {
    if (!visit.entry.httpFallback || connected !== false || code === 'DNS' || code === 'PRIVATE_ADDRESS') return false
    const url = overHttp(visit.entry.url)
    const next = { ...visit.entry, url, seed: url, httpFallback: undefined }
    if (this.settings.seedsOnly || next.id) this.#scheduler.replaced(visit, next)
    else {
      this.context.frontier.add([{ entry: next }])
      this.#scheduler.explored(visit, {})
    }
    return true
  }

  #redirected(visit: Visit, answer: Answer, written: string): Page | void {
    const { entry } = visit
    const redirect = redirection(entry, written, answer.setNewCookie === true, this.#forBrowser !== undefined)
    const { next } = redirect
    if (!next || !(this.settings.seedsOnly || next.url === entry.url)) return this.#page(visit, answer, redirect)
    // The record belongs to the end of the chain.
    const via = [...(entry.via ?? []), entry.url]
    this.#scheduler.replaced(visit, { ...entry, url: next.url, via, cookieAt: next.cookieAt, httpFallback: undefined })
    return undefined
  }

  #forbidden(visit: Visit): Page | void {
    const { depth, kind } = visit.entry
    if (depth === 0 && !kind) return this.#failed(visit, { code: 'ROBOTS', message: 'robots.txt forbids this URL' })
    return this.#scheduler.explored(visit, { skipped: 'robots' })
  }

  #failed(visit: Visit, error: PageError): Page | void {
    const { kind } = visit.entry
    if (kind === 'sitemap' || kind === 'sitemaps') return this.#scheduler.explored(visit, {})
    return this.#page(visit, NO_RESPONSE, { error })
  }

  #page(visit: Visit, response: HttpResponse, redirect: Redirection = {}): Page {
    this.#scheduler.fetched(visit)
    return fetchedPage(visit.entry, response, redirect, this.settings, this.#requester.forAnyone)
  }

  async #endSitemap(visit: Visit, found: SitemapEntry[]): Promise<void> {
    await this.context.addFromSitemap(visit.entry, found)
    this.#scheduler.explored(visit, {})
  }
}

/** The headers that let a server answer 304 on a refresh. */
function conditions({ previous, url, id }: Entry): Record<string, string> | undefined {
  if (previous?.hash === undefined || (previous.at ?? id ?? url) !== url) return undefined
  return {
    ...(previous.etag && { 'if-none-match': previous.etag }),
    ...(previous.modified && { 'if-modified-since': previous.modified }),
  }
}
