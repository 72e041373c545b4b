import type { Duplex } from 'node:stream'
import { crc32 } from 'node:zlib'
import { ticketOf } from '../crawl/ticket.js'
import type { Extraction, ExtractPlan } from '../extract/plan.js'
import type { CrawlOptions, Settings } from '../options/options.js'
import { checkTogether, readOptions, settingsFrom } from '../options/settings.js'
import type { Content } from '../page/content.js'
import { type Page, pageFrom, unreadable } from '../page/page.js'
import { recordsOf } from '../page/records.js'
import { GuardedReader } from '../threads/guarded-reader.js'
import type { Guarded } from '../threads/guarded-worker.js'
import { withoutFragment } from '../url/parts.js'
import { ConcurrentStream } from './concurrent.js'
import { noteDrops } from './stage.js'

export type DataOptions = Pick<CrawlOptions, 'select' | 'match' | 'each' | 'follow' | 'grep' | 'with'>

const EXTRACTOR = new URL('../extract/extractor.js', import.meta.url)
const WHOLE_PAGE_FIELDS = ['meta', 'text', 'markdown'] as const

/** Undefined if the options ask for nothing. */
export function extractPlanOf({ select, match, each, follow, grep, with: fields }: Settings): ExtractPlan | undefined {
  const [meta = false, text = false, markdown = false] = WHOLE_PAGE_FIELDS.map((name) => fields.includes(name))
  const asksAnything = select.length + match.length + follow.length > 0 || grep || meta || text || markdown
  return asksAnything ? { select, match, each, follow, grep, meta, text, markdown } : undefined
}

/**
 * Gives pages the fields that the options ask for, and applies `each`, `grep` and `follow`. Its place is before
 * `crawl.dedupe()`, where `follow` can choose the links, and a refresh can compare the fields.
 */
export function extractData(options: DataOptions = {}): Duplex {
  const overrides = readOptions(options)
  let work: { plan: ExtractPlan; reader: GuardedReader<Extraction> } | null | undefined

  return new ConcurrentStream({
    concurrency: () => work?.reader.capacity ?? 1,
    ordered: true,
    async run(record) {
      const ticket = ticketOf(record)
      if (work === undefined) {
        const plan = extractPlanOf(checkTogether({ ...(ticket?.session.settings ?? settingsFrom({})), ...overrides }))
        work = plan ? { plan, reader: new GuardedReader(EXTRACTOR, 'createExtractor', plan) } : null
      }
      if (!work) return [record]
      const [page, content] = pageFrom(record, 'extractData')
      apply(await work.reader.read(content), work.plan, page, content)
      // Before `dedupe` a page must stay one, and whole, so it is `dedupe` that drops or multiplies it.
      return ticket && !ticket.isExplored ? [page] : recordsOf(page, content)
    },
    leaving: noteDrops(),
    close: async () => work?.reader.close(),
  })
}

/** Every page gets every field, with no value if need be, so that a table's columns can be told from any. */
function apply(result: Guarded<Extraction>, plan: ExtractPlan, page: Page, content: Content): void {
  if (result.failure) page.error = unreadable(result.failure)
  const hasFailed = page.error !== undefined || (page.status ?? 0) >= 400
  const names = [...plan.select, ...plan.match].map(({ name }) => name)
  if (names.length > 0) page.data = result.data ?? Object.fromEntries(names.map((name) => [name, null]))
  const wholePage = WHOLE_PAGE_FIELDS.filter((name) => plan[name])
  for (const name of wholePage) Object.assign(page, { [name]: result[name] })
  if (plan.each && !hasFailed) content.items = result.items ?? []
  const followed = content.served ? result.followed : result.followed?.map(withoutFragment)
  if (plan.follow.length > 0) content.followed = [...(followed ?? []), ...(content.leads?.patternLinks ?? [])]
  if (plan.grep && !result.matchesGrep && !result.failure) content.isUnwanted = true
  if (names.length + wholePage.length > 0 && content.isText && content.body) {
    content.digest = crc32(JSON.stringify([result.items ?? result.data, ...wholePage.map((name) => result[name])]))
  }
}
