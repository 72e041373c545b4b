import { type CrawlStatus, crawlStatus } from '../index.js'
import { UsageError } from './exit.js'
import { shapeLines } from './progress.js'
import { breakdown, bytes, duration, number, plural, printable } from '../display.js'

const ENDS = { finished: 'finished', limit: 'stopped at its page limit', stopped: 'stopped' }

export async function statusCommand(
  path: string | undefined,
  { json, ...shared }: { json?: boolean; redis?: string },
): Promise<void> {
  if (path === undefined && shared.redis === undefined)
    throw new UsageError('status needs a crawl. Give its output file or its state folder, or --redis and --name.')
  const status = await crawlStatus(path ?? shared)
  process.stdout.write(json ? `${JSON.stringify(status)}\n` : describe(status))
}

function stateOf({ running, end, pid, workers, rate }: CrawlStatus): string {
  if (!running) return end ? ENDS[end] : 'interrupted'
  return `running (${workers === undefined ? `process ${pid}` : plural(workers, 'worker')}), ${rate.toFixed(1)} pages/s`
}

function describe(status: CrawlStatus): string {
  const { failed, errors, skipped, largestHosts, sleeping } = status
  const rows: [string, string[]][] = [
    ['State', [stateOf(status)]],
    ['As of', status.updatedAt ? [status.updatedAt] : []],
    ['Fetched', [`${number(status.fetched)} (${bytes(status.bytes)})`]],
    ['Queued', [number(status.queued)]],
    ['Failed', [failed > 0 ? `${number(failed)} (${breakdown(errors)})` : '0']],
    ['Skipped', [breakdown(skipped)].filter(Boolean)],
    [
      'Largest',
      largestHosts.map(({ host, pages, queued }) => `${host}: ${number(pages)} fetched, ${number(queued)} queued`),
    ],
    ['Shapes', shapeLines(status)],
    ['Sleeping', sleeping.map(({ host, until }) => `${host}: ${duration(Date.parse(until) - Date.now())} more`)],
  ]
  return rows
    .flatMap(([label, lines]) => lines.map((line, at) => `${(at ? '' : label).padEnd(10)}${printable(line)}\n`))
    .join('')
}
