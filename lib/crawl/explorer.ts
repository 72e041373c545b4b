import { crc32 } from 'node:zlib'
import { BoundedCache } from '../bounded-cache.js'
import type { Entry, Frontier, Sighting, SkipReason } from '../frontier/frontier.js'
import { type NumberedLinks, urlsOf } from '../html/link-cache.js'
import type { Settings } from '../options/options.js'
import type { Content } from '../page/content.js'
import type { Page } from '../page/page.js'
import { forbidsFollowing } from '../robots/robots-tag.js'
import type { SitemapEntry } from '../sitemaps/formats.js'
import { type Guide, guideFrom, rankAtDepth } from './guide.js'
import type { UrlShapes } from '../traps/shapes.js'
import { MAX_URL_LENGTH } from '../url/limits.js'
import { originOf, withoutQuery } from '../url/parts.js'
import { resolveUrl } from '../url/resolve.js'
import { paramStripper } from '../url/strip-params.js'
import type { LinkPolicy } from './link-policy.js'
import { OldNews } from './old-news.js'

const SEEN_CACHE_BYTES = 2 ** 25
const MAX_SITEMAP_NESTING = 10

export type Links = readonly string[] | NumberedLinks

/** How the frontier was last told of a URL. */
interface Told {
  depth: number
  /** Its best rank so far, where links are scored. */
  rank: number
  /** Set if it was refused or is only checked. Another page, under another scope, may do better by it. */
  refusedUnder: string | undefined
}

/** What bears on all the links in one list. */
interface Listing {
  from: Entry
  areAssets?: boolean
  veto?: SkipReason | undefined
  guide?: Guide | undefined
  fingerprint?: number | undefined
}

export interface ExplorerContext {
  frontier: Frontier
  policy: LinkPolicy
  settings: Settings
  robotsName: string
  shapes: UrlShapes
}

/** Turns what a page names into sightings for the frontier. Most links are old news, and stop at a cache here. */
export class Explorer {
  #told = emptyCache()
  #oldNews = new OldNews()
  #restarts = 0
  readonly #strip: ((url: string) => string) | undefined

  constructor(private readonly context: ExplorerContext) {
    const { stripParams } = context.settings
    this.#strip = stripParams.length > 0 ? paramStripper(stripParams) : undefined
  }

  explore(from: Entry, page: Page, content: Content, links: Links): void {
    const { frontier, settings } = this.context
    if (settings.seedsOnly) return
    if (content.redirect) return frontier.add([this.#redirect(from, content.redirect)])
    if (from.kind === 'external') return
    const sightings: Sighting[] = []
    if (from.depth === 0 && settings.sitemaps) sightings.push(this.#sitemapsOf(from))
    const veto = this.#veto(from, content)
    if (from.kind !== 'asset') {
      const guide = guideFrom(from, page, settings)
      this.#sight(sightings, links, { from, veto, guide, fingerprint: content.document?.fingerprint })
    }
    if (content.assets?.length && veto !== 'trap') this.#sight(sightings, content.assets, { from, areAssets: true })
    if (sightings.length > 0) frontier.add(sightings)
  }

  async addFromSitemap(sitemap: Entry, entries: SitemapEntry[]): Promise<void> {
    const { frontier, policy, settings } = this.context
    const urls = (kind: SitemapEntry['kind']): string[] =>
      entries.flatMap((entry) => (entry.kind === kind && resolveUrl(entry.href, sitemap.url)) || [])
    const sightings: Sighting[] = []
    this.#sight(sightings, urls('page'), { from: sitemap, guide: guideFrom(sitemap, undefined, settings) })
    const via = [...(sitemap.via ?? []), sitemap.url]
    const { key } = policy.scopeOf(sitemap)
    for (const url of via.length > MAX_SITEMAP_NESTING ? [] : urls('sitemap')) {
      if (url.length > MAX_URL_LENGTH) continue
      sightings.push({ entry: { ...sitemap, url, id: `sitemap ${key} ${url}`, kind: 'sitemap', via } })
    }
    frontier.add(sightings)
    await frontier.congestion()
  }

  /** Why none of a page's links should be followed. */
  #veto(page: Entry, { document, head, isDuplicate }: Content): SkipReason | undefined {
    if (page.parentPrint !== undefined && page.parentPrint === document?.fingerprint) return 'trap'
    if (isDuplicate) return 'similar'
    if (this.context.settings.ignoreRobots) return undefined
    const tag = head?.headers['x-robots-tag']
    return document?.nofollow || (tag && forbidsFollowing(tag, this.context.robotsName)) ? 'nofollow' : undefined
  }

  #sight(sightings: Sighting[], links: Links, listing: Listing): void {
    const { from, areAssets = false, guide, fingerprint } = listing
    const { policy, settings, shapes } = this.context
    this.#forgetIfLost()
    const depth = from.depth + 1
    const scope = policy.scopeOf(from)
    const under = areAssets ? `assets ${scope.key}` : scope.key
    // A page's assets go with it, whatever the order.
    const usualRank = areAssets ? from.rank : rankAtDepth(depth, settings)
    for (const written of this.#toConsider(links, listing, under)) {
      const url = this.#strip ? this.#strip(written) : written
      const placing = guide?.(written)
      const veto = listing.veto ?? placing?.skipped
      const score = placing?.scored ? placing.rank : 0
      const told = this.#told.get(url)
      if (told && !isNews(told, depth, score, veto, under)) continue

      const kind = policy.kindOf(url, scope, areAssets)
      const parentPrint = fingerprint !== undefined && liesBelow(url, from.url) ? fingerprint : undefined
      const { url: parent, seed, root } = from
      const entry: Entry = { url, rank: placing?.rank ?? usualRank, depth, parent, seed, root, kind, parentPrint }
      if (placing) Object.assign(entry, { scored: placing.scored, trail: placing.trail })
      const skipped = veto ?? policy.refusal(entry)
      if (!told && !skipped) shapes.note(url)
      const refusedUnder = skipped || kind === 'external' ? (veto ?? under) : undefined
      const wasAdmitted = told && told.refusedUnder === undefined
      const rank = wasAdmitted ? Math.min(score, told.rank) : score
      this.#told.set(url, { depth: wasAdmitted ? Math.min(depth, told.depth) : depth, rank, refusedUnder })
      sightings.push(sighting(entry, skipped))
    }
  }

  /** A guide or a veto may make something new of any link. */
  #toConsider(links: Links, { from, guide, veto }: Listing, scope: string): readonly string[] {
    if (!('table' in links)) return links
    return guide || veto ? urlsOf(links) : this.#oldNews.sift(links, scope, from.depth)
  }

  /** A shared frontier can lose what it was told. */
  #forgetIfLost(): void {
    const { restarts } = this.context.frontier
    if (restarts !== this.#restarts)
      [this.#told, this.#oldNews, this.#restarts] = [emptyCache(), new OldNews(), restarts]
  }

  /** A redirect is a link at the same depth. A seed's own redirects move its scope. */
  #redirect(page: Entry, { url, cookieAt, again }: NonNullable<Content['redirect']>): Sighting {
    const { policy } = this.context
    const { rank, scored, trail, depth, seed, parentPrint } = page
    const root = depth === 0 ? url : page.root
    const kind = policy.kindOf(url, policy.scopeOf({ root, seed }), page.kind === 'asset')
    const via = [...(page.via ?? []), page.url]
    const entry: Entry = {
      url,
      rank,
      scored,
      trail,
      depth,
      parent: page.url,
      seed,
      root,
      kind,
      via,
      cookieAt,
      parentPrint,
    }
    return Object.assign(sighting(entry, policy.refusal(entry)), { again })
  }

  #sitemapsOf({ url, rank, seed, root }: Entry): Sighting {
    const id = `sitemaps ${this.context.policy.scopeOf({ root, seed }).key} ${originOf(url)}`
    return { entry: { url: `${originOf(url)}/robots.txt`, id, kind: 'sitemaps', rank, depth: 0, seed, root } }
  }
}

function emptyCache(): BoundedCache<Told> {
  return new BoundedCache(SEEN_CACHE_BYTES, (url) => 140 + url.length)
}

/** Whether a sighting could change what the frontier holds. A vetoed one never betters what it knows. */
function isNews(told: Told, depth: number, rank: number, veto: SkipReason | undefined, under: string): boolean {
  if (veto) return false
  return depth < told.depth || (told.refusedUnder === undefined ? rank < told.rank : told.refusedUnder !== under)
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
