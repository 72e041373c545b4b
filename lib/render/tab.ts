import { setTimeout as sleep } from 'node:timers/promises'
import type { Browser, CDPSession, Page } from 'playwright-core'
import type { Settings } from '../options/options.js'
import { withoutFragment } from '../url/parts.js'
import { type Look, look, PREPARE, type Snapshot, snapshot, WATCH } from './in-page.js'
import type { PausedRequest, Traffic } from './traffic.js'

const LOOK_EVERY_MS = 50
/** A page has settled when neither its requests nor its DOM have stirred for this long. */
const QUIET_MS = 200
/** One look is not enough: a long script seems quiet, and we hear late of the request that it ends with. */
const CALM_LOOKS = 3
/** A DOM that never rests, as with a clock, is taken this long after the last request. */
const MAX_RESTLESS_MS = 3000
const CLEAR_WITHIN_MS = 2000
/** A browser that takes this long to open or close a tab has hung. */
const HUNG_MS = 30_000
const GONE = 'The tab crashed'

export type Limits = Pick<Settings, 'waitFor' | 'timeout' | 'readTimeout' | 'maxBytes'>

export class RenderTimeout extends Error {}

/** One tab, in a browser context of its own, whose every request is put to the page's `Traffic`. */
export class Tab {
  uses = 0
  isGone = false
  #traffic: Traffic | undefined
  #failCall: ((error: Error) => void) | undefined

  private constructor(
    readonly browser: Browser,
    private readonly page: Page,
    private readonly devtools: CDPSession,
    private readonly mainFrame: string,
  ) {}

  static open(browser: Browser, userAgent: string): Promise<Tab> {
    return closingIfHung(browser, Tab.#open(browser, userAgent))
  }

  static async #open(browser: Browser, userAgent: string): Promise<Tab> {
    const context = await browser.newContext({ userAgent, serviceWorkers: 'block', acceptDownloads: false })
    await context.addInitScript(PREPARE)
    const page = await context.newPage()
    context.on('page', (popup) => void popup.close().catch(() => {}))
    // Playwright's own routing lets the later hops of a redirect pass unseen.
    const devtools = await context.newCDPSession(page)
    const { frameTree } = await devtools.send('Page.getFrameTree')
    const tab = new Tab(browser, page, devtools, frameTree.frame.id)
    devtools.on('Fetch.requestPaused', (paused) => void tab.#serve(paused))
    // Playwright does not fail the calls of a DevTools session whose tab has gone.
    page.on('crash', () => tab.#lose()).on('close', () => tab.#lose())
    await devtools.send('Fetch.enable')
    return tab
  }

  async render(traffic: Traffic, limits: Limits): Promise<Snapshot> {
    const { url } = traffic.content
    const answered = <Result>(call: Promise<Result>): Promise<Result> => this.#within(limits.readTimeout, call)
    this.uses++
    this.#traffic = traffic
    try {
      const deadline = performance.now() + limits.timeout
      await answered(this.page.goto(url, { waitUntil: 'commit', timeout: 0 }))
      const world = await answered(this.devtools.send('Page.createIsolatedWorld', { frameId: this.mainFrame }))
      const run = <Result>(script: string): Promise<Result> =>
        answered(this.#evaluate(script, world.executionContextId))
      await run(WATCH)
      traffic.lastActiveAt = performance.now()
      for (let calm = 0; ; ) {
        const seen = await run<Look>(look(limits.waitFor))
        calm = hasSettled(seen, traffic, limits) ? calm + 1 : 0
        if (calm === CALM_LOOKS) break
        if (performance.now() > deadline) throw new RenderTimeout(`The page did not settle in ${limits.timeout} ms`)
        await sleep(LOOK_EVERY_MS)
      }
      return await run<Snapshot>(snapshot(withoutFragment(url), limits.maxBytes))
    } finally {
      traffic.end()
      this.#traffic = undefined
    }
  }

  /** Stops the page's scripts and forgets it, so that another route of the same document loads afresh. */
  async clear(): Promise<void> {
    const { origin } = new URL(this.page.url())
    await this.#within(CLEAR_WITHIN_MS, this.page.goto('about:blank'))
    await this.#within(
      CLEAR_WITHIN_MS,
      this.devtools.send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' }),
    )
  }

  close(): Promise<void> {
    return closingIfHung(this.browser, this.page.context().close()).catch(() => {})
  }

  async #evaluate<Result>(expression: string, contextId: number): Promise<Result> {
    const { result, exceptionDetails } = await this.devtools.send('Runtime.evaluate', {
      expression,
      contextId,
      returnByValue: true,
    })
    if (exceptionDetails) throw new Error(result.description)
    return result.value
  }

  #within<Result>(ms: number, call: Promise<Result>): Promise<Result> {
    let timer: NodeJS.Timeout
    return new Promise<Result>((resolve, reject) => {
      call.then(resolve, reject)
      if (this.isGone) reject(new Error(GONE))
      this.#failCall = reject
      timer = setTimeout(() => reject(new RenderTimeout(`The tab did not respond for ${ms} ms`)), ms)
    }).finally(() => clearTimeout(timer))
  }

  #lose(): void {
    this.isGone = true
    this.#failCall?.(new Error(GONE))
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
  // Setting out for another page stops the parser for good, and a late document.write() leaves it open.
  const isLoaded = isComplete || traffic.destinations.length > 0 || idleFor >= MAX_RESTLESS_MS
  if (!hasAwaited) {
    if (traffic.destinations.length > 0 && idleFor >= MAX_RESTLESS_MS) return true
    if (idleFor < limits.readTimeout) return false
    throw new RenderTimeout(`Nothing matched ${limits.waitFor} within ${limits.readTimeout} ms`)
  }
  if (limits.waitFor !== undefined) return isLoaded
  return isLoaded && idleFor >= QUIET_MS && (quietFor >= QUIET_MS || idleFor >= MAX_RESTLESS_MS)
}

/** These calls have no timeout. Playwright kills a browser that will not close, and that ends them. */
function closingIfHung<Result>(browser: Browser, call: Promise<Result>): Promise<Result> {
  const timer = setTimeout(() => void browser.close().catch(() => {}), HUNG_MS)
  return call.finally(() => clearTimeout(timer))
}
