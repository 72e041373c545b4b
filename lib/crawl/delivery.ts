import { CrawlError } from '../errors.js'
import type { Table } from '../frontier/frontier.js'
import { contentOf } from '../page/page.js'
import type { Output, OutputMark } from '../sinks/output.js'
import type { OpenedCrawl } from './open.js'
import type { Session } from './session.js'
import { outputKey } from './shared.js'
import { OUTPUT_TABLE } from './tables.js'
import { ticketOf } from './ticket.js'

/** Marks pages delivered: first the output is made safe, then one commit stores its mark with the pages it holds. */
export class Delivery {
  /** Whether every explored page has been handed on, so that any which never came were dropped on purpose. */
  hasSentAll: () => boolean = () => false
  readonly #session: Session
  readonly #key: string
  readonly #marks: Table<OutputMark | undefined>

  constructor(
    private readonly crawl: OpenedCrawl,
    private readonly output: Output,
  ) {
    this.#session = crawl.session
    this.#key = outputKey(crawl.session.settings, output.path)
    this.#marks = crawl.session.frontier.table(OUTPUT_TABLE)
  }

  async open(): Promise<void> {
    const save = (mark: OutputMark | undefined): Promise<void> => {
      this.#marks.put(this.#key, mark)
      return this.#session.frontier.commit()
    }
    const { beginsRound, isFresh } = this.crawl
    await this.output.open({ mark: await this.#marks.get(this.#key), isFresh, beginsRound, save })
    this.#session.ledger.position = this.output.position
  }

  arriving(record: unknown): void {
    const pages = (Array.isArray(record) ? record : [record]).map((item) => {
      const ticket = ticketOf(item)
      if (ticket && !ticket.isExplored) {
        throw new CrawlError(
          'BAD_PIPELINE',
          'A page reached crawl.sink() unexplored. Put crawl.dedupe() before the sink.',
        )
      }
      return ticket?.visit.entry ?? { url: item?.url }
    })
    this.#session.ledger.arriving(pages, this.output.position)
  }

  written(record: unknown, isLastOfPage: boolean): void {
    const { ledger, suspects, run } = this.#session
    run.written++
    if (isLastOfPage && !contentOf(record)?.items) ledger.closeLatest(this.output.position)
    if (suspects.isWatchful) suspects.clear(ticketOf(record)?.visit.entry.url ?? '')
  }

  async checkpoint(): Promise<void> {
    const checkpoint = this.#session.ledger.checkpoint()
    if (!checkpoint) return this.output.flush()
    const mark = await this.output.secure(checkpoint.position)
    this.#session.frontier.deliver(checkpoint.pages)
    this.#marks.put(this.#key, mark)
    await this.#session.frontier.commit()
  }

  async finish(): Promise<void> {
    const { frontier, ledger, end } = this.#session
    if (!this.hasSentAll()) {
      await this.checkpoint()
      await this.output.finish()
      return
    }
    const mark = await this.output.finish()
    const conclude = (): void => {
      this.#marks.put(this.#key, mark)
      if (end !== 'stopped') this.crawl.finish()
    }
    ledger.closeLatest(this.output.position)
    frontier.deliver(ledger.checkpoint()?.pages ?? [])
    if (ledger.outstanding > 0) await frontier.deliverAll(conclude)
    else conclude()
    await frontier.commit()
  }
}
