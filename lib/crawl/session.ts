import { Cookies } from '../fetch/cookies.js'
import { NamedSites } from '../fetch/named-sites.js'
import type { VisitContext } from '../fetch/context.js'
import type { Entry, Frontier, QueuedEntry } from '../frontier/frontier.js'
import type { Settings } from '../options/options.js'
import type { Content } from '../page/content.js'
import type { Page, PageRecord } from '../page/page.js'
import { agentToken } from '../robots/rules.js'
import type { SitemapEntry } from '../sitemaps/formats.js'
import { steadyClock } from '../schedule/clock.js'
import type { Visit } from '../schedule/host.js'
import { type End, Scheduler } from '../schedule/scheduler.js'
import type { UrlShapes } from '../traps/shapes.js'
import { SimilarPages } from '../traps/similar.js'
import { Explorer, type Links } from './explorer.js'
import { Ledger } from './ledger.js'
import { LinkPolicy } from './link-policy.js'
import { changeOf, outcomeOf } from './outcome.js'
import type { Suspects } from './suspects.js'

/** What has happened since the crawl was opened. */
export interface RunCounts {
  /** Seeds given, new or not. */
  seeds: number
  fetched: number
  /** Of those fetched: how many were seeds, and how many gave an HTTP response. */
  seedsFetched: number
  answered: number
  /** Records that reached the sink. */
  written: number
}

/** The parts of an open crawl that its streams share. It knows nothing of streams itself. */
export class Session implements VisitContext {
  readonly scheduler: Scheduler
  readonly policy: LinkPolicy
  readonly sites: NamedSites
  readonly cookies: Cookies
  readonly similarPages: SimilarPages
  readonly ledger = new Ledger()
  readonly run: RunCounts = { seeds: 0, fetched: 0, seedsFetched: 0, answered: 0, written: 0 }
  readonly robotsName: string
  /** Aborted when requests in flight are to be cut off. */
  readonly cutOff = new AbortController()
  isRefreshing = false
  end: End | undefined
  readonly #explorer: Explorer

  constructor(
    readonly frontier: Frontier,
    readonly settings: Settings,
    readonly suspects: Suspects,
    readonly shapes: UrlShapes,
  ) {
    this.robotsName = agentToken(settings.header['user-agent'] ?? settings.userAgent)
    this.policy = new LinkPolicy(settings)
    this.scheduler = new Scheduler(frontier, settings, (entry) => this.policy.screen(entry), steadyClock)
    this.sites = new NamedSites(frontier)
    this.cookies = new Cookies(frontier)
    this.#explorer = new Explorer(this)
    this.similarPages = new SimilarPages(frontier.table('similar'))
  }

  addFromSitemap(sitemap: Entry, entries: SitemapEntry[]): Promise<void> {
    return this.#explorer.addFromSitemap(sitemap, entries)
  }

  /**
   * Stores a page's links and marks it explored. `links` is undefined for a page that a stage has dropped.
   * Returns what to add to its record, or undefined if it is to have none.
   */
  explore(visit: Visit, fetched: Page, content: Content, links?: Links): Partial<PageRecord> | undefined {
    const { entry } = visit
    if (links) this.#explorer.explore(entry, fetched, content, links)
    const outcome = outcomeOf(entry, fetched, content)
    this.scheduler.explored(visit, { outcome })
    this.ledger.sent(entry)
    this.run.fetched++
    if (entry.depth === 0) this.run.seedsFetched++
    if (fetched.status !== null) this.run.answered++

    const reportsChanges = this.isRefreshing || entry.previous !== undefined
    const change = reportsChanges ? changeOf(entry, outcome) : undefined
    const hasRecords = links && !entry.quiet && !content.isUnwanted && content.items?.length !== 0
    if (hasRecords && (change || !reportsChanges)) return change ? { change } : {}
    this.dropped(entry)
    return undefined
  }

  /** An explored page is to have no record. */
  dropped(entry: QueuedEntry): void {
    this.ledger.dropped(entry)
    this.suspects.clear(entry.url)
  }

  warn(message: string): void {
    if (this.settings.onWarning) this.settings.onWarning(message)
    else process.emitWarning(message, 'CrawlWarning')
  }
}
