import type { Entry, Frontier } from '../frontier/frontier.js'
import type { Scheduler } from '../schedule/scheduler.js'
import type { SitemapEntry } from '../sitemaps/formats.js'
import type { Cookies } from './cookies.js'
import type { NamedSites } from './named-sites.js'

/** The parts of a crawl that a fetch needs. */
export interface VisitContext {
  frontier: Frontier
  scheduler: Scheduler
  sites: NamedSites
  cookies: Cookies
  suspects: { isCulprit(url: string): boolean }
  addFromSitemap(sitemap: Entry, entries: SitemapEntry[]): Promise<void>
}
