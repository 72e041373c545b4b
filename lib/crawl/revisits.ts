// Which ended URLs a run queues again before it starts.
import type { Ended, Entry } from '../frontier/frontier.js'
import { isFailure } from '../frontier/rules.js'
import type { LinkPolicy } from './link-policy.js'

/** Revisits go before whatever else is queued, so that a page limit is spent on the same pages as before. */
const REVISIT_RANK = -1e12

export interface Revisits {
  refresh: boolean
  retryFailed: boolean
  /** The options that choose URLs have changed. */
  reconsider: boolean
}

export function revisitOf({ entry, outcome, skipped }: Ended, wanted: Revisits, policy: LinkPolicy): Entry | undefined {
  if (skipped) {
    const mayDiffer = wanted.reconsider || (wanted.refresh && skipped === 'robots')
    return mayDiffer ? policy.reconsider(entry, skipped) : undefined
  }
  // A sitemap has no outcome to go by, and reading it again costs little.
  if (!outcome) return (wanted.refresh || wanted.retryFailed) && entry.kind ? entry : undefined
  if (!wanted.refresh && !(wanted.retryFailed && isFailure(outcome))) return undefined
  // Where redirects were followed under one identity, start from their beginning.
  const url = entry.id ? (entry.via?.[0] ?? entry.url) : entry.url
  const previous = wanted.refresh || outcome.hash !== undefined ? outcome : undefined
  return {
    ...entry,
    url,
    rank: REVISIT_RANK + entry.depth,
    via: undefined,
    cookieAt: undefined,
    quiet: undefined,
    previous,
  }
}
