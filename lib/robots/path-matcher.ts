/** An Allow or Disallow line. The pattern holds one character a byte, as the file had it. */
export interface PathRule {
  allow: boolean
  pattern: string
}

interface CompiledRule {
  /** The longer pattern wins, and Allow wins a tie. Odd ranks allow. */
  rank: number
  /** The literal text after each `*`. */
  tails: string[]
  anchored: boolean
  namesQuery: boolean
}

const RULE_OVERHEAD_BYTES = 200
const UNRESERVED = /[\w.~-]/
// `*` and `$` are among the escaped, since a pattern can only name them as %2A and %24.
const ESCAPE_OR_UNSAFE = /%[\da-f]{2}|[^\w.~!&()+,/:;=?@-]/gi
const NOT_ASCII = /[\u0080-\uffff]/

/** Gives every spelling of the same bytes one form (RFC 9309, 2.2.2). */
function normalizeEscapes(bytes: string): string {
  return bytes.replace(ESCAPE_OR_UNSAFE, (match) => {
    if (match.length === 1) return `%${match.charCodeAt(0).toString(16).padStart(2, '0').toUpperCase()}`
    const char = String.fromCharCode(Number.parseInt(match.slice(1), 16))
    return UNRESERVED.test(char) ? char : match.toUpperCase()
  })
}

/** In a query, `:` and `/` delimit nothing, so they equal their escapes. */
function relaxQuery(normalized: string): string {
  if (!normalized.includes('%')) return normalized
  return normalized.replace(/\?.*/, (query) => query.replaceAll('%3A', ':').replaceAll('%2F', '/'))
}

/** Taking each literal at its earliest place is always right, so there is no backtracking. */
function matchesFrom(path: string, start: number, { tails, anchored }: CompiledRule): boolean {
  let position = start
  for (let index = 0; index < tails.length; index++) {
    const tail = tails[index]!
    if (anchored && index === tails.length - 1) return path.length - tail.length >= position && path.endsWith(tail)
    const found = path.indexOf(tail, position)
    if (found < 0) return false
    position = found + tail.length
  }
  return !anchored || position === path.length
}

/** Finds the most specific rule for a path. Rules are indexed by their text before any `*`, so few are tried. */
export class PathMatcher {
  /** Rough bytes held. */
  readonly size: number = 0
  readonly #byHead = new Map<string, CompiledRule[]>()
  readonly #headLengths: number[]

  constructor(rules: PathRule[]) {
    for (const rule of rules) this.size += this.#add(rule)
    this.#headLengths = [...new Set(Array.from(this.#byHead.keys(), (head) => head.length))].sort((a, b) => a - b)
  }

  allows(pathAndQuery: string): boolean {
    if (this.#byHead.size === 0) return true
    const bytes = NOT_ASCII.test(pathAndQuery) ? Buffer.from(pathAndQuery).toString('latin1') : pathAndQuery
    const path = normalizeEscapes(bytes)
    const relaxed = relaxQuery(path)
    let best = 1
    for (const length of this.#headLengths) {
      if (length > relaxed.length) break
      for (const rule of this.#byHead.get(relaxed.slice(0, length)) ?? []) {
        if (rule.rank > best && matchesFrom(rule.namesQuery ? relaxed : path, length, rule)) best = rule.rank
      }
    }
    return best % 2 === 1
  }

  /** Returns the rough size of what it stored. */
  #add({ allow, pattern }: PathRule): number {
    const anchored = pattern.endsWith('$')
    const literals = (anchored ? pattern.slice(0, -1) : pattern).split('*')
    const normalized = relaxQuery(literals.map(normalizeEscapes).join('*'))
    const [head = '', ...tails] = normalized.split(/\*+/)
    const rank = 2 * (normalized.length + Number(anchored)) + Number(allow)
    const rule = { rank, tails, anchored, namesQuery: normalized.includes('?') }
    const siblings = this.#byHead.get(head)
    if (siblings) siblings.push(rule)
    else this.#byHead.set(head, [rule])
    return RULE_OVERHEAD_BYTES + normalized.length + 16 * tails.length
  }
}
