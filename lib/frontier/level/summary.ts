import type { HostSize, Totals } from '../frontier.js'
import { emptyTotals } from '../rules.js'
import { after, COMMITS, PENDING, TOTALS, tablePrefix } from './keys.js'
import type { Store } from './store.js'

export interface Summary {
  totals: Totals
  largestHosts: HostSize[]
  lastSeq: number
  /** Work too large for one commit, which the next open finishes if this process does not. */
  clearing?: 'pending' | 'everything'
  /** The tables that clearing everything spares. */
  keep?: string[]
}

/** Reads the summary, first finishing any clearing that is asked for or was cut short. */
export async function recoverSummary(store: Store, freshExcept: string[] | undefined): Promise<Summary> {
  const empty: Summary = { totals: emptyTotals(), largestHosts: [], lastSeq: 0 }
  const stored = store.get<Summary>(TOTALS) ?? empty
  const { clearing, keep, ...summary }: Summary = freshExcept
    ? { ...empty, clearing: 'everything', keep: freshExcept }
    : stored
  if (!clearing) return summary
  store.put(TOTALS, { ...summary, clearing, keep })
  if (clearing === 'pending') await store.clear(PENDING, after(PENDING))
  else {
    let from = ''
    for (const kept of [COMMITS, TOTALS, ...(keep ?? []).map(tablePrefix).sort()]) {
      await store.clear(from, kept)
      from = after(kept)
    }
    await store.clear(from, '\x7f')
  }
  store.put(TOTALS, summary)
  return summary
}
