import { crc32 } from 'node:zlib'
import { parseUrl } from '../url/resolve.js'
import { AssetListener } from './assets.js'
import { elementNames, ElementWalker } from './elements.js'
import type { NumberedLinks } from './link-cache.js'
import { LinkList, resolveAll } from './link-list.js'
import { LINK_ELEMENTS, LinkListener, refreshHref } from './links.js'
import { sax } from './sax.js'
import { scan } from './scan.js'
import { Source } from './source.js'
import type { Parser } from './tag.js'

export interface DocumentOptions {
  url: string
  /** The page's encoding, as `sniffEncoding` names it. */
  encoding: string
  parser?: 'scan' | 'sax'
  assets?: boolean
  /** The lower-case agent token, for `<meta name=TOKEN>`. */
  robotsName?: string
  xhtml?: boolean
  refreshHeader?: string
}

export interface HtmlDocument {
  /** As `document.title`, but undefined where there is no `title` element. */
  title: string | undefined
  /** Distinct absolute http(s) URLs in document order, from `a`, `area`, `frame`, `iframe` and refreshes. */
  links: NumberedLinks
  /** Distinct absolute http(s) URLs of images, scripts, styles and media; empty unless asked for. */
  assets: string[]
  base: string
  /** Whether a robots `meta` forbids following the page's links. */
  nofollow: boolean
  /** A 53-bit hash of the title and the hrefs as written. */
  fingerprint: number
}

const PARSERS = { scan, sax } satisfies Record<string, Parser>
const NAMES = elementNames(LINK_ELEMENTS)

/** Reads a page as a browser with scripts off would. */
export function readDocument(body: Buffer, options: DocumentOptions): HtmlDocument {
  const { url, encoding, parser = 'scan', xhtml = false } = options
  const source = new Source(body, encoding)
  const page = new LinkListener(options.robotsName)
  const assets = options.assets ? new AssetListener() : undefined
  const listeners = assets ? [page, assets] : [page]
  PARSERS[parser](
    source,
    new ElementWalker(listeners, { names: NAMES, everyTag: assets !== undefined, xhtml, anchors: page.spans }),
  )

  const base = baseUrl(page.baseHref, url, encoding)
  const links = new LinkList(base, encoding)
  const refresh = options.refreshHeader && refreshHref(options.refreshHeader)
  // The header is acted on before any `base` is read.
  if (refresh) links.add(refresh, url)
  addHrefs(links, source, page)
  return {
    title: page.title,
    links: links.finish(),
    assets: assets ? resolveAll(assets.hrefs, base, encoding) : [],
    base,
    nofollow: page.nofollow,
    fingerprint: fingerprint(page.title ?? '', source, page.spans),
  }
}

export function baseUrl(href: string | undefined, url: string, encoding: string): string {
  const base = href === undefined ? undefined : parseUrl(href, url, encoding)
  return base === undefined || base.protocol === 'data:' || base.protocol === 'javascript:' ? url : base.href
}

// Each loop has a function to itself: V8 compiles a long one as it runs, and would trip each time on the code after it.
function addHrefs(links: LinkList, source: Source, { spans, extracted }: LinkListener): void {
  for (let i = 0; i < spans.length; i += 2) {
    const href = extracted.size > 0 ? extracted.get(spans[i]!) : undefined
    if (href === undefined) links.addAttribute(source, spans[i]!, spans[i + 1]!)
    else links.add(href)
  }
}

/** 21 bits from the title, and 32 from the hrefs. */
function fingerprint(title: string, source: Source, spans: readonly number[]): number {
  return (crc32(title) >>> 11) * 2 ** 32 + (hashSpans(source, spans) >>> 0)
}

/** Each span's length is mixed in, so that they cannot run together. */
function hashSpans({ bytes, words }: Source, spans: readonly number[]): number {
  let hash = 0
  for (let i = 0; i < spans.length; i += 2) {
    const end = spans[i + 1]!
    let at = spans[i]!
    let rest = end - at
    for (; at + 4 <= end; at += 4) hash = Math.imul(hash ^ (hash >>> 15) ^ words.getInt32(at, true), 0x9e3779b1)
    for (; at < end; at++) rest = (rest << 8) | bytes[at]!
    hash = Math.imul(hash ^ (hash >>> 15) ^ rest, 0x9e3779b1)
  }
  return hash
}
