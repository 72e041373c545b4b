// What a fetch came to, and on a refresh what that means beside the last one.
import { crc32 } from 'node:zlib'
import type { Entry, Outcome } from '../frontier/frontier.js'
import type { Content } from '../page/content.js'
import type { PageRecord } from '../page/page.js'

export function outcomeOf(entry: Entry, page: PageRecord, content: Content): Outcome {
  const { status, bytes, error } = page
  const { previous } = entry
  if (status === 304 && previous) return { ...previous, status: 200, error: undefined }
  if (isGone(status)) return { status, bytes }
  // A passing failure says nothing of the page, so what was known of it stands.
  if (error || status === null || status >= 400) return { ...previous, status, bytes, error: error?.code }
  if (!content.isSuccess) return { status, bytes, hash: crc32(`${status} ${page.location}`) }
  const [etag, modified] = [content.header('etag'), content.header('last-modified')]
  const hash = content.digest ?? content.document?.checksum ?? crc32(content.body ?? `${bytes} ${etag} ${modified}`)
  return { status, bytes, etag, modified, hash, at: entry.id && entry.url }
}

/** Undefined when there is nothing to report. */
export function changeOf({ previous }: Entry, outcome: Outcome): PageRecord['change'] {
  if (!previous) return 'added'
  if (previous.hash === outcome.hash) return undefined
  if (previous.hash === undefined) return 'added'
  return isGone(outcome.status) ? 'gone' : 'changed'
}

function isGone(status: number | null): boolean {
  return status === 404 || status === 410
}
