import { CrawlError } from '../errors.js'
import type { Data, Meta } from '../extract/plan.js'
import type { FetchErrorCode } from '../http/types.js'
import { Content } from './content.js'

export type PageErrorCode =
  | Exclude<FetchErrorCode, 'ABORTED'>
  | 'ROBOTS'
  | 'REDIRECT_LOOP'
  | 'BAD_REDIRECT'
  | 'BAD_URL'
  | 'CRASH'
  | 'EXTRACT'
  | 'RENDER'

export interface PageError {
  code: PageErrorCode
  message: string
}

/** What is written for a URL. */
export interface PageRecord {
  url: string
  /** Null if no headers came. */
  status: number | null
  depth: number
  parent?: string | undefined
  seed: string
  contentType?: string | undefined
  bytes: number
  title?: string | undefined
  fetchedAt: string
  ms: number
  location?: string | undefined
  error?: PageError | undefined
  /** A JSON seed's other fields. */
  input?: Record<string, unknown> | undefined
  data?: Data | undefined
  meta?: Meta | undefined
  text?: string | undefined
  markdown?: string | undefined
  /** Where its body is saved, relative to the mirror. */
  file?: string | undefined
  /** With a topic: how well its content fits, from 0 to 1. */
  score?: number
  /** With the option `skipped`: why this URL was not fetched. */
  skipped?: string | undefined
  change?: 'added' | 'changed' | 'gone'
}

/** A record, and the content behind it. The content is written out, or copied by `{ ...page }`, only if `with` names it. */
export interface Page extends PageRecord {
  /** Distinct absolute http(s) links, once `extractLinks` has run. Those that reach `crawl.dedupe()` are followed. */
  links: string[]
  /** A text response, decoded. */
  html: string | undefined
  headers: Record<string, string | string[]> | undefined
  /** The bytes of a text response, or with `keepBodies` of any. */
  readonly body: Buffer | undefined
}

/** Under a symbol, so that `{ ...page }` keeps it and JSON leaves it out. */
export const CONTENT: unique symbol = Symbol('content')

export function contentOf(record: unknown): Content | undefined {
  return (record as { [CONTENT]?: Content } | undefined)?.[CONTENT]
}

function view(name: string, read: (content: Content) => unknown): PropertyDescriptor {
  return {
    get(): unknown {
      return read(contentOf(this) as Content)
    },
    // Once assigned, it is a field like any other.
    set(value: unknown): void {
      Object.defineProperty(this, name, { value, enumerable: true, writable: true, configurable: true })
    },
  }
}

const views: object = Object.defineProperties(
  {},
  {
    links: view('links', (content) => (content.links ??= [])),
    html: view('html', (content) => content.text),
    headers: view('headers', (content) => content.publicHeaders),
    body: view('body', (content) => content.body),
  },
)

export function emptyPage(content: Content): Page {
  const page = Object.create(views)
  page[CONTENT] = content
  return page
}

export function pageOf(record: object, content: Content): Page {
  return Object.assign(emptyPage(content), record, { [CONTENT]: content })
}

/** A record as a page, with what was fetched behind it, unless it brings `html` or a `body` of its own. */
export function pageFrom(record: unknown, stream: string): [Page, Content] {
  if (typeof record !== 'object' || record === null) {
    const message = `${stream}() needs pages, or records like { url, html }. Put fetchPages() before it.`
    throw new CrawlError('BAD_PIPELINE', message)
  }
  const fetched = contentOf(record)
  const { url = '', html, body } = (fetched && !Object.hasOwn(record, 'html') ? {} : record) as Partial<Page>
  if (fetched && (html === undefined || html === fetched.text)) {
    return [Object.getPrototypeOf(record) === views ? (record as Page) : pageOf(record, fetched), fetched]
  }
  const given: unknown = html ?? body
  const content = typeof given === 'string' ? Content.ofText(url, given, fetched) : Content.ofHtmlBytes(url, body)
  return [pageOf(record, content), content]
}

export function unreadable(failure: string): PageError {
  return { code: 'EXTRACT', message: `The page could not be read: ${failure}` }
}

export function bodyMissing(user: string): CrawlError {
  const advice = 'Give fetchPages() the option `keepBodies`: it cannot see past a generator to what comes after.'
  return new CrawlError('BAD_PIPELINE', `${user} needs a body that was not downloaded. ${advice}`)
}

/** Whether a record's `links` are still only a view of its content. */
export function viewsLinks(record: object): boolean {
  return Object.getPrototypeOf(record) === views && !Object.hasOwn(record, 'links')
}

/** Makes a view part of the record. */
export function reveal(page: Page, name: 'links' | 'html' | 'headers'): void {
  Object.assign(page, { [name]: page[name] })
}
