import type { Content } from '../page/content.js'
import { contentOf, type Page, type PageRecord } from '../page/page.js'
import type { Visit } from '../schedule/host.js'
import type { Links } from './explorer.js'
import type { Session } from './session.js'

/** Ties a job or a page to its crawl. Under a symbol, so that `{ ...page }` keeps it and JSON leaves it out. */
const TICKET: unique symbol = Symbol('ticket')

export class Ticket {
  // Private, so that printing a page does not print the whole crawl.
  readonly #session: Session
  readonly #visit: Visit
  #fetched: Page | undefined

  constructor(session: Session, visit: Visit) {
    this.#session = session
    this.#visit = visit
  }

  get session(): Session {
    return this.#session
  }

  get visit(): Visit {
    return this.#visit
  }

  /** The record as the fetch made it, whatever stages have since put in its place. */
  get fetched(): Page | undefined {
    return this.#fetched
  }

  set fetched(record: Page) {
    this.#fetched = record
  }

  get isExplored(): boolean {
    return this.#visit.phase === 'closed'
  }

  /** Stores the page's links. Returns what to add to its record, or undefined if it is to have none. */
  explore(content: Content, links: Links | undefined): Partial<PageRecord> | undefined {
    return this.#session.explore(this.#visit, this.#fetched as Page, content, links)
  }

  /** Ends a job or page that a stage has dropped before `dedupe`: it gets no record, and its links are not followed. */
  dropUnexplored(): void {
    if (this.#fetched) this.explore(contentOf(this.#fetched) as Content, undefined)
    else this.#session.scheduler.explored(this.#visit, {})
  }
}

/** A URL that the source has issued for fetching. */
export interface Job {
  url: string
  depth: number
  parent?: string | undefined
  seed: string
}

export function ticketOf(record: unknown): Ticket | undefined {
  return (record as { [TICKET]?: Ticket } | undefined)?.[TICKET]
}

export function withTicket<Record extends object>(record: Record, ticket: Ticket): Record {
  ;(record as { [TICKET]?: Ticket })[TICKET] = ticket
  return record
}
