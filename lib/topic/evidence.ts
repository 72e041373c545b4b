/** Turns the places of a topic's terms into scores from 0 to 1. */

import { type Anchor, type Outline, Role } from './outline.js'
import type { Hits, Terms } from './terms.js'

const { StartsBlock, Link, Heading, Title, Navigation } = Role

/** How many mentions in the text one in a heading is worth. */
const HEADING_MENTIONS = 3
/** A term is half proved by one mention, and by one more for each stretch of this many characters. */
const CHARACTERS_A_MENTION = 1500
const TITLE_STRENGTH = 0.6
/** How far from an anchor, in characters, a term still says something about it. */
const REACH = 160
const NEARBY_STRENGTH = 0.5
/** A term in the text of another link is mostly about that link. */
const NEIGHBOUR_STRENGTH = 0.2

/** Each term counts for the same, and repeating one cannot make up for the lack of another. */
function combine(strengths: Float64Array): number {
  let sum = 0
  for (let term = 0; term < strengths.length; term++) sum += strengths[term]!
  return sum / strengths.length
}

/** The score of a short text, where a term is there or not, however often. */
export function coverage(terms: Terms, text: string): number {
  return combine(raise(new Float64Array(terms.count), terms.find(text))) || 0
}

function raise(strengths: Float64Array, { terms, weights }: Hits): Float64Array {
  terms.forEach((term, hit) => (strengths[term] = Math.max(strengths[term]!, weights[hit]!)))
  return strengths
}

export function pageScore(outline: Outline, hits: Hits, termCount: number): number {
  if (hits.terms.length === 0) return 0
  const { starts, roles } = outline
  const isContent = contentRuns(outline)
  const mentions = new Float64Array(termCount)
  const inTitle = new Float64Array(termCount)
  let length = 0
  for (let run = 0, hit = 0; run < roles.length; run++) {
    if (isContent[run]) length += starts[run + 1]! - starts[run]!
    for (; hit < hits.offsets.length && hits.offsets[hit]! < starts[run + 1]!; hit++) {
      if (!isContent[run]) continue
      const term = hits.terms[hit]!
      const weight = hits.weights[hit]!
      mentions[term]! += weight * (roles[run]! & Heading ? HEADING_MENTIONS : 1)
      if (roles[run]! & Title) inTitle[term] = Math.max(inTitle[term]!, weight * TITLE_STRENGTH)
    }
  }
  const half = 1 + length / CHARACTERS_A_MENTION
  return combine(mentions.map((count, term) => 1 - (1 - inTitle[term]!) * (half / (half + count))))
}

/** Leaves out navigation, also where it is not marked up as such: a block that is mostly links speaks of other pages. */
function contentRuns({ starts, roles }: Outline): Uint8Array {
  const isContent = new Uint8Array(roles.length)
  for (let first = 0, end = 0; first < roles.length; first = end) {
    let linkExcess = 0
    do linkExcess += (starts[end + 1]! - starts[end]!) * (roles[end]! & Link ? 1 : -2)
    while (++end < roles.length && !(roles[end]! & StartsBlock))
    if (!(roles[first]! & Navigation) && (linkExcess <= 0 || roles[first]! & Heading)) isContent.fill(1, first, end)
  }
  return isContent
}

/** Scores a page's anchors, which must be given in order, by the terms in and around each. */
export class AnchorScorer {
  readonly #outline: Outline
  readonly #hits: Hits
  readonly #terms: Terms
  readonly #strengths: Float64Array
  /** For each hit, the most that it can say about an anchor that it is not in. */
  readonly #spill: number[]
  #firstInReach = 0

  constructor(outline: Outline, hits: Hits, terms: Terms) {
    this.#outline = outline
    this.#hits = hits
    this.#terms = terms
    this.#strengths = new Float64Array(terms.count)
    let run = 0
    this.#spill = hits.offsets.map((offset) => {
      while (outline.starts[run + 1]! <= offset) run++
      return outline.roles[run]! & Link ? NEIGHBOUR_STRENGTH : NEARBY_STRENGTH
    })
  }

  next({ firstRun, endRun, label }: Anchor): number {
    const { offsets, terms, weights } = this.#hits
    const start = this.#outline.starts[firstRun]!
    const end = this.#outline.starts[endRun]!
    const strengths = this.#strengths.fill(0)
    while (this.#firstInReach < offsets.length && offsets[this.#firstInReach]! <= start - REACH) this.#firstInReach++
    for (let hit = this.#firstInReach; hit < offsets.length && offsets[hit]! < end + REACH; hit++) {
      const distance = Math.max(start - offsets[hit]!, offsets[hit]! + 1 - end)
      const strength = distance <= 0 ? 1 : this.#spill[hit]! * (1 - distance / REACH)
      strengths[terms[hit]!] = Math.max(strengths[terms[hit]!]!, strength * weights[hit]!)
    }
    if (label) raise(strengths, this.#terms.find(label))
    return combine(strengths) || 0
  }
}
