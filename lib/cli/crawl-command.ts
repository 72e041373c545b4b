import { type Crawl, type CrawlOptions, type CrawlStats, openCrawl } from '../index.js'
import { EXIT } from './exit.js'
import { serveMetrics } from './metrics.js'
import { summary } from './progress.js'
import { Reporter } from './reporter.js'
import { isEmpty, seedsFrom } from './seeds.js'
import { stopOnSignals } from './signals.js'
import { plural } from '../display.js'

export interface CrawlFlags extends CrawlOptions {
  seeds?: string
  quiet?: boolean
  failOnBroken?: boolean
  log?: string
  metrics?: string
}

export async function crawlCommand(urls: unknown[], flags: CrawlFlags, showUsage: () => never): Promise<number> {
  const { seeds: seedFile, quiet = false, failOnBroken, log, metrics, ...options } = flags
  const seeds = seedsFrom(urls, seedFile)
  if (!seeds && (options.state ?? options.output ?? options.redis) === undefined) showUsage()
  const reporter = new Reporter(quiet, log)
  let badLines = 0
  const onWarning = (message: string): void => {
    badLines++
    reporter.warn(message)
  }
  // A command that names its seeds is whole. One that names only the stored crawl goes on with its options.
  const inherit = options.fresh ? await isEmpty(seeds) : urls.length === 0 && seedFile === undefined
  const server = metrics === undefined ? undefined : await serveMetrics(metrics)
  const crawl = await openCrawl({ ...options, inherit, onWarning }).catch((error) => reporter.logAndThrow(error))
  server?.show(crawl)
  const signal = stopOnSignals(crawl, (message) => reporter.warn(message), resumeAdvice(crawl))
  try {
    reporter.follow(crawl)
    const { fetched, queued } = crawl.stats()
    if (options.redis && inherit && fetched + queued === 0)
      reporter.note(`The crawl ${options.name} is empty so far. Waiting for seeds.`)
    await crawl.run(seeds)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EPIPE') return EXIT.done
    reporter.logAndThrow(error)
  } finally {
    reporter.close()
    await crawl.close()
  }

  const stats = crawl.stats()
  const stoppedBy = signal()
  if (!stoppedBy && stats.fetched + stats.queued + stats.run.seeds === 0) {
    reporter.warn(
      `${badLines > 0 ? 'No line was a seed' : 'There are no seeds'}. Give URLs as arguments, on stdin or with --seeds.`,
    )
    return badLines > 0 || !seeds ? EXIT.usage : EXIT.done
  }
  for (const line of summary(stats, performance.now())) reporter.note(line)
  if (stoppedBy) {
    reporter.warn(resumeAdvice(crawl))
    return EXIT[stoppedBy]
  }
  const advice = nextStep(crawl, stats)
  if (advice) reporter.note(advice)
  return exitCodeOf(stats, failOnBroken === true, reporter)
}

function nextStep(crawl: Crawl, { end, queued, failed, run }: CrawlStats): string | undefined {
  const { state, redis, retryFailed, refresh, each, grep, minScore } = crawl.settings
  if (end === 'stopped') return `Reached --max-time. ${resumeAdvice(crawl)}`
  const filter = each ? '--each' : grep ? '--grep' : minScore ? '--min-score' : undefined
  if (filter && run.fetched > 0 && run.written === 0 && !refresh) return `No page matched ${filter}. Check it.`
  if (queued > 0) return `Reached --max-pages.${(state ?? redis) ? ' Raise it to go on.' : ''}`
  if (state === undefined || retryFailed || refresh) return undefined
  if (failed > 0) return 'To fetch the failed pages again, add --retry-failed.'
  return run.fetched === 0
    ? 'Nothing was left to fetch. Add --refresh to look for changes, or --fresh to start over.'
    : undefined
}

function exitCodeOf({ run, broken }: CrawlStats, failOnBroken: boolean, reporter: Reporter): number {
  if (run.seedsFetched > 0 && run.answered === 0) {
    reporter.warn('No seed gave an HTTP response. The error in each record says why.')
    return EXIT.failed
  }
  if (!failOnBroken || broken === 0) return EXIT.done
  reporter.warn(
    `The crawl holds ${plural(broken, 'broken link')}. "collect report" lists them, with the pages they are on.`,
  )
  return EXIT.broken
}

function resumeAdvice({ settings }: Crawl): string {
  if (settings.redis) return 'The crawl is kept in Redis. Run the same command again to rejoin it.'
  return settings.state === undefined
    ? 'The crawl was not kept. With -o FILE, the same command would have resumed it.'
    : `The crawl is kept in ${settings.state}. Run the same command again to resume${settings.fresh ? ', without --fresh' : ''}.`
}
