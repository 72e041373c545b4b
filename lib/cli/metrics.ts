import { once } from 'node:events'
import type { Crawl, CrawlStats } from '../index.js'
import { UsageError } from './exit.js'

/** Serves the crawl's counts to Prometheus, on loopback only. */
export async function serveMetrics(port: string): Promise<{ show(crawl: Crawl): void }> {
  if (!/^\d+$/.test(port) || Number(port) > 65_535)
    throw new UsageError(`--metrics must be a port number, not '${port}'.`)
  const { createServer } = await import('node:http')
  let shown: Crawl | undefined
  const server = createServer((_request, response) => {
    const current = shown?.stats()
    response.writeHead(current ? 200 : 503, { 'content-type': 'text/plain; version=0.0.4', connection: 'close' })
    response.end(current && exposition(current))
  })
  try {
    await once(server.listen(Number(port), '127.0.0.1').unref(), 'listening')
  } catch (error) {
    throw new UsageError(`--metrics cannot use port ${port} (${(error as Error).message}). Choose another.`)
  }
  server.on('connection', (socket) => socket.unref())
  return { show: (crawl) => (shown = crawl) }
}

// The crawl's totals are gauges: a refresh or a retry counts pages out again.
function exposition(stats: CrawlStats): string {
  const labelled = (label: string, counts: Record<string, number>): string[] =>
    Object.entries(counts).map(([value, count]) => `{${label}="${value}"} ${count}`)
  const metrics: [name: string, help: string, samples: number | string[]][] = [
    ['pages_total', 'Pages fetched by this process', stats.run.fetched],
    ['fetched', 'Pages fetched in the whole crawl', stats.fetched],
    ['fetched_bytes', 'Their decoded size', stats.bytes],
    ['queued', 'URLs waiting', stats.queued],
    ['in_flight', 'Requests in flight', stats.inFlight],
    ['failed', 'Pages that ended in an error, 429 or 5xx', stats.failed],
    ['errors', 'Failed pages, by code', labelled('code', stats.errors)],
    ['skipped', 'URLs passed over, by reason', labelled('reason', stats.skipped)],
  ]
  const lines = metrics.flatMap(([name, help, samples]) => [
    `# HELP crawlpipe_${name} ${help}`,
    `# TYPE crawlpipe_${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}`,
    ...(typeof samples === 'number' ? [` ${samples}`] : samples).map((sample) => `crawlpipe_${name}${sample}`),
  ])
  return `${lines.join('\n')}\n`
}
