import { setTimeout as sleep } from 'node:timers/promises'
import type { Browser, CDPSession, Page } from 'playwright-core'
import type { Settings } from '../options/options.js'
import { withoutFragment } from '../url/parts.js'
import { type Look, look, PREPARE, type Snapshot, snapshot } from './in-page.js'
import type { PausedRequest, Traffic } from './traffic.js'

const LOOK_EVERY_MS = 50
/** A page has settled when neither its requests nor its DOM have stirred for this long. */
const QUIET_MS = 200
/** One look is not enough: a long script seems quiet, and we hear late of the request that it ends with. */
const CALM_LOOKS = 3
/** A DOM that never rests, as with a clock, is taken this long after the last request. */
const MAX_RESTLESS_MS = 3000
const CLEAR_WITHIN_MS = 2000

export type Limits = Pick<Settings, 'waitFor' | 'timeout' | 'readTimeout' | 'maxBytes'>

export class RenderTimeout extends Error {}

/** One tab, in a browser context of its own, whose every request is put to the page's `Traffic`. */
export class Tab {
  uses = 0
  #traffic: Traffic | undefined

  private constructor(
    readonly browser: Browser,
    private readonly page: Page,
    private readonly devtools: CDPSession,
    private readonly mainFrame: string,
  ) {}

  static async open(browser: Browser, userAgent: string): Promise<Tab> {
    const context = await browser.newContext({ userAgent, serviceWorkers: 'block', acceptDownloads: false })
    await context.addInitScript(PREPARE)
    const page = await context.newPage()
    context.on('page', (popup) => void popup.close().catch(() => {}))
    // Playwright's own routing lets the later hops of a redirect pass unseen.
    const devtools = await context.newCDPSession(page)
    const { frameTree } = await devtools.send('Page.getFrameTree')
    const tab = new Tab(browser, page, devtools, frameTree.frame.id)
    devtools.on('Fetch.requestPaused', (paused) => void tab.#serve(paused))
    await devtools.send('Fetch.enable')
    return tab
  }

  async render(traffic: Traffic, limits: Limits): Promise<Snapshot> {
    const { url } = traffic.content
    const answered = <Result>(call: Promise<Result>): Promise<Result> =>
      within(limits.readTimeout, call, `The tab did not respond for ${limits.readTimeout} ms`)
    this.uses++
    this.#traffic = traffic
    try {
      const deadline = performance.now() + limits.timeout
      await answered(this.page.goto(url, { waitUntil: 'commit', timeout: 0 }))
      traffic.lastActiveAt = performance.now()
      for (let calm = 0; ; ) {
        const seen = await answered(this.page.evaluate<Look>(look(limits.waitFor)))
        calm = hasSettled(seen, traffic, limits) ? calm + 1 : 0
        if (calm === CALM_LOOKS) break
        if (performance.now() > deadline) throw new RenderTimeout(`The page did not settle in ${limits.timeout} ms`)
        await sleep(LOOK_EVERY_MS)
      }
      return await answered(this.page.evaluate<Snapshot>(snapshot(withoutFragment(url), limits.maxBytes)))
    } finally {
      traffic.end()
      this.#traffic = undefined
    }
  }

  /** Stops the page's scripts and forgets it, so that another route of the same document loads afresh. */
  async clear(): Promise<void> {
    const forget = async (): Promise<void> => {
      const { origin } = new URL(this.page.url())
      await this.page.evaluate('try { sessionStorage.clear() } catch {}')
      await this.page.goto('about:blank')
      await this.devtools.send('Storage.clearDataForOrigin', {
        origin,
        storageTypes: 'cookies,local_storage,indexeddb',
      })
    }
    await within(CLEAR_WITHIN_MS, forget(), 'The page would not go')
  }

  async close(): Promise<void> {
    await this.page
      .context()
      .close()
      .catch(() => {})
  }

  async #serve(paused: PausedRequest & { requestId: string; frameId: string }): Promise<void> {
    const { requestId, frameId } = paused
    const reply = await this.#traffic?.reply(paused, frameId === this.mainFrame)
    const fail = (): Promise<unknown> => this.devtools.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' })
    // The browser refuses a malformed reply, and any reply once the page has gone.
    const sent = reply && this.devtools.send('Fetch.fulfillRequest', { requestId, responsePhrase: 'OK', ...reply })
    await (sent?.catch(fail) ?? fail()).catch(() => {})
  }
}

function hasSettled({ isComplete, quietFor, hasAwaited }: Look, traffic: Traffic, limits: Limits): boolean {
  const idleFor = traffic.pending > 0 ? 0 : performance.now() - traffic.lastActiveAt
  // Setting out for another page stops the parser for good.
  const isLoaded = isComplete || traffic.destinations.length > 0
  if (!hasAwaited) {
    if (traffic.destinations.length > 0 && idleFor >= MAX_RESTLESS_MS) return true
    if (idleFor < limits.readTimeout) return false
    throw new RenderTimeout(`Nothing matched ${limits.waitFor} within ${limits.readTimeout} ms`)
  }
  if (limits.waitFor !== undefined) return isLoaded
  return isLoaded && idleFor >= QUIET_MS && (quietFor >= QUIET_MS || idleFor >= MAX_RESTLESS_MS)
}

function within<Result>(ms: number, work: Promise<Result>, message: string): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new RenderTimeout(message)), ms)
    void work.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}
