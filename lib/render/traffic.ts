import { crc32 } from 'node:zlib'
import type { Provenance } from '../fetch/provenance.js'
import type { ResponseHead } from '../http/types.js'
import type { Content } from '../page/content.js'
import { withoutQuery } from '../url/parts.js'
import { resolveUrl } from '../url/resolve.js'
import type { BrowserRequest, Gateway } from './gateway.js'

const MAX_REQUESTS = 1000
/** Past this many for one path, requests are taken for polling, though each has a query of its own. */
const MAX_AWAITED_A_PATH = 25
const SHARED_TYPES = new Set(['Script', 'Stylesheet'])
const DATA_TYPES = new Set(['XHR', 'Fetch', 'Preflight'])
/** The crawl sets these itself. */
const OUR_HEADERS = /^(accept-encoding|connection|content-length|cookie|host|user-agent|sec-ch-.*|if-.*|proxy-.*)$/
/** These describe the bytes on the wire, or would have the browser do something other than show the page. */
const WITHHELD_HEADERS = /^(content-(encoding|length|disposition)|transfer-encoding|link|refresh|set-cookie)$/

/** The part of the DevTools event `Fetch.requestPaused` that is used. */
export interface PausedRequest {
  resourceType: string
  request: {
    url: string
    urlFragment?: string
    method: string
    headers: Record<string, string>
    postDataEntries?: { bytes?: string }[]
  }
}

export interface Reply {
  responseCode: number
  responseHeaders: { name: string; value: string }[]
  body: string
}

/** A navigation that is answered so leaves the page where it is. */
const STAY: Reply = { responseCode: 204, responseHeaders: [], body: '' }

/** The requests of one page while it is rendered. */
export class Traffic {
  /** Where the page tried to go. */
  readonly destinations: string[] = []
  /** Requests under way, other than repeats: a page that polls is not still loading. */
  pending = 0
  lastActiveAt = performance.now()
  /** The fetch was closed under the page. */
  wasCutOff = false
  /** A fault of the crawl, such as of its storage, and not of the page. */
  fault: unknown
  readonly #done = new AbortController()
  readonly #asked = new Map<string, Set<string>>()
  #requests = 0
  #hasDocument = false

  constructor(
    readonly content: Content,
    private readonly from: Provenance,
    private readonly gateway: Gateway,
  ) {}

  /** Undefined if the request is to fail. */
  async reply(paused: PausedRequest, isMainFrame: boolean): Promise<Reply | undefined> {
    if (this.#done.signal.aborted || ++this.#requests > MAX_REQUESTS) return undefined
    try {
      if (paused.resourceType === 'Document') return isMainFrame ? await this.#navigate(paused.request) : STAY
      const request = requestOf(paused)
      return request && (await this.#load(request))
    } catch (error) {
      this.fault = error
      return undefined
    }
  }

  end(): void {
    this.#done.abort()
  }

  async #navigate({ url, urlFragment = '', method }: PausedRequest['request']): Promise<Reply> {
    if (this.#hasDocument) {
      if (method === 'GET') this.destinations.push(url + urlFragment)
      return STAY
    }
    this.#hasDocument = true
    const { head, body, encoding } = this.content
    const { contentType, headers } = head as ResponseHead
    return this.#replyOf(url, 200, { ...headers, 'content-type': `${contentType}; charset=${encoding}` }, body)
  }

  async #load(request: BrowserRequest): Promise<Reply | undefined> {
    const isNew = this.#isNew(request)
    if (isNew) this.pending++
    try {
      const answer = await this.gateway.answer(request, this.from, this.#done.signal)
      if (answer?.error?.code === 'ABORTED') this.wasCutOff = true
      if (!answer?.head || answer.error) return undefined
      const { status, headers, location } = answer.head
      // Headers reach the browser as UTF-8, which would encode a Location's raw bytes a second time.
      return await this.#replyOf(request.url, status, location ? { ...headers, location } : headers, answer.body)
    } finally {
      if (isNew) {
        this.pending--
        this.lastActiveAt = performance.now()
      }
    }
  }

  #isNew({ url, upload }: BrowserRequest): boolean {
    const path = withoutQuery(url)
    const asked = this.#asked.get(path) ?? new Set()
    const key = `${url} ${upload?.method} ${upload && crc32(upload.body)}`
    if (asked.has(key) || asked.size >= MAX_AWAITED_A_PATH) return false
    this.#asked.set(path, asked.add(key))
    return true
  }

  async #replyOf(url: string, status: number, headers: ResponseHead['headers'], body?: Buffer): Promise<Reply> {
    const responseHeaders = Object.entries(headers)
      .filter(([name]) => !WITHHELD_HEADERS.test(name))
      .flatMap(([name, values]) => [values].flat().map((value) => ({ name, value })))
    // Scripts read cookies, a CSRF token for one, that may have come with any earlier page.
    const { cookies } = this.from.fetcher.context
    const readable = cookies.inUse ? await cookies.headerFor(url, false) : ''
    for (const pair of readable ? readable.split('; ') : []) {
      responseHeaders.push({ name: 'set-cookie', value: `${pair}; Path=/` })
    }
    return { responseCode: status, responseHeaders, body: body?.toString('base64') ?? '' }
  }
}

/** Undefined for what a page's text and links cannot depend on, and for methods that exist to change things. */
function requestOf({ resourceType, request }: PausedRequest): BrowserRequest | undefined {
  const { method, postDataEntries = [] } = request
  const url = resolveUrl(request.url)
  // A worker's script has no type of its own.
  const isShared = SHARED_TYPES.has(resourceType) || (resourceType === 'Other' && request.headers.Accept === '*/*')
  if (!url || !(isShared || DATA_TYPES.has(resourceType))) return undefined
  const headers = Object.fromEntries(
    Object.entries(request.headers)
      .map(([name, value]) => [name.toLowerCase(), value] as const)
      .filter(([name]) => !OUR_HEADERS.test(name)),
  )
  if (headers.accept === 'text/event-stream' || 'sec-purpose' in headers) return undefined
  if (method === 'GET') return { url, headers, isShared, upload: undefined }
  if (method !== 'POST' && method !== 'OPTIONS') return undefined
  const body = Buffer.concat(postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64')))
  return { url, headers, isShared: false, upload: { method, body } }
}
