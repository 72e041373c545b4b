import { availableParallelism } from 'node:os'
import type { Duplex } from 'node:stream'
import { ticketOf } from '../crawl/ticket.js'
import { CrawlError } from '../errors.js'
import { type Provenance, provenances } from '../fetch/provenance.js'
import type { CrawlOptions, Settings } from '../options/options.js'
import { readOptions } from '../options/settings.js'
import { Content } from '../page/content.js'
import { contentOf, pageFrom, pageOf } from '../page/page.js'
import type { Renderer } from '../render/renderer.js'
import { needing } from './body-needs.js'
import { ConcurrentStream } from './concurrent.js'

/** `concurrency` is the number of tabs. */
export type RenderOptions = Pick<CrawlOptions, 'waitFor' | 'chromium' | 'concurrency' | 'timeout' | 'readTimeout'>

/** Throws NOT_INSTALLED unless playwright-core and a browser are both there. */
export async function checkRenderer({ chromium }: Pick<Settings, 'chromium'>): Promise<void> {
  const { findChromium, loadPlaywright } = await import('../render/browser.js')
  await loadPlaywright()
  findChromium(chromium)
}

/** Replaces each HTML page from `fetchPages()` with what Chromium shows once its scripts have run. */
export function renderPages(options: RenderOptions = {}): Duplex {
  const overrides = readOptions(options)
  const tabs = overrides.concurrency ?? Math.min(2 * availableParallelism(), 16)
  let renderer: Promise<Renderer> | undefined

  async function open({ fetcher }: Provenance, cutOff: AbortSignal | undefined): Promise<Renderer> {
    const { Renderer } = await import('../render/renderer.js')
    const opened = new Renderer({ ...fetcher.settings, ...overrides })
    if (cutOff?.aborted) await opened.close()
    cutOff?.addEventListener('abort', () => void opened.close())
    return opened
  }

  async function run(record: unknown): Promise<unknown[]> {
    const [page, content] = pageFrom(record, 'renderPages')
    if (!content.isHtml || !content.isSuccess || page.error) return [record]
    const from = provenances.get(contentOf(record) as Content)
    if (!from) {
      const advice = 'Put fetchPages() before it, with the option `render` if a generator lies between them.'
      throw new CrawlError('BAD_PIPELINE', `renderPages() cannot tell how a page was fetched. ${advice}`)
    }
    if (from.entry.kind) return [record]
    const ticket = ticketOf(record)
    const rendering = await (await (renderer ??= open(from, ticket?.session.cutOff.signal))).render(content, from)
    if (!rendering) {
      if (ticket && !ticket.isExplored) ticket.session.scheduler.abandon(ticket.visit)
      return []
    }
    if ('error' in rendering) {
      page.error = rendering.error
      if (ticket?.fetched) ticket.fetched.error = rendering.error
      return [page]
    }
    const rendered = Content.ofText(content.url, rendering.html, content)
    rendered.amendLinks = rendering.amendLinks
    rendered.served = content
    const result = pageOf(page, rendered)
    if (Object.hasOwn(result, 'html')) result.html = rendered.text
    return [result]
  }

  const stream = new ConcurrentStream({
    concurrency: () => tabs,
    ordered: false,
    run,
    close: async () => (await renderer)?.close(),
  })
  return needing({ renderedUntil: new Promise((resolve) => stream.once('close', resolve)) }, stream)
}
