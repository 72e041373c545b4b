import type { BodyNeeds } from '../fetch/body-plan.js'
import { Visitor } from '../fetch/visitor.js'
import type { CrawlOptions } from '../options/options.js'
import { Content } from '../page/content.js'
import { type Page, pageOf } from '../page/page.js'
import type { Visit } from '../schedule/host.js'
import { SeedParser } from '../seeds/parse.js'
import { seedEntry } from './intake.js'
import { openStored } from './open.js'
import type { Session } from './session.js'

interface Request {
  resolve(page: Page): void
  reject(error: unknown): void
}

/** Fetches single URLs with a crawl's manners, by way of a temporary crawl in which every request is a new seed. */
export class LoneFetcher {
  readonly #parser: SeedParser
  readonly #requests = new Map<string | undefined, Request>()
  readonly #opened: Promise<{ session: Session; visitor: Visitor }>
  #asked = 0

  constructor(
    options: CrawlOptions,
    private readonly needs: BodyNeeds,
  ) {
    this.#parser = new SeedParser(options.render === true || needs.renderedUntil !== undefined)
    this.#opened = this.#open({
      ...options,
      state: undefined,
      output: undefined,
      maxPages: undefined,
      maxPagesPerHost: undefined,
    })
  }

  /** Undefined for a blank line or a comment. */
  async fetch(item: unknown): Promise<Page | undefined> {
    const parsed = this.#parser.parse(item)
    const { session } = await this.#opened
    if (!parsed && /^\s*(#|$)/.test(String(item))) return undefined
    if (!parsed || 'problem' in parsed) return unfetchable(item, parsed?.problem ?? 'it holds no URL')
    await session.sites.add(parsed.seed)
    const id = String(this.#asked++)
    return new Promise((resolve, reject) => {
      this.#requests.set(id, { resolve, reject })
      session.frontier.add([{ entry: { ...seedEntry(parsed.seed, true), id } }])
    })
  }

  async close(): Promise<void> {
    const { session, visitor } = await this.#opened
    session.scheduler.halt()
    await visitor.close()
    await session.frontier.close()
  }

  async #open(options: CrawlOptions): Promise<{ session: Session; visitor: Visitor }> {
    const crawl = await openStored(options)
    await crawl.prepare()
    const { session } = crawl
    const visitor = new Visitor(session, session.settings, this.needs)
    const fail = (error: unknown): void => this.#requests.forEach((request) => request.reject(error))
    const issue = (visit: Visit): boolean => {
      visitor.visit(visit).then((page) => {
        if (!page) return
        session.scheduler.explored(visit, {})
        this.#requests.get(visit.entry.id)?.resolve(page)
        this.#requests.delete(visit.entry.id)
      }, fail)
      return true
    }
    session.scheduler.run({ issue, fail, end: () => {} })
    return { session, visitor }
  }
}

function unfetchable(item: unknown, message: string): Page {
  const url = String((item as { url?: unknown }).url ?? item).replace(/[^\s/]*@/, '')
  const record = { url, status: null, depth: 0, seed: url, bytes: 0, fetchedAt: new Date().toISOString(), ms: 0 }
  return pageOf({ ...record, error: { code: 'BAD_URL', message } }, new Content(url, undefined, undefined))
}
