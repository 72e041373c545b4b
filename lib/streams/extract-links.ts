import type { Transform } from 'node:stream'
import { ticketOf } from '../crawl/ticket.js'
import { CrawlError } from '../errors.js'
import type { CrawlOptions } from '../options/options.js'
import { readOptions, settingsFrom } from '../options/settings.js'
import { asPage, reveal } from '../page/page.js'
import { contentBehind, type ReadSettings, readLinks } from '../page/read.js'
import { agentToken } from '../robots/rules.js'
import { serial } from './serial.js'

export type LinkOptions = Pick<CrawlOptions, 'parser' | 'assets'>

/** Gives each page its `title` and `links`. With no crawl it also takes records such as `{ url, html }`. */
export function extractLinks(options: LinkOptions = {}): Transform {
  const overrides = readOptions(options)
  let settings: ReadSettings | undefined
  let showsLinks = true

  return serial((record) => {
    if (typeof record !== 'object') {
      throw new CrawlError(
        'BAD_PIPELINE',
        'extractLinks() needs pages, or records like { url, html }. Put fetchPages() before it.',
      )
    }
    if (!settings) {
      const crawl = ticketOf(record)?.session
      const base = crawl?.settings ?? settingsFrom({})
      settings = { ...base, ...overrides, robotsName: crawl?.robotsName ?? agentToken(base.userAgent) }
      showsLinks = !crawl || base.with.includes('links')
    }
    const content = contentBehind(record as object)
    const page = asPage(record as object, content)
    readLinks(content, settings)
    page.title ??= content.document?.title
    if (showsLinks) reveal(page, 'links')
    return page
  })
}
