import { Parser } from 'htmlparser2'
import { type Line, LineSplitter } from '../line-splitter.js'

export interface SitemapEntry {
  kind: 'page' | 'sitemap'
  /** As written, trimmed, with entities decoded. */
  href: string
}

/** Reads one format, and reports each entry as soon as it is complete. */
export interface SitemapFormat {
  /** Throws if the rest of the input is not worth reading. */
  write(text: string): void
  /** Called only if the input was whole. */
  end(): void
}

type OnEntry = (entry: SitemapEntry) => void

/** Twice the longest URL that a crawl follows, which leaves room for indentation. */
const MAX_VALUE_LENGTH = 16_384
/** No sitemap nests this deep, and the parser's time grows with the square of the depth. */
const MAX_DEPTH = 256
const ABSOLUTE_URL = /^https?:\/\//i

/** One URL a line. */
export function textFormat(onEntry: OnEntry): SitemapFormat {
  const splitter = new LineSplitter(MAX_VALUE_LENGTH)
  const report = (lines: Line[]): void => {
    for (const line of lines) {
      const href = typeof line === 'string' ? line.trim() : ''
      if (ABSOLUTE_URL.test(href)) onEntry({ kind: 'page', href })
    }
  }
  return { write: (text) => report(splitter.write(text)), end: () => report(splitter.end()) }
}

interface Element {
  prefix: string
  /** The local name, in lower case. */
  name: string
  /** `parent>name`, or empty if the parent has another prefix, as with the `image:loc` of an extension. */
  place: string
  text: string
  /** For an RSS item. */
  link?: string
  guid?: string
}

/** A urlset, a sitemap index, an RSS feed or an Atom feed. Namespace URIs are often wrong, so only names count. */
export function xmlFormat(onEntry: OnEntry): SitemapFormat {
  const open: Element[] = []
  const report = (kind: SitemapEntry['kind'], href: string | undefined): void => {
    if (href && href.length <= MAX_VALUE_LENGTH) onEntry({ kind, href })
  }

  function onopentag(tag: string, { rel = 'alternate', href }: Record<string, string>): void {
    if (open.length === MAX_DEPTH) throw new RangeError('The sitemap is nested too deeply')
    const prefix = tag.slice(0, tag.indexOf(':') + 1)
    const name = tag.slice(prefix.length)
    const parent = open.at(-1)
    // Some generators put a prefix on the root alone.
    const place = parent && (parent.prefix === prefix || open.length === 1) ? `${parent.name}>${name}` : ''
    open.push({ prefix, name, place, text: '' })
    if (place === 'entry>link' && rel === 'alternate') report('page', href?.trim())
  }

  function ontext(text: string): void {
    const element = open.at(-1)
    if (element && element.text.length <= MAX_VALUE_LENGTH) element.text += element.text ? text : text.trimStart()
  }

  function onclosetag(): void {
    const element = open.pop()
    if (!element || element.text.length > MAX_VALUE_LENGTH) return
    const text = element.text.trim()
    if (element.name === 'item') return report('page', element.link || element.guid)
    switch (element.place) {
      case 'url>loc':
        return report('page', text)
      case 'sitemap>loc':
        return report('sitemap', text)
      // The URL without its `loc`, a common slip.
      case 'urlset>url':
        return report('page', ifAbsolute(text))
      case 'sitemapindex>sitemap':
        return report('sitemap', ifAbsolute(text))
      case 'item>link':
        open.at(-1)!.link ||= text
        return
      case 'item>guid':
        open.at(-1)!.guid = ifAbsolute(text)
    }
  }

  const parser = new Parser({ onopentag, ontext, onclosetag }, { xmlMode: true, lowerCaseTags: true })
  // Ending the parser would close the open elements, and report a URL that was cut short.
  return { write: (text) => parser.write(text), end: () => {} }
}

function ifAbsolute(text: string): string | undefined {
  return ABSOLUTE_URL.test(text) ? text : undefined
}
