import { addAbortSignal, type Duplex } from 'node:stream'
import { LoneFetcher } from '../crawl/lone-fetcher.js'
import { type Ticket, ticketOf, withTicket } from '../crawl/ticket.js'
import { CrawlError } from '../errors.js'
import type { BodyNeeds } from '../fetch/body-plan.js'
import { Visitor } from '../fetch/visitor.js'
import type { CrawlOptions, Settings } from '../options/options.js'
import { readOptions, settingsFrom } from '../options/settings.js'
import { needsAfter } from './body-needs.js'
import { ConcurrentStream } from './concurrent.js'
import { holdsAnything, pipedTo, ticketLost } from './watch.js'

const CRAWL_WIDE = ['perHost', 'delay', 'cookies', 'seedsOnly'] as const

/**
 * Fetches what it is given and passes on pages, as they arrive. In a crawl it takes the crawl's options, and `options`
 * override those that concern a request. With no crawl it takes URLs or records with a `url`, and is just as polite.
 */
export function fetchPages(options: CrawlOptions = {}): Duplex {
  const overrides = readOptions(options)
  let concurrency = settingsFrom(options).concurrency
  let visitor: Visitor | undefined
  let alone: LoneFetcher | undefined
  let renderedUntil: Promise<unknown> | undefined

  function needs({ keepBodies }: Partial<Settings>): BodyNeeds {
    const after = needsAfter(stream)
    renderedUntil = after.renderedUntil
    return { keepAll: keepBodies, ...after }
  }

  function join({ session }: Ticket): Visitor {
    const misplaced = CRAWL_WIDE.find((name) => name in overrides)
    if (misplaced)
      throw new CrawlError('BAD_OPTION', `In a crawl, give \`${misplaced}\` to openCrawl(), not to fetchPages().`)
    const settings = { ...session.settings, ...overrides }
    concurrency = settings.concurrency
    session.cutOff.signal.addEventListener('abort', () => void visitor?.close())
    return new Visitor(session, settings, needs(settings))
  }

  const stream: ConcurrentStream = new ConcurrentStream({
    concurrency: () => concurrency,
    ordered: false,
    async run(item) {
      const ticket = ticketOf(item)
      if (!ticket) {
        if (visitor) throw ticketLost('A job reached fetchPages() without its ticket.')
        const page = await (alone ??= new LoneFetcher(options, needs(overrides))).fetch(item)
        return page ? [page] : []
      }
      const page = await (visitor ??= join(ticket)).visit(ticket.visit)
      if (!page) return []
      const { suspects } = ticket.session
      if (suspects.isWatchful)
        await suspects.admit(page.url, () => stream.waiting === 0 && !holdsAnything(pipedTo(stream)))
      ticket.fetched = page
      return [withTicket(page, ticket)]
    },
    async close() {
      if (stream.readableEnded) await renderedUntil
      await (visitor ?? alone)?.close()
    },
  })
  return options.signal ? addAbortSignal(options.signal, stream) : stream
}
