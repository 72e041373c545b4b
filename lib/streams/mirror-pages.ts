import type { Transform } from 'node:stream'
import type { Session } from '../crawl/session.js'
import { ticketOf } from '../crawl/ticket.js'
import { writeFailure } from '../errors.js'
import type { Table } from '../frontier/frontier.js'
import { Mirror, type MirrorTables } from '../mirror/mirror.js'
import type { CrawlOptions } from '../options/options.js'
import { readOptions } from '../options/settings.js'
import { bodyMissing, pageFrom } from '../page/page.js'
import { needing } from './body-needs.js'
import { serial } from './serial.js'

export type MirrorOptions = Pick<CrawlOptions, 'convertLinks'>

/** Saves each successful body under `folder`, and gives the page a `file`. Its place is before `crawl.dedupe()`. */
export function mirrorPages(folder: string, options: MirrorOptions = {}): Transform {
  return mirrorStream(folder, options, undefined)
}

/** Given the crawl from the start, it can convert links in a run that has no page left to fetch. */
export function mirrorStream(folder: string, options: MirrorOptions, crawl: Session | undefined): Transform {
  const { convertLinks } = readOptions({ ...options, mirror: folder })
  const mirror = new Mirror(folder)
  let tables = crawl && tablesOf(crawl)

  async function save(record: unknown): Promise<unknown> {
    const ticket = ticketOf(record)
    crawl ??= ticket?.session
    tables ??= tablesOf(crawl)
    const [page, content] = pageFrom(record, 'mirrorPages')
    const isWanted = content.isSuccess && ticket?.visit.entry.kind !== 'external'
    const hasBody = content.body !== undefined || content.spooled !== undefined
    if (isWanted && !hasBody && !page.error) throw bodyMissing('mirrorPages()')
    page.file = isWanted && hasBody ? await mirror.save(content.served ?? content, tables) : undefined
    if (page.location) tables.saved.put(content.url, { url: content.url, location: page.location })
    return page
  }

  async function finish(): Promise<void> {
    try {
      if (tables && (convertLinks ?? crawl?.settings.convertLinks)) {
        const converter = await import('../mirror/convert.js')
        await converter.convertLinks(
          mirror,
          tables.saved,
          () => stream.destroyed || crawl?.cutOff.signal.aborted === true,
        )
      }
      mirror.tidy()
    } catch (error) {
      throw writeFailure(folder, error)
    }
  }

  const stream = needing({ spool: () => mirror.spool() }, serial(save, finish))
  return stream
}

function tablesOf(crawl: Session | undefined): MirrorTables {
  const table = <Value>(name: string): Table<Value> => crawl?.frontier.table(name) ?? memoryTable()
  return { owners: table('mirror names'), saved: table('mirror files') }
}

function memoryTable<Value>(): Table<Value> {
  const rows = new Map<string, Value>()
  return {
    get: async (key) => rows.get(key),
    put: (key, value) => rows.set(key, value),
    async *values() {
      yield* rows.values()
    },
  }
}
