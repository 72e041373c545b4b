import * as ascii from './bytes.js'
import type { Source } from './source.js'
import type { TagNames } from './tag.js'

// Local constants are faster than imports in hot code.
const { firstMatch, isSpace, matchBytes, seek } = ascii
const { DoubleQuote, Equals, GreaterThan, LessThan, SingleQuote } = ascii.Byte

/**
 * Lets the scanner leap over the tags that nobody asked for, which are most of a page. It finds the next `<` that
 * looks wanted, then proves from the few bytes before it that it is not inside another tag. Where the proof fails, the
 * scanner reads that stretch tag by tag.
 */
export class Skipper {
  readonly #source: Source
  readonly #openings: Uint8Array
  /** The next `'` that may open an attribute value. They are rare, so one native search covers many leaps. */
  #singleQuote = -1

  constructor(source: Source, names: TagNames) {
    this.#source = source
    this.#openings = names.openings
  }

  /** The offset of the next `<` that may open a wanted tag or a comment; failing that, the page's end. */
  nextCandidate(at: number): number {
    const { words, length } = this.#source
    const openings = this.#openings
    // The last few bytes cannot hold a whole tag that means anything.
    const last = length - 6
    while (at <= last) {
      const mask = matchBytes(words.getInt32(at, true), LessThan)
      if (mask === 0) {
        at += 4
      } else {
        at += firstMatch(mask) + 1
        if (openings[words.getUint16(at, true)] === 1) return at - 1
      }
    }
    return length
  }

  /**
   * True only if `at` is outside any tag, given that `from` is and that no candidate lies between. A tag, like a bogus
   * comment, ends at the first `>` that is not in quotes. So it is enough that no `<` follows the last `>`, and that
   * no quoted value is open at that `>`; if one were, its quote would be the last of its kind, and would follow `=`.
   */
  isBetweenTags(from: number, at: number): boolean {
    const { bytes, words } = this.#source
    let close = at - 1
    for (; close >= from && bytes[close] !== GreaterThan; close--) if (bytes[close] === LessThan) return false
    if (close < from) return true

    if (this.#singleQuote < from) this.#singleQuote = nextOpeningSingleQuote(bytes, from)
    if (this.#singleQuote < close) return false

    let quote = close
    while (quote - 4 >= from && matchBytes(words.getInt32(quote - 4, true), DoubleQuote) === 0) quote -= 4
    while (quote >= from && bytes[quote] !== DoubleQuote) quote--
    return quote < from || !followsEquals(bytes, quote)
  }
}

function nextOpeningSingleQuote(bytes: Buffer, at: number): number {
  while ((at = seek(bytes, at, SingleQuote)) < bytes.length && !followsEquals(bytes, at)) at++
  return at
}

function followsEquals(bytes: Buffer, at: number): boolean {
  while (at > 0 && isSpace(bytes[at - 1]!)) at--
  return at > 0 && bytes[at - 1] === Equals
}
