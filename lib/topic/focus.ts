/** What a queued URL remembers of the way to it. */
export interface Trail {
  /** How relevant the pages on the way were, the latest counting most. */
  scent: number
  /** How many off-topic pages in a row led to it. */
  strayed: number
}

export interface Lead {
  /** Higher goes first. */
  priority: number
  trail: Trail
  /** Not worth queueing, unless it is found again by a better way. */
  givenUp: boolean
}

export interface FocusPage {
  url: string
  depth: number
  score: number
  /** Undefined for a seed. */
  trail: Trail | undefined
}

/** The function returned judges each of the page's links, given 0 for one without evidence. */
export function focusFrom(page: FocusPage): (url: string, linkScore: number) => Lead {
  const scent = 0.6 * page.score + 0.4 * (page.trail?.scent ?? 0)
  const strayed = page.score >= 0.2 ? 0 : (page.trail?.strayed ?? 0) + 1
  const trail = { scent, strayed }
  return (_url, linkScore) => ({ priority: scent + linkScore, trail, givenUp: strayed > 4 && linkScore < 0.2 })
}
