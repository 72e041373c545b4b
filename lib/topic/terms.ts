import { lazy } from '../lazy.js'

const porter2 = lazy<typeof import('porter2')>('porter2')

/** A term's number fits a bit of a mask. Words past this many are ignored. */
const MAX_TERMS = 30
const MAX_WORD_LENGTH = 48
const UNSPACED = '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}'
const IS_UNSPACED = new RegExp(`[${UNSPACED}]`, 'u')
/** A stretch of a script that has no spaces, or a word such as `http2`, `c++` or `c#`. */
const STRETCH = new RegExp(
  `(?:(?=[\\p{L}\\p{M}])[${UNSPACED}])+|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+(?:(?:\\+\\+|#)(?!\\w))?`,
  'gu',
)
/** Hiragana alone is nearly always grammar. */
const FILLER =
  /^(?:an?|and|are|as|at|by|for|from|how|in|is|of|on|or|s|the|to|what|with|[的和与與及或在是了之]|\p{sc=Hiragana}+)$/u
const LONG_KATAKANA = /^\p{scx=Katakana}{7,}$/u
/** A longer word with a term's stem may mean something else, as `accessibility` does beside `access`. */
const DERIVED_WEIGHT = 0.5
const INFLECTION = /(?:ie[sd]|[ey]*(?:ings?|ed|s)?)$/
const CAPITAL = /\p{Lu}/u
const LETTER = /[\p{L}\p{M}]/u

/** Where a topic's terms are in a text, in order: `terms[i]` begins at `offsets[i]`, and counts for `weights[i]`. */
export interface Hits {
  offsets: number[]
  terms: number[]
  weights: number[]
}

export function topicWords(topic: string): string[] {
  const words = (topic.normalize('NFKC').toLowerCase().match(STRETCH) ?? []).flatMap((stretch) =>
    IS_UNSPACED.test(stretch) ? segment(stretch).flatMap(splitLoanword) : stretch,
  )
  const telling = words.filter((word) => !FILLER.test(word))
  return telling.length > 0 ? telling : words
}

function segment(stretch: string): string[] {
  const words: string[] = []
  let joins = false
  for (const { segment: word } of new Intl.Segmenter('zh', { granularity: 'word' }).segment(stretch)) {
    // A word that the dictionary lacks comes back a character at a time.
    const isPiece = word.length === 1 && !FILLER.test(word)
    words.push(isPiece && joins ? words.pop() + word : word)
    joins = isPiece
  }
  return words
}

/** The dictionary leaves compounds in katakana whole. Overlapping pieces match their parts, wherever those begin. */
function splitLoanword(word: string): string[] {
  if (!LONG_KATAKANA.test(word)) return [word]
  return Array.from({ length: word.length - 2 }, (_, at) => word.slice(at, at + 3))
}

/** Finds a topic's words in any case or inflection, also as parts of camelCase and snake_case names. */
export class Terms {
  readonly count: number
  readonly #byStem = new Map<string, number>()
  /** For each term, how long the topic's own word is without its inflection. */
  readonly #lengths: number[] = []
  /** The letters that a term's forms begin with. Only where these are found is a word stemmed. */
  readonly #beginnings: RegExp

  constructor(topic: string) {
    const beginnings = new Set<string>()
    for (const word of topicWords(topic)) {
      const stem = stemOf(word)
      if (this.#byStem.size === MAX_TERMS) break
      if (!this.#byStem.has(stem)) this.#byStem.set(stem, this.#byStem.size)
      const term = this.#byStem.get(stem)!
      this.#lengths[term] = Math.max(this.#lengths[term] ?? 0, uninflectedLength(word))
      // Stemming rewrites a last letter: `queri` stands for `query`, and `store` for `storing`.
      beginnings.add(sharedStart(word, stem.length > 3 ? stem.replace(/[eiy]$/, '') : stem))
    }
    this.count = this.#byStem.size
    const longestFirst = [...beginnings].sort((a, b) => b.length - a.length)
    this.#beginnings = new RegExp(longestFirst.join('|').replaceAll('+', '\\+') || '[]', 'gi')
  }

  find(text: string): Hits {
    const hits: Hits = { offsets: [], terms: [], weights: [] }
    const beginnings = this.#beginnings
    for (let match; (match = beginnings.exec(text)) !== null; ) {
      const word = wordAt(text, match.index, beginnings.lastIndex)
      const term = word === undefined ? undefined : this.#byStem.get(stemOf(word))
      // Terms may overlap.
      beginnings.lastIndex = match.index + 1
      if (term === undefined) continue
      hits.offsets.push(match.index)
      hits.terms.push(term)
      hits.weights.push(uninflectedLength(word!) > this.#lengths[term]! ? DERIVED_WEIGHT : 1)
    }
    return hits
  }
}

/** The word whose first letters lie from `start` to `end`, unless those are inside another. */
function wordAt(text: string, start: number, end: number): string | undefined {
  if (text.charCodeAt(start) > 0x7f && IS_UNSPACED.test(text[start]!)) return text.slice(start, end)
  if (!isBoundary(text, start)) return undefined
  while (end - start < MAX_WORD_LENGTH && !isBoundary(text, end)) end++
  return text.slice(start, end).toLowerCase()
}

/** The same for `run` and `running`, or `query` and `queries`. */
function uninflectedLength(word: string): number {
  const { length } = word.replace(INFLECTION, '')
  return word[length - 1] === word[length - 2] ? length - 1 : length
}

function stemOf(word: string): string {
  return porter2().stem(word)
}

function sharedStart(a: string, b: string): string {
  let length = 1
  while (length < a.length && a[length] === b[length]) length++
  return a.slice(0, length)
}

type Kind = 'small' | 'capital' | 'digit' | 'other'

/** Whether a word may begin or end before `at`, as it does twice inside `parseXMLFile`. */
function isBoundary(text: string, at: number): boolean {
  const before = kindAt(text, at - 1)
  const after = kindAt(text, at)
  if (before === 'capital' && after === 'small') return false
  if (before === 'capital' && after === 'capital') return kindAt(text, at + 1) === 'small' && !isPlural(text, at + 1)
  return before !== after || before === 'other'
}

/** The `s` of `URLs`. */
function isPlural(text: string, at: number): boolean {
  return text[at] === 's' && kindAt(text, at + 1) !== 'small'
}

function kindAt(text: string, at: number): Kind {
  if (at < 0 || at >= text.length) return 'other'
  const char = text[at]!
  if (char >= 'a' && char <= 'z') return 'small'
  if (char >= 'A' && char <= 'Z') return 'capital'
  if (char >= '0' && char <= '9') return 'digit'
  if (char < '\x80' || !LETTER.test(char) || IS_UNSPACED.test(char)) return 'other'
  return CAPITAL.test(char) ? 'capital' : 'small'
}
