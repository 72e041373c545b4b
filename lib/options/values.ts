// The kinds of value that options take. Each reads both what code passes and what a person types.
import { messageOf } from '../errors.js'

export interface Kind<Given, Value> {
  /** Throws an error whose message completes "OPTION must be ...". */
  parse(given: Given): Value
  /** The flag may be given many times. */
  repeatable?: boolean
}

export function expected(what: string): never {
  throw new Error(what)
}

export const flag: Kind<boolean, boolean> = {
  parse: (given) => (typeof given === 'boolean' ? given : expected('true or false')),
}

export const text: Kind<string, string> = {
  parse: (given) => (typeof given === 'string' && given.trim() !== '' ? given : expected('some text')),
}

/** A flag whose value is forgotten takes the seed that follows it. */
export const path: Kind<string, string> = {
  parse: (given) => (/^https?:\/\//i.test(text.parse(given)) ? expected('a path on this computer') : given),
}

export function count(least: number, most = Number.MAX_SAFE_INTEGER): Kind<number | string, number> {
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`
  return {
    parse(given) {
      const value = /^\d+$/.test(String(given)) ? Number(given) : Number.NaN
      return value >= least && value <= most ? value : expected(`a whole number ${range}`)
    },
  }
}

/** Also takes `none`, which lifts a limit that a stored crawl remembers. */
export function limit(kind: Kind<number | string, number>): Kind<number | string, number> {
  return { parse: (given) => (given === 'none' || given === Infinity ? Infinity : kind.parse(given)) }
}

function quantity(
  units: Record<string, number>,
  least: number,
  most: number,
  what: string,
): Kind<number | string, number> {
  return {
    parse(given) {
      const [, amount, unit = ''] = /^(\d+\.?\d*|\.\d+) ?([a-z]*)$/.exec(String(given).toLowerCase()) ?? []
      const value = Math.ceil(Number(amount) * (units[unit] ?? Number.NaN))
      return value >= least && value <= most ? value : expected(what)
    },
  }
}

const TIME_UNITS = { '': 1000, ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 }
const LONGEST_TIMER = 24 * TIME_UNITS.d
const [KB, MB, GB] = [2 ** 10, 2 ** 20, 2 ** 30]
const SIZE_UNITS = { '': 1, b: 1, k: KB, kb: KB, kib: KB, m: MB, mb: MB, mib: MB, g: GB, gb: GB, gib: GB }

/** Times become milliseconds. A bare number is seconds, as in wget and curl. */
export const pause = quantity(TIME_UNITS, 0, LONGEST_TIMER, 'a time such as 500ms, 10s or 2m, up to 24d')
export const time = quantity(TIME_UNITS, 1, LONGEST_TIMER, 'a time above zero such as 500ms, 10s or 2m, up to 24d')
// A body must fit in one string, and V8's end at 512 MB.
export const size = quantity(SIZE_UNITS, 1, 500 * MB, 'a size such as 500KB or 32MB, up to 500MB')

export const fraction: Kind<number | string, number> = {
  parse: (given) =>
    given !== '' && Number(given) >= 0 && Number(given) <= 1 ? Number(given) : expected('a number from 0 to 1'),
}

export function oneOf<const Name extends string>(...names: Name[]): Kind<Name, Name> {
  return { parse: (given) => (names.includes(given) ? given : expected(`one of ${names.join(', ')}`)) }
}

export function many<Given, Value>(kind: Kind<Given, Value>): Kind<Given | readonly Given[], Value[]> {
  return { repeatable: true, parse: (given) => ([given].flat() as Given[]).map((item) => kind.parse(item)) }
}

/** A set, given as an array or with commas between. */
export function list<Value extends string>(kind: Kind<Value, Value>): Kind<string | readonly Value[], Value[]> {
  return {
    repeatable: true,
    parse(given) {
      const items = [given].flat().flatMap((item) => String(item).split(','))
      return [...new Set(items.map((item) => kind.parse(item.trim() as Value)))].sort()
    },
  }
}

export const pattern: Kind<string | RegExp, RegExp> = {
  parse(given) {
    // By its parts, as a stored crawl keeps it. With g or y a pattern would remember where it last matched.
    if (typeof given === 'object' && typeof given?.source === 'string')
      return new RegExp(given.source, given.flags.replace(/[gy]/g, ''))
    const source = text.parse(given as string)
    try {
      return new RegExp(source)
    } catch (error) {
      const reason = source.startsWith('*') ? 'write .* for "anything"' : messageOf(error).replace(/^.*: /s, '')
      return expected(`a regular expression (${reason})`)
    }
  },
}

export const headerValue: Kind<string, string> = {
  parse(given) {
    // Header values are bytes; other crawlers and curl send typed text as UTF-8.
    const value = Buffer.from(typeof given === 'string' ? given.trim() : expected('text')).toString('latin1')
    return /^[\t -~\x80-\xff]*$/.test(value) ? value : expected('text on one line')
  },
}

const CONNECTION_HEADERS = /^(connection|content-length|expect|keep-alive|transfer-encoding|upgrade)$/

export type Pairs<Value = string> = string | readonly string[] | Readonly<Record<string, Value>>

/** Reads an object, or strings of a name and a value with `separator` between. */
export function pairsOf<Value = string>(
  given: Pairs<Value>,
  separator: string,
  form: string,
): [string, Value | string][] {
  if (typeof given === 'object' && !Array.isArray(given)) return Object.entries(given)
  return ([given].flat() as string[]).map((item) => {
    const at = String(item).indexOf(separator)
    return at > 0 ? [item.slice(0, at).trim(), item.slice(at + 1)] : expected(`in the form ${form}`)
  })
}

export const headers: Kind<Pairs, Record<string, string>> = {
  repeatable: true,
  parse(given) {
    const pairs = pairsOf(given, ':', '"Name: value"').map(([name, value]) => {
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) expected('in the form "Name: value", with no spaces in the name')
      return [name.toLowerCase(), headerValue.parse(value)] as const
    })
    // Headers copied from a browser describe its connection too, which is not ours.
    return Object.fromEntries(pairs.filter(([name]) => !CONNECTION_HEADERS.test(name)))
  },
}

export const proxyUrl: Kind<string, string> = {
  parse(given) {
    const url = text.parse(given).includes('://') ? given : `http://${given}`
    return URL.canParse(url) && /^(https?|socks5h?):/i.test(url) ? url : expected('a URL such as http://proxy:3128')
  },
}

export const redisUrl: Kind<string, string> = {
  parse: (given) =>
    /^rediss?:\/\//.test(given) && URL.canParse(given) ? given : expected('a URL such as redis://127.0.0.1:6379'),
}

export const name: Kind<string, string> = {
  parse: (given) =>
    /^[\p{L}\d_.-]{1,100}$/u.test(given) ? String(given) : expected('letters, digits, dots, dashes or underscores'),
}

/** What only code can pass: a function, or an object with the given method. */
export function code<Value>(what: string, method?: keyof Value): Kind<Value, Value> {
  return {
    parse: (given) => (typeof (method === undefined ? given : given[method]) === 'function' ? given : expected(what)),
  }
}
