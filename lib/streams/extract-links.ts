import type { Duplex } from 'node:stream'
import { ticketOf } from '../crawl/ticket.js'
import { cssLinks } from '../html/css.js'
import { urlsOf } from '../html/link-cache.js'
import type { CrawlOptions, Settings } from '../options/options.js'
import { readOptions, settingsFrom } from '../options/settings.js'
import type { Content } from '../page/content.js'
import { type Page, pageFrom, reveal, unreadable } from '../page/page.js'
import type { ReadTask } from '../page/read.js'
import { agentToken } from '../robots/rules.js'
import { leadPlanOf } from '../crawl/guide.js'
import type { Leads } from '../page/leads.js'
import { GuardedReader } from '../threads/guarded-reader.js'
import type { Guarded } from '../threads/guarded-worker.js'
import { LinkReader } from '../threads/link-reader.js'
import { ConcurrentStream } from './concurrent.js'

export type LinkOptions = Pick<CrawlOptions, 'parser' | 'assets' | 'linkPattern' | 'topic'>

const PAGES_IN_THREAD = 64
const LEADS = new URL('../page/leads.js', import.meta.url)

/** Gives each page its `title` and `links`, and with a topic its `score`. With no crawl it also takes records such as `{ url, html }`. */
export function extractLinks(options: LinkOptions = {}): Duplex {
  const overrides = readOptions(options)
  const reader = new LinkReader()
  let leadReader: GuardedReader<Leads> | undefined
  let settings: Settings | undefined
  let robotsName = ''

  function taskFor(content: Content, { parser, assets }: Settings): ReadTask {
    const { url, head } = content
    const refreshHeader = content.header('refresh')
    return { url, contentType: head?.contentType, charset: head?.charset, refreshHeader, parser, assets, robotsName }
  }

  return new ConcurrentStream({
    concurrency: () => leadReader?.capacity ?? (reader.isThreaded ? PAGES_IN_THREAD : 1),
    ordered: true,
    async run(record) {
      const crawl = ticketOf(record)?.session
      if (!settings) {
        settings = { ...(crawl?.settings ?? settingsFrom({ with: ['links'] })), ...overrides }
        robotsName = crawl?.robotsName ?? agentToken(settings.userAgent)
        const plan = leadPlanOf(settings)
        leadReader = plan && new GuardedReader(LEADS, 'createLeadReader', plan)
      }
      const [page, content] = pageFrom(record, 'extractLinks')
      if (content.body && content.isHtml) {
        const queued = crawl?.frontier.totals.queued ?? 0
        const document = (content.document = await reader.read(content.body, taskFor(content, settings), queued))
        page.title ??= document.title
        if (content.isSuccess) ({ links: content.numberedLinks, assets: content.assets } = document)
        if (content.amendLinks) content.links = content.amendLinks(urlsOf(document.links))
      } else if (settings.assets && content.isSuccess && content.head?.contentType === 'text/css') {
        content.assets = cssLinks(content.text ?? '', content.url)
      }
      if (leadReader) applyLeads(await leadReader.read(content), page, content, settings)
      if (settings.with.includes('links')) reveal(page, 'links')
      return [page]
    },
    async close() {
      await Promise.all([reader.close(), leadReader?.close()])
    },
  })
}

function applyLeads(leads: Guarded<Leads>, page: Page, content: Content, { topic, minScore }: Settings): void {
  content.leads = leads
  if (leads.failure) page.error = unreadable(leads.failure)
  if (leads.patternLinks) content.links = [...new Set([...(content.links ?? []), ...leads.patternLinks])]
  if (topic === undefined) return
  page.score = leads.topic?.score ?? 0
  if (page.score < (minScore ?? 0)) content.isUnwanted = true
}
