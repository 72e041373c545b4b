import { cssHrefs } from './css.js'
import type { Element, ElementListener } from './elements.js'
import type { Href } from './links.js'
import type { Tag } from './tag.js'

const HTML_SOURCES = new Map([
  ['img', ['src']],
  ['image', ['src']],
  ['source', ['src']],
  ['script', ['src']],
  ['video', ['src', 'poster']],
  ['audio', ['src']],
  ['track', ['src']],
  ['embed', ['src']],
  ['object', ['data']],
  ...['body', 'table', 'tr', 'td', 'th'].map((name): [string, string[]] => [name, ['background']]),
])
const SVG_SOURCES = new Set(['image', 'use', 'script', 'feimage'])
const ASSET_REL =
  /(?:^|\s)(?:stylesheet|icon|apple-touch-icon(?:-precomposed)?|mask-icon|manifest|preload|modulepreload)(?:$|\s)/i

/** Finds the references in a decoded text. */
export type HrefFinder = (text: string) => Iterable<Href>

export interface AssetVisitor {
  /** `attribute` is a handle from `Tag.find`, so it is -1 if the tag has no such attribute. */
  attribute(tag: Tag, attribute: number, find: HrefFinder): void
  styleSheet(element: Element): void
}

/** The places where an element names what the page loads in order to show itself. Any element may have a `style`. */
export function visitAssets(element: Element, visitor: AssetVisitor): void {
  const { tag, namespace } = element
  if (namespace === 'html') visitHtml(tag, visitor)
  else if (namespace === 'svg' && SVG_SOURCES.has(tag.name)) {
    visitor.attribute(tag, tag.find(tag.find('href') < 0 ? 'xlink:href' : 'href'), soleHref)
  }
  visitor.attribute(tag, tag.find('style'), cssHrefs)
  if (tag.name === 'style' && namespace !== 'math') visitor.styleSheet(element)
}

function visitHtml(tag: Tag, visitor: AssetVisitor): void {
  const sources = HTML_SOURCES.get(tag.name)
  if (sources) for (const name of sources) visitor.attribute(tag, tag.find(name), soleHref)
  if (tag.name === 'img' || tag.name === 'source') visitor.attribute(tag, tag.find('srcset'), srcsetHrefs)
  else if (tag.name === 'input' && tag.is('type', 'image')) visitor.attribute(tag, tag.find('src'), soleHref)
  else if (tag.name === 'link' && ASSET_REL.test(tag.get('rel') ?? '')) {
    visitor.attribute(tag, tag.find('href'), soleHref)
    visitor.attribute(tag, tag.find('imagesrcset'), srcsetHrefs)
  }
}

/** Collects a page's assets. It needs every tag. */
export class AssetListener implements ElementListener, AssetVisitor {
  readonly hrefs = new Set<string>()

  open(element: Element): void {
    visitAssets(element, this)
  }

  attribute(tag: Tag, attribute: number, find: HrefFinder): void {
    if (attribute >= 0) this.#add(find(tag.source.attribute(tag.valueStart(attribute), tag.valueEnd(attribute))))
  }

  styleSheet(element: Element): void {
    this.#add(cssHrefs(element.text()))
  }

  #add(found: Iterable<Href>): void {
    for (const { href } of found) this.hrefs.add(href)
  }
}

/** A text that is one reference. An empty one loads nothing, and a bare fragment points into the page itself. */
export function soleHref(href: string): Href[] {
  return /^\s*(?:#|$)/.test(href) ? [] : [{ href, start: 0, end: href.length }]
}

/** A candidate's URL runs to the next space, so it may hold commas; its descriptors run to the next bare comma. */
function* srcsetHrefs(srcset: string): Generator<Href> {
  const candidate = /[^, \t\n\f\r][^ \t\n\f\r]*/g
  for (let match; (match = candidate.exec(srcset)); ) {
    let at = candidate.lastIndex
    let end = at
    while (srcset[end - 1] === ',') end--
    if (srcset[match.index] !== '#') yield { href: srcset.slice(match.index, end), start: match.index, end }
    if (end < at) continue
    for (let inParentheses = false; at < srcset.length && (inParentheses || srcset[at] !== ','); at++) {
      inParentheses = srcset[at] === '(' || (inParentheses && srcset[at] !== ')')
    }
    candidate.lastIndex = at
  }
}
