import { HttpClient } from '../http/client.js'
import type { HttpRequest, HttpResponse } from '../http/types.js'
import type { Settings } from '../options/options.js'
import { routeOf, targetOf, withoutFragment } from '../url/parts.js'
import type { Cookies } from './cookies.js'
import type { Trust } from './named-sites.js'

const ACCEPT = 'text/html,application/xhtml+xml,*/*;q=0.8'
/** Any other header that the user gives may be a secret. */
const HARMLESS_HEADER = /^(accept.*|referer|from|user-agent)$/
const LOG_OUT = /(?<![a-z])(log|sign)[-_]?(out|off)(?![a-z])/i

export interface Ask extends Pick<HttpRequest, 'url' | 'plan' | 'onSend' | 'upload'> {
  trust: Trust
  maxBytes?: number
  headers?: Record<string, string> | undefined
}

export interface Answer extends HttpResponse {
  setNewCookie?: boolean
}

/** Makes requests as this crawl: with its name, its cookies and, where they are due, its credentials. */
export class Requester {
  readonly userAgent: string
  readonly #client: HttpClient
  /** The headers that hold no secret. */
  readonly forAnyone: Record<string, string>
  readonly #forNamedSites: Record<string, string>

  constructor(
    private readonly settings: Settings,
    private readonly cookies: Cookies,
  ) {
    this.#client = new HttpClient(settings)
    this.#forNamedSites = { 'user-agent': settings.userAgent, accept: ACCEPT, ...settings.header }
    this.forAnyone = Object.fromEntries(
      Object.entries(this.#forNamedSites).filter(([name]) => HARMLESS_HEADER.test(name)),
    )
    this.userAgent = this.forAnyone['user-agent'] as string
  }

  wouldLogOut(url: string, trust: Trust): boolean {
    return this.#isLoggedIn(trust) && LOG_OUT.test(targetOf(url) + routeOf(url))
  }

  /** Whether a request under this trust would be made as a user who is logged in. */
  #isLoggedIn(trust: Trust): boolean {
    if (trust.credentials !== undefined || this.settings.cookies !== undefined) return true
    return trust.getsHeaders && Object.keys(this.settings.header).some((name) => !HARMLESS_HEADER.test(name))
  }

  async get(ask: Ask): Promise<Answer> {
    const { trust, plan, onSend, upload, maxBytes = this.settings.maxBytes, headers: extra } = ask
    const url = withoutFragment(ask.url)
    let headers = trust.getsHeaders ? this.#forNamedSites : this.forAnyone
    if (extra) headers = { ...headers, ...extra }
    if (trust.credentials !== undefined) {
      headers = { authorization: `Basic ${Buffer.from(trust.credentials).toString('base64')}`, ...headers }
    }
    const cookie = this.cookies.inUse && (await this.cookies.headerFor(url))
    if (cookie) headers = { ...headers, cookie: headers.cookie ? `${headers.cookie}; ${cookie}` : cookie }

    const allowPrivate = this.settings.allowPrivate || trust.mayBePrivate
    const response = await this.#client.get({ url, headers, allowPrivate, maxBytes, plan, onSend, upload })
    const offered = response.head?.headers['set-cookie']
    return offered ? { ...response, setNewCookie: await this.cookies.store(url, [offered].flat()) } : response
  }

  close(): Promise<void> {
    return this.#client.close()
  }
}
