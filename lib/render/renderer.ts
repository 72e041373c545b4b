import type { Browser } from 'playwright-core'
import { CrawlError } from '../errors.js'
import type { Provenance } from '../fetch/provenance.js'
import { openFolder, type StateFolder } from '../frontier/level/folder.js'
import type { Content } from '../page/content.js'
import type { PageError } from '../page/page.js'
import { withoutFragment } from '../url/parts.js'
import { resolvePage } from '../url/resolve.js'
import { launchBrowser, reasonOf } from './browser.js'
import { Gateway } from './gateway.js'
import type { Snapshot } from './in-page.js'
import { type Limits, RenderTimeout, Tab } from './tab.js'
import { Traffic } from './traffic.js'

/** Each page that a tab has shown makes the next cost more. */
const PAGES_A_TAB = 25

/** Undefined if the work was cut off. */
export type Rendering = { html: string; amendLinks: (found: string[]) => string[] } | { error: PageError } | undefined

/** A browser, started on first use and again if it dies, and its pool of tabs. */
export class Renderer {
  readonly #gateway = new Gateway()
  #idle: Tab[] = []
  #browser: Promise<Browser> | undefined
  /** A temporary state folder, because a later run removes one that a killed process has left. */
  #folder: Promise<StateFolder> | undefined
  #secondTries: Promise<unknown> = Promise.resolve()
  #closing: Promise<void> | undefined

  constructor(private readonly settings: Limits & { chromium?: string | undefined }) {}

  async render(content: Content, from: Provenance): Promise<Rendering> {
    const first = await this.#attempt(content, from)
    if (first !== 'browser died') return first
    // Any of the pages in hand may be to blame, so they take their second tries in turn.
    const trying = this.#secondTries.then(() => this.#attempt(content, from))
    this.#secondTries = trying.catch(() => {})
    const second = await trying
    return second === 'browser died' ? { error: { code: 'RENDER', message: 'The browser crashed' } } : second
  }

  close(): Promise<void> {
    return (this.#closing ??= Promise.resolve(this.#browser)
      .then((browser) => browser?.close())
      .finally(async () => (await this.#folder)?.close())
      .catch(() => {}))
  }

  async #attempt(content: Content, from: Provenance): Promise<Rendering | 'browser died'> {
    if (this.#closing) return undefined
    let tab = this.#idle.pop()
    for (; tab?.isGone; tab = this.#idle.pop()) void tab.close()
    const browser = tab?.browser ?? (await (this.#browser ??= this.#launch()))
    const traffic = new Traffic(content, from, this.#gateway)
    let rendering: Rendering | 'browser died'
    try {
      tab ??= await Tab.open(browser, from.fetcher.requester.userAgent)
      rendering = this.#renderingOf(await tab.render(traffic, this.settings), traffic)
      await this.#putBack(tab)
    } catch (error) {
      await tab?.close()
      if (error instanceof RenderTimeout) rendering = { error: { code: 'TIMEOUT', message: error.message } }
      else if (!browser.isConnected()) rendering = 'browser died'
      else rendering = { error: { code: 'RENDER', message: `The page could not be rendered: ${reasonOf(error)}` } }
    }
    if (this.#closing) return undefined
    if (traffic.fault) throw traffic.fault
    if (traffic.wasCutOff)
      throw new CrawlError('BAD_PIPELINE', 'fetchPages() was closed while renderPages() needed it.')
    return rendering
  }

  #renderingOf({ html, hrefs }: Snapshot, { destinations }: Traffic): Rendering {
    const { maxBytes } = this.settings
    if (html === null || Buffer.byteLength(html) > maxBytes) {
      return {
        error: {
          code: 'TOO_LARGE',
          message: `The rendered page is over ${maxBytes} bytes; to keep it, raise the size limit`,
        },
      }
    }
    return { html, amendLinks: linkAmender(hrefs, destinations) }
  }

  async #putBack(tab: Tab): Promise<void> {
    if (tab.uses >= PAGES_A_TAB) return tab.close()
    await tab.clear().then(
      () => this.#idle.push(tab),
      () => tab.close(),
    )
  }

  async #launch(): Promise<Browser> {
    const { path } = await (this.#folder ??= openFolder(undefined))
    const browser = await launchBrowser(this.settings.chromium, path)
    return browser.once('disconnected', () => {
      this.#browser = undefined
      this.#idle = []
    })
  }
}

/** Links read from HTML have lost their routes, and lack the places that a script tried to go to. */
function linkAmender(hrefs: string[], destinations: string[]): (found: string[]) => string[] {
  const linked = new Set(hrefs.flatMap((href) => resolvePage(href) ?? []))
  const routes = [...linked].filter((url) => url.includes('#'))
  const onlyByRoute = new Set(routes.map(withoutFragment).filter((url) => !linked.has(url)))
  const added = [...routes, ...destinations.flatMap((url) => resolvePage(url) ?? [])]
  return (found) => [...new Set([...found.filter((url) => !onlyByRoute.has(url)), ...added])]
}
