import type { Element, ElementListener } from './elements.js'
import type { Tag } from './tag.js'
import { collapse } from './words.js'

/** An unescaped reference, and where it is written in the text that holds it. */
export interface Href {
  href: string
  start: number
  end: number
}

export const LINK_ELEMENTS = ['a', 'area', 'frame', 'iframe', 'meta', 'base', 'title']

/** The delay and what parts it from the URL, then an optional `url=`. */
const REFRESH_PREFIX =
  /^[ \t\n\f\r]*[\d.]+(?=[;, \t\n\f\r])[ \t\n\f\r]*[;,]?[ \t\n\f\r]*(?:url[ \t\n\f\r]*=[ \t\n\f\r]*)?/i
const NOFOLLOW = /(?:^|[\s,;])(?<!:\s?)(?:nofollow|none)(?:$|[\s,;])/i

/** What a link is, and the facts about a page that bear on its links. */
export class LinkListener implements ElementListener {
  title: string | undefined
  baseHref: string | undefined
  nofollow = false
  /** The start and end of each href in the page, in document order. */
  readonly spans: number[] = []
  /** The hrefs that are only part of an attribute, by the offset at which that attribute's value starts. */
  readonly extracted = new Map<number, string>()
  readonly #robotsName: string

  constructor(robotsName = 'robots') {
    this.#robotsName = robotsName
  }

  open(element: Element): void {
    const { tag, namespace } = element
    if (namespace !== 'html') {
      if (namespace === 'svg' && tag.name === 'a')
        this.#add(tag, tag.find(tag.find('href') < 0 ? 'xlink:href' : 'href'))
      return
    }
    switch (tag.name) {
      case 'a':
      case 'area':
        return this.#add(tag, tag.find('href'))
      case 'frame':
      case 'iframe':
        // An empty `href` is the page itself, but an empty `src` loads nothing.
        if (tag.get('src')?.trim()) this.#add(tag, tag.find('src'))
        return
      case 'meta':
        return this.#readMeta(tag)
      case 'base':
        this.baseHref ??= tag.get('href')
        return
      case 'title':
        this.title ??= collapse(element.text()).replace(/^ | $/g, '')
    }
  }

  #add(tag: Tag, attribute: number): void {
    if (attribute >= 0) this.spans.push(tag.valueStart(attribute), tag.valueEnd(attribute))
  }

  #readMeta(tag: Tag): void {
    if (tag.is('name', 'robots') || tag.is('name', this.#robotsName)) {
      this.nofollow ||= NOFOLLOW.test(tag.get('content') ?? '')
    }
    const href = tag.is('http-equiv', 'refresh') ? refreshHref(tag.get('content') ?? '') : undefined
    if (href === undefined) return
    const content = tag.find('content')
    this.extracted.set(tag.valueStart(content), href)
    this.#add(tag, content)
  }
}

/** The URL in a `Refresh` header or its `meta`; undefined if that is malformed or only reloads the page. */
export function refreshHref(content: string): string | undefined {
  return findRefresh(content)?.href
}

export function findRefresh(content: string): Href | undefined {
  const prefix = REFRESH_PREFIX.exec(content)
  if (prefix === null) return undefined
  const rest = content.slice(prefix[0].length)
  const quote = rest[0]
  const isQuoted = quote === '"' || quote === "'"
  const href = isQuoted ? rest.split(quote, 2)[1] : rest
  const start = prefix[0].length + (isQuoted ? 1 : 0)
  return href ? { href, start, end: start + href.length } : undefined
}
