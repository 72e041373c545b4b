import { targetOf, withoutQuery } from './parts.js'

export const MAX_URL_LENGTH = 8192
export const MAX_REDIRECTS = 20
/** Resolving a short href costs as much as its base is long. This much work, in characters, bounds one page's. */
export const MAX_RESOLVED_CHARACTERS = 2 ** 27
/** V8 hashes a longer string by its length alone, so a set of many would take quadratic time. */
export const MAX_HASHED_LENGTH = 16_383
const MAX_SEGMENT_REPEATS = 5

/** The limit that a URL breaks, as those of an endless site soon do. */
export function brokenLimit(url: string): 'url-length' | 'repeated-segment' | undefined {
  if (url.length > MAX_URL_LENGTH) return 'url-length'
  let slashes = -2
  for (let at = url.indexOf('/'); at >= 0; at = url.indexOf('/', at + 1)) slashes++
  if (slashes <= MAX_SEGMENT_REPEATS) return undefined
  const counts = new Map<string, number>()
  const segments = targetOf(withoutQuery(url)).slice(1).split('/')
  for (const segment of segments) counts.set(segment, (counts.get(segment) ?? 0) + 1)
  return Math.max(...counts.values()) > MAX_SEGMENT_REPEATS ? 'repeated-segment' : undefined
}
