import type { Duplex } from 'node:stream'
import { type Ticket, ticketOf, withTicket } from '../crawl/ticket.js'
import { CrawlError } from '../errors.js'
import { readOptions } from '../options/settings.js'
import type { Content } from '../page/content.js'
import { CONTENT, contentOf, type Page, pageOf } from '../page/page.js'
import { ConcurrentStream } from './concurrent.js'

export interface StageOptions {
  /** How many records `step` may work on at once. They leave in the order they came. */
  concurrency?: number
}

/** A record to pass on, an array of them, or null or undefined to drop the page. */
export type StageResult = object | string | null | undefined

/**
 * Makes a stream of a function. Unlike a plain transform it keeps the crawl informed, so it may drop or replace pages
 * anywhere in the pipeline, and a resume still knows which records have been written.
 */
export function stage<In = Page>(
  step: (record: In) => StageResult | Promise<StageResult>,
  options: StageOptions = {},
): Duplex {
  const { concurrency = 1 } = readOptions(options)

  return new ConcurrentStream({
    concurrency: () => concurrency,
    ordered: true,
    async run(record) {
      const result = await step(record as In)
      const results = (Array.isArray(result) ? result : [result]).filter((item) => item !== undefined && item !== null)
      const ticket = ticketOf(record)
      if (results.length > 1 && ticket && !ticket.isExplored) {
        throw new CrawlError('BAD_PIPELINE', 'A stage gave several records for one page. Put it after crawl.dedupe().')
      }
      return results.map((item) => (item === record ? item : inherit(item, record)))
    },
    leaving: noteDrops(),
  })
}

/** Tells the crawl of pages that leave a stream with no record. */
export function noteDrops(): (record: unknown, results: unknown[]) => void {
  let latest: { ticket: Ticket; hasRecords: boolean } | undefined
  return (record, results) => {
    const ticket = ticketOf(record)
    if (ticket && !ticket.isExplored) return results.length === 0 ? ticket.dropUnexplored() : undefined
    // An earlier stream may have made several records of a page, so it is dropped only once all of them are.
    if (latest && latest.ticket !== ticket) {
      if (!latest.hasRecords) latest.ticket.session.dropped(latest.ticket.visit.entry)
      latest = undefined
    }
    if (ticket) latest = { ticket, hasRecords: results.length > 0 || latest?.hasRecords === true }
  }
}

/** Gives a result what tied the record that it replaces to the crawl. */
function inherit(result: unknown, record: unknown): unknown {
  const [ticket, content] = [ticketOf(record), contentOf(record)]
  if (typeof result !== 'object' || !(ticket || content)) return result
  // A copy, since the result may be frozen or shared between pages.
  const isCopyOfPage = contentOf(result) !== undefined
  const heir = isCopyOfPage ? pageOf(result as object, content as Content) : shallowCopy(result as object)
  if (!heir) return result
  if (content && !isCopyOfPage)
    Object.defineProperty(heir, CONTENT, { value: content, enumerable: true, writable: true })
  return ticket ? withTicket(heir, ticket) : heir
}

/** Undefined for what cannot be copied or given a ticket without changing it, such as a Buffer or a frozen instance. */
function shallowCopy(result: object): object | undefined {
  if (Object.getPrototypeOf(result) === Object.prototype) return { ...result }
  return Object.isExtensible(result) && !ticketOf(result) ? result : undefined
}
