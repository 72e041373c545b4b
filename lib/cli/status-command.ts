import { type CrawlStatus, crawlStatus } from '../index.js'
import { breakdown, bytes, duration, number, printable } from './text.js'

const ENDS = { finished: 'finished', limit: 'stopped at its page limit', stopped: 'stopped' }

export function statusCommand(path: string, { json }: { json?: boolean }): void {
  const status = crawlStatus(path)
  process.stdout.write(json ? `${JSON.stringify(status)}\n` : describe(status))
}

function describe(status: CrawlStatus): string {
  const { running, end, pid, rate, failed, errors, skipped, largestHosts, sleeping } = status
  const rows: [string, string[]][] = [
    ['State', [running ? `running (process ${pid}), ${rate.toFixed(1)} pages/s` : end ? ENDS[end] : 'interrupted']],
    ['As of', status.updatedAt ? [status.updatedAt] : []],
    ['Fetched', [`${number(status.fetched)} (${bytes(status.bytes)})`]],
    ['Queued', [number(status.queued)]],
    ['Failed', [failed > 0 ? `${number(failed)} (${breakdown(errors)})` : '0']],
    ['Skipped', [breakdown(skipped)].filter(Boolean)],
    [
      'Largest',
      largestHosts.map(({ host, pages, queued }) => `${host}: ${number(pages)} fetched, ${number(queued)} queued`),
    ],
    ['Sleeping', sleeping.map(({ host, until }) => `${host}: ${duration(Date.parse(until) - Date.now())} more`)],
  ]
  return rows
    .flatMap(([label, lines]) => lines.map((line, at) => `${(at ? '' : label).padEnd(10)}${printable(line)}\n`))
    .join('')
}
