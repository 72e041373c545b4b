import { BoundedCache } from '../bounded-cache.js'
import type { Entry, SkipReason } from '../frontier/frontier.js'
import type { Settings } from '../options/options.js'
import { brokenLimit } from '../url/limits.js'
import { anyOf } from '../url/patterns.js'
import { type Scope, scopeOf } from '../url/scope.js'

/** Which URLs the options let into the crawl. */
export class LinkPolicy {
  readonly #scopes = new BoundedCache<Scope>(2 ** 20, (root) => 200 + root.length)
  readonly #isIncluded: (url: string) => boolean
  readonly #isExcluded: (url: string) => boolean

  constructor(private readonly settings: Settings) {
    this.#isIncluded = settings.include.length > 0 ? anyOf(settings.include, false) : () => true
    this.#isExcluded = anyOf(settings.exclude, true)
  }

  scopeOf({ root, seed }: Pick<Entry, 'root' | 'seed'>): Scope {
    let scope = this.#scopes.get(root ?? seed)
    if (!scope) this.#scopes.set(root ?? seed, (scope = scopeOf(this.settings.scope, root ?? seed)))
    return scope
  }

  /** What kind of entry a link to `url` makes. A page needs its assets, wherever on its site they are. */
  kindOf(url: string, scope: Scope, isAsset: boolean): Entry['kind'] {
    if (scope.includes(url)) return isAsset ? 'asset' : undefined
    return isAsset && scope.sharesSite(url) ? 'asset' : 'external'
  }

  /** Why a link should not be queued, if there is a reason. */
  refusal(entry: Entry): SkipReason | undefined {
    return brokenLimit(entry.url) ?? this.screen(entry)
  }

  /** The part of `refusal` that depends on options, which may have changed since the entry was queued. */
  screen({ url, kind, depth }: Entry): SkipReason | undefined {
    if (depth === 0) return undefined
    if (kind === 'external' && !this.settings.checkExternal) return 'scope'
    if (this.#isExcluded(url)) return 'exclude'
    // A page at the last depth still needs its assets, and its outside links still need checking.
    if (kind) return undefined
    if (!this.#isIncluded(url)) return 'include'
    return depth > this.settings.depth ? 'depth' : undefined
  }

  /** The entry to queue for a URL that was skipped under other options, if these would let it in. */
  reconsider(skipped: Entry, reason: SkipReason): Entry | undefined {
    const { ignoreRobots, skipSimilar } = this.settings
    const stands: Partial<Record<SkipReason, boolean>> = {
      trap: true,
      follow: true,
      'off-topic': true,
      nofollow: !ignoreRobots,
      similar: skipSimilar,
    }
    if (stands[reason]) return undefined
    const isNowInScope = skipped.kind === 'external' && this.scopeOf(skipped).includes(skipped.url)
    const entry = isNowInScope ? { ...skipped, kind: undefined } : skipped
    return this.refusal(entry) ? undefined : entry
  }
}
