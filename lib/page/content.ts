import type { Data } from '../extract/plan.js'
import { decodeText, sniffEncoding } from '../html/encoding.js'
import { isHtml, isText } from '../html/facts.js'
import { type NumberedLinks, urlsOf } from '../html/link-cache.js'
import type { ResponseHead, ResponseHeaders } from '../http/types.js'
import type { Leads } from './leads.js'
import type { PageReading } from './read.js'

const HTML_HEAD: ResponseHead = {
  status: 200,
  statusText: '',
  headers: {},
  contentType: 'text/html',
  charset: undefined,
  location: undefined,
}

/** What was fetched and what has been read from it. The stages share it, so that nothing is worked out twice. */
export class Content {
  document: PageReading | undefined
  /** Its links, until `links` is read or set: from then on a stage may have changed them. */
  numberedLinks: NumberedLinks | undefined
  assets: string[] | undefined
  /** Where a redirect that may be followed leads. */
  redirect: { url: string; cookieAt: number | undefined; again: boolean } | undefined
  /** Of a rendered page: what the server sent, and how to add the links that only the browser knew. */
  served: Content | undefined
  amendLinks: ((found: string[]) => string[]) | undefined
  leads: Leads | undefined
  /** It nearly repeats an earlier page. */
  isDuplicate = false
  /** Of its links, the only ones to follow. */
  followed: string[] | undefined
  /** With `each`: the fields of each of its records. */
  items: Data[] | undefined
  /** A filter has ruled that it gets no record. */
  isUnwanted = false
  /** The file that holds the body, where memory does not. */
  spooled: string | undefined
  /** The body was let go because nothing was known to need it. */
  wasDiscarded = false
  publicRequestHeaders: Record<string, string> | undefined
  /** Stands for the content on a refresh, where only a part of it matters. */
  digest: number | undefined
  #links: string[] | undefined
  #encoding: string | undefined
  #text: string | undefined

  constructor(
    readonly url: string,
    readonly head: ResponseHead | undefined,
    readonly body: Buffer | undefined,
  ) {}

  /** Text that did not come from a response, or that a user's stage has rewritten. */
  static ofText(url: string, text: string, fetched: Content | undefined): Content {
    const head = { ...(fetched?.head ?? HTML_HEAD), charset: 'utf-8' }
    return Object.assign(new Content(fetched?.url ?? url, head, Buffer.from(text)), { redirect: fetched?.redirect })
  }

  static ofHtmlBytes(url: string, body: Buffer | undefined): Content {
    return new Content(url, HTML_HEAD, body)
  }

  /** So that logging a page shows its record, and not every link and header. */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `[${this.body?.length ?? 0} bytes]`
  }

  get links(): string[] | undefined {
    if (this.numberedLinks) this.links = urlsOf(this.numberedLinks)
    return this.#links
  }

  set links(links: string[] | undefined) {
    this.#links = links
    this.numberedLinks = undefined
  }

  get isSuccess(): boolean {
    return this.head !== undefined && this.head.status >= 200 && this.head.status < 300
  }

  get isHtml(): boolean {
    return this.body !== undefined && isHtml(this.head?.contentType)
  }

  get isText(): boolean {
    return isText(this.head?.contentType ?? 'text/plain')
  }

  get encoding(): string {
    this.#encoding ??= sniffEncoding(this.body ?? Buffer.alloc(0), this.head?.charset, this.head?.contentType)
    return this.#encoding
  }

  get text(): string | undefined {
    if (!this.body || !this.isText) return undefined
    this.#text ??= decodeText(this.body, this.encoding)
    return this.#text
  }

  /** A cookie is a credential, and never reaches the output. */
  get publicHeaders(): ResponseHeaders | undefined {
    if (!this.head) return undefined
    const { 'set-cookie': _cookies, ...headers } = this.head.headers
    return headers
  }

  /** The first value of a header. */
  header(name: string): string | undefined {
    const value = this.head?.headers[name]
    return Array.isArray(value) ? value[0] : value
  }
}
