import { withoutFragment } from '../url/parts.js'
import { LINE_TOO_LONG } from '../line-splitter.js'
import { MAX_LINE_LENGTH } from './lines.js'
import { readAbsoluteUrl, readUrl, type Seed, type SeedOrProblem } from './seed-url.js'
import { SeedTable } from './table.js'
import { tidy, withoutInvisibles } from './tidy.js'

export type { Seed }

/** Nothing, for a blank line, a comment or a header row. */
type ParsedSeed = SeedOrProblem | undefined

/** In characters, for a line that is not JSON. */
const MAX_ROW_LENGTH = 128 * 1024
/** Printable ASCII with no quote, bracket or delimiter: nearly every line of a large list. */
const PLAIN_URL = /^https?:\/\/[!#-+\--:=?-{}~]+$/

/** Reads the items of one seed list, in order: it remembers a CSV's delimiter and URL column. */
export class SeedParser {
  readonly #table = new SeedTable()

  constructor(private readonly keepsRoutes = false) {}

  /** Takes a line, a URL object, or an object with `url`. */
  parse(item: unknown): ParsedSeed {
    const parsed = this.#parseItem(item)
    if (parsed && 'seed' in parsed && !this.keepsRoutes) parsed.seed.url = withoutFragment(parsed.seed.url)
    return parsed
  }

  #parseItem(item: unknown): ParsedSeed {
    if (typeof item === 'string') return this.#parseLine(item)
    if (item instanceof URL) return readUrl(item.href)
    return item === LINE_TOO_LONG ? tooLong(MAX_LINE_LENGTH) : parseObject(item)
  }

  #parseLine(line: string): ParsedSeed {
    if (line.length > MAX_LINE_LENGTH) return tooLong(MAX_LINE_LENGTH)
    if (!this.#table.isInsideCell) {
      if (line.length <= MAX_ROW_LENGTH && PLAIN_URL.test(line)) return readAbsoluteUrl(line)
      const text = line.trim()
      if (text === '' || text.startsWith('#')) return undefined
      if (/^\{\s*(?:["'}]|$)/.test(text)) return parseJson(text)
      if (/^\[\s*(?:["{]|$)/.test(text)) return { problem: 'a JSON array (write one seed a line)' }
    }
    return line.length > MAX_ROW_LENGTH ? tooLong(MAX_ROW_LENGTH) : this.#table.read(withoutInvisibles(line))
  }
}

function parseJson(line: string): SeedOrProblem {
  let value: unknown
  try {
    // A trailing comma is left by copying lines out of a JSON array.
    value = JSON.parse(line.replace(/,$/, ''))
  } catch {
    return { problem: 'not valid JSON (write one object a line)' }
  }
  return parseObject(value)
}

function parseObject(item: unknown): SeedOrProblem {
  if (typeof item !== 'object' || item === null || Array.isArray(item)) {
    return { problem: 'not a string, a URL or an object with "url"' }
  }
  const { url, ...input } = item as Record<string, unknown>
  if (typeof url !== 'string' && !(url instanceof URL)) return { problem: 'the object has no "url" string' }
  const result = readUrl(tidy(url.toString()))
  if ('seed' in result && Object.keys(input).length > 0) result.seed.input = input
  return result
}

function tooLong(limit: number): SeedOrProblem {
  return { problem: `the line is longer than ${limit} characters` }
}
