import type { Entry } from '../frontier/frontier.js'
import type { ResponseHead } from '../http/types.js'
import type { Content } from '../page/content.js'
import type { PageError } from '../page/page.js'
import { MAX_REDIRECTS } from '../url/limits.js'
import { routeOf } from '../url/parts.js'
import { resolvePage, resolveUrl } from '../url/resolve.js'

const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308])

export function isRedirect(head: ResponseHead | undefined): head is ResponseHead & { location: string } {
  return head?.location !== undefined && REDIRECT_STATUSES.has(head.status)
}

export interface Redirection {
  location?: string
  next?: Content['redirect']
  error?: PageError
}

/** Decides whether the chain that `entry` is part of may go on to `written`. */
export function redirection(entry: Entry, written: string, setNewCookie: boolean, keepsRoutes = false): Redirection {
  // A browser carries its fragment over to a location that has none.
  const location = keepsRoutes
    ? resolvePage(written.includes('#') ? written : written + routeOf(entry.url), entry.url)
    : resolveUrl(written, entry.url)
  if (!location) return { error: { code: 'BAD_REDIRECT', message: 'The redirect does not lead to an http(s) URL' } }
  const chain = [...(entry.via ?? []), entry.url]
  if (chain.length > MAX_REDIRECTS) {
    return { location, error: { code: 'REDIRECT_LOOP', message: `More than ${MAX_REDIRECTS} redirects in a row` } }
  }
  const cookieAt = setNewCookie ? chain.length : entry.cookieAt
  const askedAt = chain.lastIndexOf(location)
  // Coming back makes sense only with a cookie that the earlier request did not have.
  if (askedAt >= (cookieAt ?? 0)) {
    return { location, error: { code: 'REDIRECT_LOOP', message: 'The redirects lead round in a circle' } }
  }
  return { location, next: { url: location, cookieAt, again: askedAt >= 0 } }
}
