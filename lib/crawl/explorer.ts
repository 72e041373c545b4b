import { crc32 } from 'node:zlib'
import { BoundedCache } from '../bounded-cache.js'
import type { Entry, Frontier, Sighting, SkipReason } from '../frontier/frontier.js'
import type { Settings } from '../options/options.js'
import type { Content } from '../page/content.js'
import { forbidsFollowing } from '../robots/robots-tag.js'
import type { SitemapEntry } from '../robots/sitemap.js'
import { MAX_URL_LENGTH } from '../url/limits.js'
import { originOf, withoutQuery } from '../url/parts.js'
import { resolveUrl } from '../url/resolve.js'
import type { LinkPolicy } from './link-policy.js'

const SEEN_CACHE_BYTES = 2 ** 25
const MAX_SITEMAP_NESTING = 10

/** How the frontier was last told of a URL. */
interface Told {
  depth: number
  /** Set if it was refused or is only checked. Another page, under another scope, may do better by it. */
  refusedUnder?: string
}

/** Turns what a page names into sightings for the frontier. Most links are old news, and stop at a cache here. */
export class Explorer {
  readonly #told = new BoundedCache<Told>(SEEN_CACHE_BYTES, (url) => 100 + url.length)

  constructor(
    private readonly frontier: Frontier,
    private readonly policy: LinkPolicy,
    private readonly settings: Settings,
    private readonly robotsName: string,
  ) {}

  explore(page: Entry, content: Content, links: readonly string[]): void {
    if (this.settings.seedsOnly) return
    if (content.redirect) return this.frontier.add([this.#redirect(page, content.redirect)])
    if (page.kind === 'external') return
    const sightings: Sighting[] = []
    if (page.depth === 0 && this.settings.sitemaps) sightings.push(this.#sitemapsOf(page))
    const veto = this.#veto(page, content)
    if (page.kind !== 'asset') this.#sight(sightings, page, links, false, veto, content)
    if (content.assets?.length && veto !== 'trap') this.#sight(sightings, page, content.assets, true)
    if (sightings.length > 0) this.frontier.add(sightings)
  }

  async addFromSitemap(sitemap: Entry, entries: SitemapEntry[]): Promise<void> {
    const urls = (kind: SitemapEntry['kind']): string[] =>
      entries.flatMap((entry) => (entry.kind === kind && resolveUrl(entry.href, sitemap.url)) || [])
    const sightings: Sighting[] = []
    this.#sight(sightings, sitemap, urls('page'), false)
    const via = [...(sitemap.via ?? []), sitemap.url]
    const { key } = this.policy.scopeOf(sitemap)
    for (const url of via.length > MAX_SITEMAP_NESTING ? [] : urls('sitemap')) {
      if (url.length <= MAX_URL_LENGTH)
        sightings.push({ entry: { ...sitemap, url, id: `sitemap ${key} ${url}`, kind: 'sitemap', via } })
    }
    this.frontier.add(sightings)
    await this.frontier.congestion()
  }

  /** Why none of a page's links should be followed. */
  #veto(page: Entry, { document, head }: Content): SkipReason | undefined {
    if (page.parentPrint !== undefined && page.parentPrint === document?.fingerprint) return 'trap'
    if (this.settings.ignoreRobots) return undefined
    const tag = head?.headers['x-robots-tag']
    return document?.nofollow || (tag && forbidsFollowing(tag, this.robotsName)) ? 'nofollow' : undefined
  }

  #sight(
    sightings: Sighting[],
    page: Entry,
    urls: readonly string[],
    areAssets: boolean,
    veto?: SkipReason,
    content?: Content,
  ): void {
    const depth = page.depth + 1
    const scope = this.policy.scopeOf(page)
    const admitted: Told = { depth }
    const refused: Told = { depth, refusedUnder: veto ?? (areAssets ? `assets ${scope.key}` : scope.key) }
    for (const url of urls) {
      const told = this.#told.get(url)
      if (
        told &&
        told.depth <= depth &&
        (told.refusedUnder === undefined || told.refusedUnder === refused.refusedUnder)
      )
        continue
      const entry: Entry = { url, rank: depth, depth, parent: page.url, seed: page.seed }
      if (page.root) entry.root = page.root
      const kind = this.policy.kindOf(url, scope, areAssets)
      if (kind) entry.kind = kind
      const skipped = veto ?? this.policy.refusal(entry)
      if (content?.document && liesBelow(url, page.url)) entry.parentPrint = content.document.fingerprint
      this.#told.set(url, skipped || kind === 'external' ? refused : admitted)
      sightings.push(sighting(entry, skipped))
    }
  }

  /** A redirect is a link at the same depth. A seed's own redirects move its scope. */
  #redirect(page: Entry, { url, cookieAt, again }: NonNullable<Content['redirect']>): Sighting {
    const { rank, depth, seed, parentPrint } = page
    const root = depth === 0 ? url : page.root
    const kind = this.policy.kindOf(url, this.policy.scopeOf({ root, seed }), page.kind === 'asset')
    const via = [...(page.via ?? []), page.url]
    const entry: Entry = { url, rank, depth, parent: page.url, seed, root, kind, via, cookieAt, parentPrint }
    return { ...sighting(entry, this.policy.refusal(entry)), again }
  }

  #sitemapsOf({ url, rank, seed, root }: Entry): Sighting {
    const id = `sitemaps ${this.policy.scopeOf({ root, seed }).key} ${originOf(url)}`
    return { entry: { url: `${originOf(url)}/robots.txt`, id, kind: 'sitemaps', rank, depth: 0, seed, root } }
  }
}

function sighting(entry: Entry, skipped: SkipReason | undefined): Sighting {
  if (entry.url.length <= MAX_URL_LENGTH) return { entry, skipped }
  const url = entry.url.slice(0, MAX_URL_LENGTH + 1)
  return { entry: { ...entry, url, id: `long ${crc32(entry.url)} ${entry.url.length}` }, skipped: 'url-length' }
}

/** Whether `url` is in a folder under that of `parent`, where the parent's relative links would lead deeper still. */
function liesBelow(url: string, parent: string): boolean {
  const folderEnd = withoutQuery(parent).lastIndexOf('/') + 1
  return withoutQuery(url).includes('/', folderEnd) && url.startsWith(parent.slice(0, folderEnd))
}
