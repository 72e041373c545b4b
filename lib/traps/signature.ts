import { hash as digest } from 'node:crypto'
import { sniffEncoding } from '../html/encoding.js'
import { isHtml, isXhtml, type PageFacts } from '../html/facts.js'
import { Source } from '../html/source.js'
import { isCalendar, withoutDates, withoutDateValues } from './dates.js'
import { hash, mix } from './hash.js'
import { type Outline, outlineOf } from './outline.js'
import { sessionsOf } from './sessions.js'
import { textMarks, withoutCounters } from './text-marks.js'

/**
 * What a page says, once its dates, session ids and counters are set aside. A share of common text cannot tell a trap
 * from a short list in a large template, so a page is judged by whether it adds anything at all to its group.
 */
export interface Signature {
  /** A `calendar` or `series` page leads on to the next of its kind; a `session` page has many URLs. */
  kind: 'calendar' | 'series' | 'session' | 'single'
  /** Names the pages to compare it with: those of its series, of its URL but for the session, or of the same text. */
  group: string
  /** At most `MAX_MARKS` hashes of its texts and links. */
  marks: number[]
}

const MAX_MARKS = 256
const MAX_URL_LENGTH = 2048
/** With less text than this, the same text is no sign of a copy. */
const MIN_COPY_LENGTH = 200
const NUMBER = /\d+/g
const SIGNED_NUMBER = /(?:(?<=[=/])-)?\d+/g
const PAGE_NUMBER = /(?<=\b(?:page|paged|pg|p|start|offset)[=/-]?)\d+/i
const MONTH_NAME = /(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}/gi
const STEP = /^[^\p{L}]{0,9}(?:next|prev|previous|older|newer|more|[上下]一[页頁])(?: page)?[^\p{L}\d]{0,9}$/iu

/** Undefined for anything but HTML. */
export function signatureOf(body: Buffer, page: PageFacts): Signature | undefined {
  const { contentType = 'text/html' } = page
  if (!isHtml(contentType) || page.url.length > MAX_URL_LENGTH) return undefined
  const outline = outlineOf(new Source(body, sniffEncoding(body, page.charset, contentType)), isXhtml(contentType))
  const url = new URL(page.url)
  // A URL with no number, parameter or id is no step of a series, which spares resolving its links.
  const isPlain = !/[\d?;]|\/s(?:id|ess\w*)?\//.test(pathOf(url))
  return (isPlain ? undefined : generatedSignature(outline, url)) ?? singleSignature(outline, url)
}

function singleSignature({ runs, references }: Outline, { origin }: URL): Signature {
  const text = textMarks(withoutCounters(runs))
  const links = references.map(({ href }) => hash(href))
  const isShort = runs.reduce((length, run) => length + run.length, 0) < MIN_COPY_LENGTH
  const content = Int32Array.from(isShort ? text.concat(links) : text)
  return { kind: 'single', group: `${origin} ${digest('sha1', content, 'base64')}`, marks: fold(links, 16) }
}

function generatedSignature(outline: Outline, url: URL): Signature | undefined {
  let own = pathOf(url)
  let { runs } = outline
  let links = outline.references.map(({ href }) => resolve(href, url))
  const sessions = sessionsOf(own, links.filter(isLocal))
  if (sessions) {
    own = sessions.strip(own)
    links = links.map((link) => sessions.unprint(isLocal(link) ? sessions.strip(link) : link))
    runs = runs.map(sessions.unprint)
  }

  const numbers = own.match(NUMBER) ?? []
  const calendar = numbers.length > 0 && isCalendar(own, runs)
  const near = new Set(numbers.flatMap(neighbours))
  const shape = shapeOf(own)
  const marks: number[] = []
  let hasSteps = false
  for (const [i, { from, to }] of outline.references.entries()) {
    const link = links[i]!
    const label = runs.slice(from, to).join(' ')
    const isSibling = numbers.length > 0 && shapeOf(link) === shape
    const isStep = isSibling && (STEP.test(label) || (link.match(NUMBER) ?? []).every((number) => near.has(number)))
    hasSteps ||= isSibling
    if (isStep && label.includes(link)) runs.fill('', from, to)
    if (isStep || (calendar && (isSibling || (label !== '' && withoutDates(label, near) === '')))) continue
    marks.push(hash(calendar ? withoutDateValues(link, near) : link))
  }
  if (!calendar && !hasSteps && !sessions) return undefined

  runs = withoutCounters(runs)
  const text = textMarks(calendar ? runs.map((run) => withoutDates(run, near)) : runs)
  const kind = calendar ? 'calendar' : sessions ? 'session' : 'series'
  const group = calendar ? shape : sessions ? own : own.replace(PAGE_NUMBER.test(own) ? PAGE_NUMBER : /\d+(?=\D*$)/, '')
  return { kind, group: `${kind} ${url.origin}${group}`, marks: fold(marks.concat(text), MAX_MARKS) }
}

const pathOf = (url: URL): string => url.pathname + url.search
const isLocal = (link: string): boolean => link.startsWith('/')
const shapeOf = (path: string): string => path.replace(SIGNED_NUMBER, '0').replace(MONTH_NAME, '0')
const neighbours = (number: string): string[] => [number, ...[-1, 0, 1].map((step) => String(Number(number) + step))]

/** The path and query of a link within the site, and any other as it is written. */
function resolve(href: string, base: URL): string {
  const url = href.length > MAX_URL_LENGTH ? null : URL.parse(href, base.href)
  return url?.origin === base.origin ? pathOf(url) : href
}

/** Adds marks up in buckets where there are too many. Unlike a sample, this shows any one of them changing. */
function fold(marks: number[], limit: number): number[] {
  const distinct = new Set(marks)
  if (distinct.size <= limit) return [...distinct]
  const sums = new Int32Array(limit)
  for (const mark of distinct) sums[(mark >>> 0) % limit]! += mix(mark)
  return [...new Set(sums)]
}
