import { targetOf, withoutQuery } from './parts.js'

export const MAX_URL_LENGTH = 8192
const MAX_SEGMENT_REPEATS = 5

/** The limit that a URL breaks, as those of an endless site soon do. */
export function brokenLimit(url: string): 'url-length' | 'repeated-segment' | undefined {
  if (url.length > MAX_URL_LENGTH) return 'url-length'
  const segments = targetOf(withoutQuery(url)).split('/').slice(1)
  if (segments.length <= MAX_SEGMENT_REPEATS) return undefined
  segments.sort()
  const repeats = segments.some((segment, at) => segment === segments[at + MAX_SEGMENT_REPEATS])
  return repeats ? 'repeated-segment' : undefined
}
