import type { Readable } from 'node:stream'
import type { Report } from './build.js'

export type { Report }

/** Makes an HTML report of a crawl's records. `open` gives their NDJSON from its start, and is called more than once. */
export async function crawlReport(open: () => Readable): Promise<Report> {
  // Loaded here, so that a crawl does not wait for it.
  const { buildReport } = await import('./build.js')
  return buildReport(open)
}
