import type { Duplex } from 'node:stream'
import { ticketOf } from '../crawl/ticket.js'
import { cssLinks } from '../html/css.js'
import type { CrawlOptions, Settings } from '../options/options.js'
import { readOptions, settingsFrom } from '../options/settings.js'
import type { Content } from '../page/content.js'
import { pageFrom, reveal } from '../page/page.js'
import type { ReadTask } from '../page/read.js'
import { agentToken } from '../robots/rules.js'
import { LinkReader } from '../threads/link-reader.js'
import { ConcurrentStream } from './concurrent.js'

export type LinkOptions = Pick<CrawlOptions, 'parser' | 'assets'>

const PAGES_IN_THREAD = 64

/** Gives each page its `title` and `links`. With no crawl it also takes records such as `{ url, html }`. */
export function extractLinks(options: LinkOptions = {}): Duplex {
  const overrides = readOptions(options)
  const reader = new LinkReader()
  let settings: Settings | undefined
  let robotsName = ''

  function taskFor(content: Content, { parser, assets }: Settings): ReadTask {
    const { url, head } = content
    const refreshHeader = content.header('refresh')
    return { url, contentType: head?.contentType, charset: head?.charset, refreshHeader, parser, assets, robotsName }
  }

  return new ConcurrentStream({
    concurrency: () => (reader.isThreaded ? PAGES_IN_THREAD : 1),
    ordered: true,
    async run(record) {
      if (!settings) {
        const crawl = ticketOf(record)?.session
        settings = { ...(crawl?.settings ?? settingsFrom({ with: ['links'] })), ...overrides }
        robotsName = crawl?.robotsName ?? agentToken(settings.userAgent)
      }
      const [page, content] = pageFrom(record, 'extractLinks')
      if (content.body && content.isHtml) {
        const document = (content.document = await reader.read(content.body, taskFor(content, settings)))
        page.title ??= document.title
        if (content.isSuccess) ({ links: content.links, assets: content.assets } = document)
      } else if (settings.assets && content.isSuccess && content.head?.contentType === 'text/css') {
        content.assets = cssLinks(content.text ?? '', content.url)
      }
      if (settings.with.includes('links')) reveal(page, 'links')
      return [page]
    },
    close: () => reader.close(),
  })
}
