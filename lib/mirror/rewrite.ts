import { posix } from 'node:path'
import { readDocument } from '../html/document.js'
import { sniffEncoding } from '../html/encoding.js'
import { isXhtml } from '../html/facts.js'
import { Source } from '../html/source.js'
import { MAX_HASHED_LENGTH, MAX_RESOLVED_CHARACTERS } from '../url/limits.js'
import { withoutFragment } from '../url/parts.js'
import { parseUrl, resolveUrl } from '../url/resolve.js'
import { applyEdits, declareEncoding, type Edit } from './rewrite-bytes.js'
import { findInPage, findInStyleSheet } from './rewrite-references.js'

export interface SavedPage {
  url: string
  /** Its path in the mirror, with forward slashes, as on disk. */
  file: string
  /** `text/html`, `application/xhtml+xml` or `text/css`. */
  contentType: string
  /** From the header. */
  charset: string | undefined
}

/** The mirror path of a URL, as `resolveUrl` writes it, if it was saved. */
export type FileOf = (url: string) => Promise<string | undefined>

/** One that the URL parser would copy unchanged. */
const PLAIN_FRAGMENT = /^[\w.,:()%-]*$/

/**
 * Makes a saved page or style sheet readable from disk: references to saved files become relative paths, and the rest
 * absolute URLs. Rejects with a `RangeError` if its URLs, written in full, come to more than 2^27 characters.
 */
export async function rewriteLinks(body: Buffer, page: SavedPage, fileOf: FileOf): Promise<Buffer> {
  const { url, contentType } = page
  const encoding = sniffEncoding(body, page.charset, contentType)
  if (encoding === 'replacement') return body
  const source = new Source(body, encoding)
  const isCss = contentType === 'text/css'
  const xhtml = isXhtml(contentType)
  const found = isCss ? findInStyleSheet(source) : findInPage(source, xhtml)
  const base = found.hasBase ? readDocument(body, { url, encoding, xhtml }).base : url
  const targets = new Targets(page, base, isCss ? 'utf-8' : encoding, fileOf)

  const edits = new Set<Edit>(found.removals)
  for (const { href, start, end, escape, obstacles } of found.references) {
    const target = await targets.of(href)
    if (target === undefined) continue
    if (target.href !== href) edits.add({ start, end, text: escape(target.href) })
    if (target.isLocal) for (const obstacle of obstacles) edits.add(obstacle)
  }
  const declaration = declareEncoding(body, encoding, contentType, found.headStart)
  return applyEdits(body, source, encoding, [...declaration, ...edits])
}

interface Target {
  href: string
  isLocal: boolean
}

/** Where one page's references must point. */
class Targets {
  readonly #known = new Map<string, Target | undefined>()
  #characters = 0

  constructor(
    private readonly page: SavedPage,
    private readonly base: string,
    private readonly encoding: string,
    private readonly fileOf: FileOf,
  ) {}

  /** Undefined if the reference is right as it stands. */
  async of(href: string): Promise<Target | undefined> {
    const trimmed = href.trim()
    if (trimmed.startsWith('#') || (trimmed === '' && this.base === this.page.url)) return undefined
    this.#characters += this.base.length + href.length
    if (this.#characters > MAX_RESOLVED_CHARACTERS) {
      throw new RangeError(`the URLs in ${this.page.url} come to more than ${MAX_RESOLVED_CHARACTERS} characters`)
    }
    // Most references differ from an earlier one only in their fragment.
    const fragment = href.slice(href.indexOf('#') + 1 || href.length)
    const tail = PLAIN_FRAGMENT.test(fragment) ? fragment : ''
    const stem = href.slice(0, href.length - tail.length)
    const target = this.#known.has(stem) ? this.#known.get(stem) : await this.#find(stem)
    if (stem.length <= MAX_HASHED_LENGTH) this.#known.set(stem, target)
    return target && { href: target.href + tail, isLocal: target.isLocal }
  }

  async #find(href: string): Promise<Target | undefined> {
    const absolute = parseUrl(href, this.base, this.encoding)?.href
    if (absolute === undefined) return undefined
    const address = withoutFragment(absolute)
    const url = resolveUrl(address)
    if (url === undefined) return URL.canParse(href) ? undefined : { href: absolute, isLocal: false }
    const file = await this.fileOf(url)
    const path = file === undefined ? url : relativeHref(this.page.file, file)
    return { href: path + absolute.slice(address.length), isLocal: file !== undefined }
  }
}

/** Holds nothing that means anything in HTML, CSS, a `srcset` or a refresh. */
function relativeHref(from: string, to: string): string {
  const path = posix.relative(posix.dirname(`/${from}`), `/${to}`)
  // The round trip mends a lone surrogate as the file system calls do.
  return encodeURIComponent(Buffer.from(path).toString())
    .replaceAll('%2F', '/')
    .replace(/['()]/g, (character) => `%${character.charCodeAt(0).toString(16)}`)
}
