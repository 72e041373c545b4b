import { type HtmlDocument, readDocument } from '../html/document.js'
import { sniffEncoding } from '../html/encoding.js'
import { isXhtml, type PageFacts } from '../html/facts.js'
import { urlsOf } from '../html/link-cache.js'
import { MAX_RESOLVED_CHARACTERS } from '../url/limits.js'
import { resolveUrl } from '../url/resolve.js'
import { type Anchor, type Outline, readOutline, RUN_MARK } from './outline.js'

const MAX_TEXT_LENGTH = 200

/** A page's distinct links, and the way from an anchor to its place among them. */
export class PageLinks {
  readonly urls: string[]
  readonly #document: HtmlDocument
  readonly #encoding: string
  #places: Map<string | undefined, number> | undefined
  #characters = 0

  constructor(body: Buffer, encoding: string, { url, contentType }: PageFacts) {
    this.#document = readDocument(body, { url, encoding, xhtml: isXhtml(contentType) })
    this.#encoding = encoding
    this.urls = urlsOf(this.#document.links)
  }

  placeOf({ source }: Outline, { hrefStart, hrefEnd }: Anchor): number | undefined {
    const { base } = this.#document
    if ((this.#characters += base.length) > MAX_RESOLVED_CHARACTERS) return undefined
    this.#places ??= new Map(this.urls.map((url, place) => [url, place]))
    return this.#places.get(resolveUrl(source.attribute(hrefStart, hrefEnd), base, this.#encoding))
  }
}

/** Each distinct link of a page, with the first text that it is given: empty if it has none. */
export function anchorTexts(body: Buffer, page: PageFacts): Map<string, string> {
  const encoding = sniffEncoding(body, page.charset, page.contentType)
  const outline = readOutline(body, encoding, page)
  const links = new PageLinks(body, encoding, page)
  const texts = links.urls.map(() => '')
  for (const anchor of outline.anchors) {
    const place = links.placeOf(outline, anchor)
    if (place !== undefined) texts[place] ||= tidy(textOf(outline, anchor)) || tidy(anchor.label ?? '')
  }
  return new Map(links.urls.map((url, place) => [url, texts[place]!]))
}

function textOf({ text, starts }: Outline, { firstRun, endRun }: Anchor): string {
  return text.slice(starts[firstRun], starts[endRun]).replaceAll(RUN_MARK, ' ')
}

function tidy(text: string): string {
  const cut = text.replace(/\s+/g, ' ').trimStart().slice(0, MAX_TEXT_LENGTH).trimEnd()
  // The copy mends a character cut in half, and does not keep the page's whole text alive as a slice would.
  return Buffer.from(cut).toString()
}
