/** Finds the bytes of each reference in a page or style sheet, and of the markup that must not reach the disk. */

import { type AssetVisitor, type HrefFinder, soleHref, visitAssets } from '../html/assets.js'
import { Byte, hasWord, isLetter, isSpace } from '../html/bytes.js'
import { cssHrefs } from '../html/css.js'
import { type Element, type ElementListener, elementNames, ElementWalker } from '../html/elements.js'
import { findRefresh, type Href, LINK_ELEMENTS, LinkListener } from '../html/links.js'
import { scan } from '../html/scan.js'
import type { Source } from '../html/source.js'
import type { Tag } from '../html/tag.js'
import { rawTextEnd } from '../html/text.js'
import { ByteOffsets, type Edit } from './rewrite-bytes.js'

/** Its offsets are in the source's bytes. */
export interface Reference extends Href {
  /** Writes an ASCII URL so that it can stand in this place. */
  escape: (url: string) => string
  /** Removals of the attributes that would stop it from loading if it were a local file. */
  obstacles: readonly Edit[]
}

export interface Findings {
  references: Reference[]
  removals: Edit[]
  hasBase: boolean
  /** Where a `meta` can go so as to come before every other. */
  headStart: number
}

const NAMES = elementNames(LINK_ELEMENTS)
const CDATA_MARKS = /<!\[CDATA\[|\]\]>/g

export function findInStyleSheet(source: Source): Findings {
  const references: Reference[] = []
  addRawCss(references, source, 0, source.length)
  return { references, removals: [], hasBase: false, headStart: 0 }
}

export function findInPage(source: Source, xhtml: boolean): Findings {
  const finder = new ReferenceFinder(source, xhtml)
  scan(source, new ElementWalker([finder], { names: NAMES, everyTag: true, xhtml }))
  return finder
}

class ReferenceFinder implements ElementListener, AssetVisitor, Findings {
  readonly references: Reference[] = []
  readonly removals: Edit[] = []
  hasBase = false
  headStart: number
  readonly #links = new LinkListener()
  readonly #xhtml: boolean
  #isBeforeContent = true
  /** The current tag's, once it has a reference. */
  #obstacles: Edit[] | undefined
  /** The current tag's attributes that have been read. */
  readonly #visited: number[] = []

  constructor(source: Source, xhtml: boolean) {
    this.headStart = source.length
    this.#xhtml = xhtml
  }

  open(element: Element): void {
    const { tag } = element
    const isHtml = element.namespace === 'html'
    this.#obstacles = undefined
    if (this.#visited.length > 0) this.#visited.length = 0
    if (this.#isBeforeContent) {
      this.#isBeforeContent = tag.name === 'html'
      this.headStart = tag.name === 'html' || tag.name === 'head' ? tag.end : tag.start
    }
    if (isHtml && tag.name === 'meta' && tag.is('http-equiv', 'content-security-policy')) {
      // In XML the element may have an end tag, so it has to stay.
      if (this.#xhtml) this.removals.push(...removal(tag, 'http-equiv'), ...removal(tag, 'content'))
      else this.removals.push({ start: tag.start, end: tag.end, text: '' })
      return
    }
    this.#readLink(element)
    visitAssets(element, this)
    if (!isHtml) return
    if (tag.name === 'link') this.attribute(tag, tag.find('href'), soleHref)
    else if (tag.name === 'form') this.attribute(tag, tag.find('action'), soleHref)
    else if (tag.name === 'button' || tag.name === 'input') this.attribute(tag, tag.find('formaction'), soleHref)
    else if (tag.name === 'base' && tag.find('href') >= 0) {
      this.hasBase = true
      this.removals.push(...removal(tag, 'href'))
    }
  }

  attribute(tag: Tag, attribute: number, find: HrefFinder): void {
    if (attribute < 0 || this.#visited.includes(attribute)) return
    this.#visited.push(attribute)
    const escape = find === cssHrefs ? escapeCss : escapeAttribute
    this.#addValue(tag, tag.valueStart(attribute), tag.valueEnd(attribute), find, escape)
  }

  styleSheet(element: Element): void {
    const { source, end: from } = element.tag
    if (element.namespace === 'html' && !this.#xhtml) {
      return addRawCss(this.references, source, from, rawTextEnd(source.bytes, from, 'style'))
    }
    const offsets = new ByteOffsets(source, from, 'xml')
    for (const found of cssHrefs(element.text())) {
      const start = offsets.of(found.start)
      const end = offsets.of(found.end)
      // A CDATA section may open or close within the URL.
      const marks = source.raw(start, end).match(CDATA_MARKS)?.join('') ?? ''
      this.references.push({ href: found.href, start, end, escape: (url) => escapeCss(url) + marks, obstacles: [] })
    }
  }

  #readLink(element: Element): void {
    const { tag } = element
    const { spans, extracted } = this.#links
    this.#links.open(element)
    if (spans.length === 0) return
    const end = spans.pop()!
    const start = spans.pop()!
    if (extracted.has(start)) return this.#addValue(tag, start, end, refreshHrefs, escapeRefresh)
    const lacksValue = isLetter(tag.source.bytes[start - 1]!)
    const escape = lacksValue ? (url: string): string => `="${escapeAttribute(url)}"` : escapeAttribute
    this.references.push({ href: tag.source.attribute(start, end), start, end, escape, obstacles: [] })
  }

  #addValue(tag: Tag, from: number, to: number, find: HrefFinder, escape: Reference['escape']): void {
    const offsets = new ByteOffsets(tag.source, from, 'attribute')
    for (const { href, start, end } of find(tag.source.attribute(from, to))) {
      const obstacles = (this.#obstacles ??= [...removal(tag, 'integrity'), ...removal(tag, 'crossorigin')])
      this.references.push({ href, start: offsets.of(start), end: offsets.of(end), escape, obstacles })
    }
  }
}

function addRawCss(references: Reference[], source: Source, from: number, to: number): void {
  const offsets = new ByteOffsets(source, from, 'raw')
  for (const { href, start, end } of cssHrefs(source.raw(from, to))) {
    references.push({ href, start: offsets.of(start), end: offsets.of(end), escape: escapeCss, obstacles: [] })
  }
}

function refreshHrefs(content: string): Href[] {
  return [findRefresh(content)!]
}

/** The edit, if any, that takes an attribute out of its tag. */
function removal(tag: Tag, name: string): Edit[] {
  const attribute = tag.find(name)
  if (attribute < 0) return []
  const { bytes } = tag.source
  const value = tag.valueStart(attribute)
  const isQuoted = bytes[value - 1] === Byte.DoubleQuote || bytes[value - 1] === Byte.SingleQuote
  const end = tag.valueEnd(attribute) + (isQuoted ? 1 : 0)
  let start = value - name.length
  while (!hasWord(bytes, start, name)) start--
  if (isSpace(bytes[start - 1]!) && (isSpace(bytes[end]!) || bytes[end] === Byte.GreaterThan)) start--
  return [{ start, end, text: '' }]
}

/** Safe within either quote, or none. */
function escapeAttribute(url: string): string {
  return url.replace(/[&"'<> ]/g, (character) => (character === '&' ? '&amp;' : `&#${character.charCodeAt(0)};`))
}

function escapeRefresh(url: string): string {
  return escapeAttribute(url.replaceAll("'", '%27'))
}

/** Safe in a string or a bare `url()`, and in any markup around that. Six digits need no space after them. */
function escapeCss(url: string): string {
  return url.replace(/[\\"'()<>& ]/g, (character) => `\\${character.charCodeAt(0).toString(16).padStart(6, '0')}`)
}
