import type { Entry, SkipReason } from '../frontier/frontier.js'
import type { Link, Settings } from '../options/options.js'
import { contentOf, type Page } from '../page/page.js'
import { focusFrom } from '../topic/focus.js'
import type { LeadPlan } from '../page/leads.js'

/** Scores may be any numbers, and seeds go before them all. */
const BEST_SEED_RANK = -1e11

/** Where one link of a page goes in the queue, if anywhere. */
export interface Placing extends Pick<Entry, 'rank' | 'scored' | 'trail'> {
  skipped?: SkipReason | undefined
}

export type Guide = (url: string) => Placing

/** Undefined if the options ask for nothing. */
export function leadPlanOf({ topic, linkPattern, priority, followLink, skipSimilar }: Settings): LeadPlan | undefined {
  const anchors = priority !== undefined || followLink !== undefined
  const asksAnything = topic !== undefined || linkPattern.length > 0 || anchors || skipSimilar
  return asksAnything ? { topic, linkPatterns: linkPattern, anchors, signature: skipSimilar } : undefined
}

export function seedRank({ order }: Settings): number {
  return order === 'best' ? BEST_SEED_RANK : 0
}

export function rankAtDepth(depth: number, { order }: Settings): number {
  return order === 'depth' ? -depth : depth
}

/** Places the links of one page, or with no `page` of a sitemap. Undefined where their depth alone decides. */
export function guideFrom(entry: Entry, page: Page | undefined, settings: Settings): Guide | undefined {
  const { topic, priority, followLink } = settings
  if (topic === undefined && !priority && !followLink) return undefined
  const leads = contentOf(page)?.leads
  const depth = entry.depth + 1
  const focus =
    topic === undefined
      ? undefined
      : focusFrom({ url: entry.url, depth: entry.depth, score: leads?.topic?.score ?? 0, trail: entry.trail })
  const linkScores = new Map(leads?.topic?.links.map((url, at) => [url, leads.topic?.linkScores[at]]))

  return (url) => {
    const lead = focus?.(url, linkScores.get(url) ?? 0)
    const link: Link = { url, depth, text: leads?.anchors?.get(url) ?? '' }
    const isRefused = page && followLink && !followLink(link, page)
    const score = page && priority ? checked(priority(link, page)) : (lead?.priority ?? (priority && 0))
    const isScored = settings.order === 'best' && score !== undefined
    return {
      rank: isScored ? -score : rankAtDepth(depth, settings),
      scored: isScored || undefined,
      trail: lead?.trail,
      skipped: isRefused ? 'follow' : lead?.givenUp ? 'off-topic' : undefined,
    }
  }
}

function checked(score: number): number {
  if (typeof score !== 'number' || Number.isNaN(score))
    throw new TypeError(`priority() must return a number, not ${String(score)}.`)
  return Math.max(-Number.MAX_VALUE, Math.min(score, Number.MAX_VALUE))
}
