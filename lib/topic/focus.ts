import { pathStart } from '../url/parts.js'

/** What a queued URL remembers of the way to it. */
export interface Trail {
  /** How relevant the pages on the way were, the latest and the closest in the site counting most. */
  scent: number
  /** How many steps it lies from a seed or the last page on the topic. A step from a crowded page counts for more. */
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

/** How much of a page's scent comes from the way to it, and not from its own score. */
const INHERITED = 0.45
/** What is left of a scent on a link to another name in the same folder, for each folder climbed, and at the least. */
const OTHER_NAME = 0.7
const OTHER_FOLDER = 0.3
const UNRELATED = 0.05

const ON_TOPIC = 0.25
/** Enough to pass through three off-topic pages. */
const MAX_STEPS = 4.5
/** Steps that a link with full evidence is let off, and that an explorer is. */
const EVIDENCE_STEPS = 4
const EXPLORER_STEPS = 2
/** An index leads everywhere, so past this many links each doubling adds to a step: more if it leaves the folder. */
const UNCROWDED_LINKS = 16
const CROWD_STEPS_IN_FOLDER = 0.5
const CROWD_STEPS_ELSEWHERE = 1.5
/** Of two equal ways, the shorter wins. */
const STEP_PENALTY = 0.001

/** One URL in 32 explores. One in 64 has twice the bonus, and so on, so that no plateau keeps them all waiting. */
const EXPLORER_BITS = 5
const EXPLORER_BONUS = 0.02
const SETTLED = 0.2
/** A seed's links are the ways into the site's sections, which are worth a look before settling for a middling one. */
const SEED_BONUS = 0.1
const SEED_EVIDENCE = 0.5

const SLASH = 0x2f
const FIRST_WORD = /^(?:%..|[a-z])*/i

/**
 * The function returned judges a page's links, and is to be called once for each, in the page's order. `linkScore` is
 * 0 for a link without evidence.
 */
export function focusFrom({ url: pageUrl, score, trail }: FocusPage): (url: string, linkScore: number) => Lead {
  const pageScent = trail ? INHERITED * trail.scent + (1 - INHERITED) * score : score
  const steps = trail && score < ON_TOPIC ? trail.strayed + 1 : 1
  const kinship = kinshipWith(pageUrl)
  // Where there is no scent to follow, the crawl is exploring already.
  const explorerBonus = pageScent < SETTLED ? 0 : EXPLORER_BONUS
  let count = 0

  return (url, linkScore) => {
    const kin = kinship(url)
    const scent = pageScent * kin
    const doublings = trail && ++count > UNCROWDED_LINKS ? Math.log2(count / UNCROWDED_LINKS) : 0
    const crowd = doublings * (kin < OTHER_NAME ? CROWD_STEPS_ELSEWHERE : CROWD_STEPS_IN_FOLDER)
    const strayed = steps + crowd * (1 - linkScore) ** 2
    const daring = Math.max(0, Math.clz32(hashOf(url)) - EXPLORER_BITS + 1)
    const bonus = explorerBonus * daring + (trail ? 0 : SEED_BONUS + SEED_EVIDENCE * linkScore)
    // One word of several is a hint, which the scent outweighs. All of them together outweigh the scent.
    const evidence = 0.2 * linkScore + 0.8 * (linkScore * linkScore) * (linkScore * linkScore)
    return {
      priority: scent + evidence + bonus - STEP_PENALTY * strayed,
      trail: { scent: rounded(scent), strayed: rounded(strayed) },
      givenUp: strayed > MAX_STEPS + EVIDENCE_STEPS * linkScore + (daring > 0 ? EXPLORER_STEPS : 0),
    }
  }
}

/** Sites keep a subject in one folder, or under names that begin alike, such as `/install-linux` and `/install-mac`. */
function kinshipWith(pageUrl: string): (url: string) => number {
  const address = pageUrl.split('?', 1)[0]!
  const rootEnd = pathStart(address) + 1
  // In `/docs/install/`, the name is `install`.
  const folderEnd = Math.max(rootEnd, address.lastIndexOf('/', address.length - 2) + 1)
  const wordEnd = folderEnd + FIRST_WORD.exec(address.slice(folderEnd))![0].length
  // By the length of the start that a link shares with the page.
  const kinships = new Float64Array(wordEnd + 1).fill(UNRELATED)
  kinships[wordEnd] = 1
  for (let at = wordEnd - 1, left = OTHER_NAME; at >= rootEnd; at--) {
    if (address.charCodeAt(at) === SLASH) left *= OTHER_FOLDER
    kinships[at] = UNRELATED + (1 - UNRELATED) * left
  }

  return (url) => {
    let shared = 0
    while (shared < wordEnd && url.charCodeAt(shared) === address.charCodeAt(shared)) shared++
    return kinships[shared]!
  }
}

/** FNV-1a, mixed. It leaves the origin out, so that mirrors are crawled alike. */
function hashOf(url: string): number {
  let hash = 0x811c9dc5 | 0
  for (let at = pathStart(url); at < url.length; at++) {
    hash = Math.imul(hash ^ url.charCodeAt(at), 0x01000193)
  }
  return Math.imul(hash ^ (hash >>> 15), 0x9e3779b1)
}

/** A trail is stored as JSON with every queued URL. */
function rounded(value: number): number {
  return Math.round(value * 1000) / 1000
}
