import type { Transform } from 'node:stream'
import type { Links } from '../crawl/explorer.js'
import type { OpenedCrawl } from '../crawl/open.js'
import { type Ticket, ticketOf } from '../crawl/ticket.js'
import { CrawlError } from '../errors.js'
import { Content } from '../page/content.js'
import { contentOf, pageOf, viewsLinks } from '../page/page.js'
import { recordsOf } from '../page/records.js'
import { resolvePage, resolveUrl } from '../url/resolve.js'
import { serial } from './serial.js'
import { ticketLost, watchOver } from './watch.js'

/** Closes the loop: stores each page's unseen links, where the source will find them. */
export function crawlDedupe(crawl: OpenedCrawl): Transform {
  const { session } = crawl

  function explore(record: object, ticket: Ticket, content: Content): Promise<void> | undefined {
    const additions = ticket.explore(content, linksOf(record, content))
    for (const passed of additions ? recordsOf(Object.assign(record, additions), content) : []) stream.push(passed)
    return session.frontier.congestion()
  }

  function step(record: unknown): unknown {
    const ticket = ticketOf(record)
    if (ticket?.session !== session) throw ticketLost('A record reached crawl.dedupe() without its ticket.')
    if (!ticket.fetched) {
      throw new CrawlError('BAD_PIPELINE', 'A job reached crawl.dedupe() unfetched. Put fetchPages() before it.')
    }
    if (ticket.isExplored) return record
    const content = (contentOf(record) ?? contentOf(ticket.fetched)) as Content
    const signature = content.leads?.signature
    if (!signature) return explore(record as object, ticket, content)
    return session.similarPages.isDuplicate(content.url, signature).then((isDuplicate) => {
      content.isDuplicate = isDuplicate
      return explore(record as object, ticket, content)
    })
  }

  /** Only at the end is it known that no better way to a skipped URL will be found. */
  async function reportSkipped(): Promise<void> {
    if (!session.settings.skipped || session.end === 'stopped') return
    for await (const { entry, skipped } of crawl.newlySkipped()) {
      const { url, depth, parent, seed } = entry
      const record = pageOf({ url, status: null, depth, parent, seed, skipped }, new Content(url, undefined, undefined))
      if (stream.push(record)) continue
      // A transform has no event for being read from.
      await new Promise<unknown>((resolve) => (stream._read = resolve))
    }
  }

  const stream = serial(step, reportSkipped)
  watchOver(session, stream)
  return stream
}

/** A stage may have put links of its own on the record, which need not be absolute or valid. */
function linksOf(record: object, content: Content): Links {
  const links = viewsLinks(record) ? undefined : (record as { links?: unknown }).links
  if (!Array.isArray(links) || links === content.links)
    return content.followed ?? content.numberedLinks ?? content.links ?? []
  const resolve = content.served ? resolvePage : resolveUrl
  return links.flatMap((link) => resolve(String(link), content.document?.base ?? content.url) ?? [])
}
