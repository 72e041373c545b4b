import type { Entry } from '../frontier/frontier.js'
import type { BodyPlan, HttpResponse, ResponseHead } from '../http/types.js'
import type { RobotsRules } from '../robots/rules.js'
import type { SitemapEntry } from '../sitemaps/formats.js'
import { originOf } from '../url/parts.js'
import { isRedirect } from './redirects.js'

export function sitemapsOfSite({ url }: Entry, { sitemaps }: RobotsRules): SitemapEntry[] {
  const hrefs = sitemaps.length > 0 ? sitemaps : [`${originOf(url)}/sitemap.xml`]
  return hrefs.map((href) => ({ kind: 'sitemap', href }))
}

export function movedSitemap({ head }: HttpResponse): SitemapEntry[] {
  return isRedirect(head) ? [{ kind: 'sitemap', href: head.location }] : []
}

/** A sitemap is read as it arrives, and never held. */
export async function sitemapPlan(
  onEntries: (entries: SitemapEntry[]) => Promise<void>,
): Promise<(head: ResponseHead) => BodyPlan> {
  const { sitemapReader } = await import('../sitemaps/reader.js')
  return ({ status }) => ({ keep: false, copyTo: status < 300 ? sitemapReader(onEntries) : undefined })
}
