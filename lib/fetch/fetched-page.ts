import type { Entry } from '../frontier/frontier.js'
import type { HttpResponse } from '../http/types.js'
import type { Settings } from '../options/options.js'
import { Content } from '../page/content.js'
import { emptyPage, type Page, type PageError, reveal } from '../page/page.js'
import type { Redirection } from './redirects.js'

export const NO_RESPONSE: HttpResponse = {
  head: undefined,
  body: undefined,
  bytes: 0,
  wireBytes: 0,
  ms: 0,
  error: undefined,
}

let stampedAt = 0
let stamp = ''

/** Formatting a date costs as much as all the rest of a record, and pages arrive many to a millisecond. */
function timestamp(): string {
  const now = Date.now()
  if (now !== stampedAt) stamp = new Date((stampedAt = now)).toISOString()
  return stamp
}

export function fetchedPage(
  entry: Entry,
  response: HttpResponse,
  redirect: Redirection,
  settings: Settings,
  requestHeaders: Record<string, string>,
): Page {
  const { head } = response
  const content = new Content(entry.url, head, response.body)
  content.redirect = redirect.next
  content.publicRequestHeaders = requestHeaders
  // Field by field, which is several times quicker than copying an object's.
  const page = emptyPage(content)
  page.url = entry.url
  page.status = head?.status ?? null
  page.depth = entry.depth
  if (entry.parent) page.parent = entry.parent
  page.seed = entry.seed
  page.contentType = head?.contentType
  page.bytes = response.bytes
  page.title = undefined
  page.fetchedAt = timestamp()
  page.ms = response.ms
  if (redirect.location) page.location = redirect.location
  // A browser does not read a redirect's body either.
  const failure = redirect.error ?? (redirect.next ? undefined : response.error)
  if (failure) page.error = { code: failure.code as PageError['code'], message: failure.message }
  if (entry.input || settings.seedsOnly) page.input = entry.input
  if (settings.skipped) page.skipped = undefined
  for (const name of settings.with) if (name === 'html' || name === 'headers') reveal(page, name)
  return page
}
