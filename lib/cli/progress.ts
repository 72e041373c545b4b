// What the command says of a crawl, while it runs and when it has ended.
import type { CrawlStats } from '../index.js'
import { breakdown, bytes, duration, number, plural } from '../display.js'

export function progressLine({ fetched, queued, failed, sleeping, rate }: CrawlStats): string {
  const counts = `${number(fetched)} fetched, ${number(queued)} queued, ${number(failed)} failed`
  const [longest] = sleeping
  const wait = longest ? `, waiting ${duration(Date.parse(longest.until) - Date.now())} for ${longest.host}` : ''
  return `${counts}, ${rate < 10 ? rate.toFixed(1) : number(rate)}/s${wait}`
}

export function summary(stats: CrawlStats, elapsedMs: number): string[] {
  const { fetched, queued, failed, errors, skipped, run } = stats
  const earlier = fetched > run.fetched ? `, ${number(run.fetched)} of them in this run,` : ''
  const lines = [`Fetched ${plural(fetched, 'page')} (${bytes(stats.bytes)})${earlier} in ${duration(elapsedMs)}.`]
  if (run.written !== run.fetched) lines.push(`Wrote ${plural(run.written, 'record')}.`)
  if (stats.broken > 0) lines.push(`Broken links: ${number(stats.broken)}.`)
  if (failed > 0) lines.push(`Failed: ${breakdown(errors)}.`)
  if (Object.keys(skipped).length > 0) lines.push(`Skipped: ${breakdown(skipped)}.`)
  if (queued > 0) lines.push(`Still queued: ${number(queued)}.`)
  return [...lines, ...shapeLines(stats)]
}

export function shapeLines({ shapes }: Pick<CrawlStats, 'shapes'>): string[] {
  return shapes.map(
    ({ shape, share, exclude }) =>
      `About ${Math.round(100 * share)}% of the URLs are like ${shape}. If they are not wanted: --exclude '${exclude}'`,
  )
}
