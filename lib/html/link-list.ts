import { MAX_HASHED_LENGTH, MAX_RESOLVED_CHARACTERS } from '../url/limits.js'
import { pathStart } from '../url/parts.js'
import { resolveUrl } from '../url/resolve.js'
import * as ascii from './bytes.js'
import { type Folder, LinkCache, type NumberedLinks, urlsOf } from './link-cache.js'
import type { Source } from './source.js'

// Local constants are faster than imports in hot code.
const { hasWord, isAlphanumeric, isLetter } = ascii
const { Hash, Slash } = ascii.Byte

const NO_URL = -1
/** `../` in the low three bytes of a little-endian word. */
const DOT_DOT_SLASH = 0x2f2e2e
const HTTP = Buffer.from('http').readInt32LE()
/** A relative path that the URL parser would copy unchanged: no scheme, no dot segment, nothing to escape. */
const PLAIN_PATH = /^(?!.*\/\.)\w[\w./-]*(?:\?[\w.=&+%-]*)?$/
/** An href with no path depends on the page's own name, not only on its folder. This errs towards matching. */
// oxlint-disable-next-line no-control-regex -- the URL parser ignores these
const PATHLESS = /^[\0- htps:]*(?:[?#]|$)/i

const MAX_UNHASHED_URLS = 16
const MAX_FOLDER_LENGTH = 1024

const cache = new LinkCache()

/** The distinct http(s) URLs among `hrefs`. */
export function resolveAll(hrefs: Iterable<string>, base: string, encoding: string): string[] {
  const list = new LinkList(base, encoding)
  for (const href of hrefs) list.add(href)
  return urlsOf(list.finish())
}

/** Resolves one page's hrefs into its distinct URLs. Lists share a cache, so finish one before starting the next. */
export class LinkList {
  readonly #numbers: number[] = []
  readonly #id = cache.nextList()
  readonly #base: string
  readonly #encoding: string
  readonly #self: number
  /** Undefined if the base is not an http(s) URL of ordinary length; hrefs are then not cached. */
  readonly #folder: Folder | undefined
  #root: Folder | undefined
  #characters = 0
  #unhashedUrls = 0

  constructor(base: string, encoding: string) {
    this.#base = base
    this.#encoding = encoding
    this.#self = cache.find(base) ?? this.#intern(resolveUrl(base))
    if (this.#self === NO_URL) return
    const url = cache.urls[this.#self]!
    // Climbing from a huge base would make a huge folder at each step.
    if (url.length > MAX_FOLDER_LENGTH) return
    const query = url.indexOf('?')
    this.#folder = cache.folder(url.slice(0, url.lastIndexOf('/', query < 0 ? url.length : query) + 1), encoding)
  }

  add(href: string, base = this.#base): void {
    this.#take(this.#resolve(href, base))
  }

  /** Adds the href between two offsets. One that the cache knows is never decoded. */
  addAttribute(source: Source, start: number, end: number): void {
    const { bytes, words } = source
    let folder = this.#folder
    if (folder === undefined) return this.add(source.attribute(start, end))
    if (start === end || bytes[start] === Hash) return this.#take(this.#self)

    // Filing an href under the folder that it climbs to lets pages in other folders share the entry.
    let path = start
    while (path + 4 <= end && (words.getInt32(path, true) & 0xffffff) === DOT_DOT_SLASH) {
      folder = folder.parent ?? this.#linkParent(folder)
      path += 3
    }
    if (
      bytes[start] === Slash ||
      (start + 4 <= end && words.getInt32(start, true) === HTTP && isAbsolute(bytes, start, end))
    ) {
      folder = this.#root ??= this.#findRoot(folder)
      if (start + 1 < end && bytes[start] === Slash && isAlphanumeric(bytes[start + 1]!)) path++
    }

    // After anything but a letter, the `#` may belong to a character reference or shield a space from trimming.
    const hash = source.find(Hash, path, end)
    if (isLetter(bytes[hash - 1]!)) end = hash

    // What follows `../` or `/` is always a path, though the same bytes alone might be a URL: keep the two apart.
    const scope = 2 * folder.id + (path > start ? 1 : 0)
    this.#take(cache.hrefs.get(scope, source, path, end) ?? this.#learn(source, start, path, end, folder))
  }

  finish(): NumberedLinks {
    const table = cache.urls
    cache.trim()
    return { table, numbers: this.#numbers }
  }

  #learn(source: Source, start: number, path: number, end: number, folder: Folder): number {
    if (this.#characters > MAX_RESOLVED_CHARACTERS) return NO_URL
    const rest = source.attribute(path, end)
    let id: number
    if (PLAIN_PATH.test(rest)) {
      this.#characters += folder.url.length
      id = this.#intern(folder.url + rest)
    } else {
      const href = path === start ? rest : source.attribute(start, end)
      id = this.#resolve(href, this.#base)
      if (PATHLESS.test(href)) return id
    }
    cache.hrefs.setLast(id)
    return id
  }

  #resolve(href: string, base: string): number {
    if (this.#characters > MAX_RESOLVED_CHARACTERS) return NO_URL
    this.#characters += base.length
    return this.#intern(resolveUrl(href, base, this.#encoding))
  }

  #intern(url: string | undefined): number {
    if (url === undefined || (url.length > MAX_HASHED_LENGTH && ++this.#unhashedUrls > MAX_UNHASHED_URLS)) return NO_URL
    return cache.intern(url)
  }

  #take(id: number): void {
    if (id === NO_URL || cache.lastList[id] === this.#id) return
    cache.lastList[id] = this.#id
    this.#numbers.push(id)
  }

  /** The root is its own parent. */
  #linkParent(folder: Folder): Folder {
    const { url } = folder
    const end = Math.max(url.lastIndexOf('/', url.length - 2) + 1, rootLength(url))
    return (folder.parent = cache.folder(url.slice(0, end), this.#encoding))
  }

  #findRoot({ url }: Folder): Folder {
    return cache.folder(url.slice(0, rootLength(url)), this.#encoding)
  }
}

function rootLength(url: string): number {
  return pathStart(url) + 1
}

/** For an href that begins with `http`. */
function isAbsolute(bytes: Buffer, start: number, end: number): boolean {
  return end - start > 8 && (hasWord(bytes, start + 4, 's://') || hasWord(bytes, start + 4, '://'))
}
