import type { Transform } from 'node:stream'
import type { Session } from '../crawl/session.js'
import { ticketOf } from '../crawl/ticket.js'
import { CrawlError } from '../errors.js'
import type { Content } from '../page/content.js'
import { contentOf } from '../page/page.js'
import { recordsOf } from '../page/records.js'
import { resolveUrl } from '../url/resolve.js'
import { serial } from './serial.js'
import { ticketLost, watchOver } from './watch.js'

/** Closes the loop: stores each page's unseen links, where the source will find them. */
export function crawlDedupe(session: Session): Transform {
  const stream = serial(function (record) {
    const ticket = ticketOf(record)
    if (ticket?.session !== session) throw ticketLost('A record reached crawl.dedupe() without its ticket.')
    if (!ticket.fetched)
      throw new CrawlError('BAD_PIPELINE', 'A job reached crawl.dedupe() unfetched. Put fetchPages() before it.')
    if (ticket.isExplored) return record
    const content = (contentOf(record) ?? contentOf(ticket.fetched)) as Content
    const additions = ticket.explore(content, linksOf(record as object, content))
    if (additions)
      for (const passed of recordsOf(Object.assign(record as object, additions), content)) this.push(passed)
    return session.frontier.congestion()
  })
  watchOver(session, stream)
  return stream
}

/** A stage may have put links of its own on the record, which need not be absolute or valid. */
function linksOf(record: object, content: Content): readonly string[] {
  const { links } = record as { links?: unknown }
  if (links === content.links || !Array.isArray(links)) return content.followed ?? content.links ?? []
  return links.flatMap((link) => resolveUrl(String(link), content.document?.base ?? content.url) ?? [])
}
