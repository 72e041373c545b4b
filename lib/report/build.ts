import type { Readable } from 'node:stream'
import { isBroken } from '../frontier/rules.js'
import { BrokenLinks } from './broken-links.js'
import { renderPage } from './page.js'
import type { Row } from './records.js'
import { Redirects } from './redirects.js'
import { Totals } from './totals.js'
import { UrlIndex } from './url-index.js'

export interface Report {
  html: string
  pages: number
  broken: number
  /** Lines that were not records. They are passed over, and the page says so. */
  badLines: number
}

/**
 * Makes one self-contained HTML page of a crawl's records.
 * `open` gives the NDJSON bytes from their start, and may be called more than once.
 */
export async function buildReport(open: () => Readable): Promise<Report> {
  const index = await UrlIndex.of(open)
  const totals = new Totals()
  const redirects = new Redirects(index)
  const broken = new BrokenLinks(index, redirects)
  await index.eachPage((row, slot) => {
    totals.add(row)
    redirects.add(row, slot, isBroken(row))
    broken.add(row, slot, isBroken(row))
  })

  // Only now is it known which URLs the page will show, and so whose details are worth keeping.
  const chains = redirects.chains()
  const inChains = new Set(chains.items.flatMap(({ slots }) => slots))
  const hops = new Map<number, Row>()
  if (broken.count > 0 || chains.count > 0) {
    await index.eachPage((row, slot) => {
      broken.findReferrers(row, slot)
      if (inChains.has(slot)) hops.set(slot, row)
    })
  }

  const { badLines } = index
  const html = renderPage({ totals, broken, redirects: redirects.count, chains, hops, badLines })
  return { html, pages: totals.pages, broken: broken.count, badLines }
}
