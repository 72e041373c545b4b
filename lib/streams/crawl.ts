import { createWriteStream } from 'node:fs'
import type { Readable, Stream, Transform, Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { Delivery } from '../crawl/delivery.js'
import type { Seeds } from '../crawl/intake.js'
import { type OpenedCrawl, openStored } from '../crawl/open.js'
import { type CrawlStats, RateMeter, statsOf } from '../crawl/stats.js'
import { publishStatus, STATUS_EVERY_MS } from '../crawl/status.js'
import { SHAPES_TABLE } from '../crawl/tables.js'
import { CrawlError } from '../errors.js'
import { isSpecialFile } from '../files.js'
import type { CrawlOptions, Settings } from '../options/options.js'
import { formatOf } from '../sinks/formats.js'
import { StreamOutput } from '../sinks/stream-output.js'
import { needing } from './body-needs.js'
import { crawlDedupe } from './dedupe.js'
import { extractData, extractPlanOf } from './extract-data.js'
import { extractLinks } from './extract-links.js'
import { fetchPages } from './fetch-pages.js'
import { fileSink } from './files.js'
import { mirrorStream } from './mirror-pages.js'
import { checkRenderer, renderPages } from './render-pages.js'
import { Sink } from './sink.js'
import { sourceStream } from './source.js'

/** How long `stop()` waits for requests in flight. Those that are cut off are made again by the next run. */
const GRACE_MS = 3000
const SHAPES_EVERY_MS = 10_000

export interface Crawl {
  /** The options in force, checked and with their defaults. */
  readonly settings: Readonly<Settings>
  /** Issues jobs for the seeds, for links that `dedupe` has stored, and for whatever an earlier run left. */
  source(seeds?: Seeds): Readable
  /** Stores each page's unseen links, and passes the page on. */
  dedupe(): Transform
  /**
   * Writes records and marks their pages delivered. The destination is one of our files, such as `ndjsonFile(path)`,
   * or any Writable; by default the `output` option, else stdout.
   */
  sink(destination?: Writable): Writable
  /** Runs the pipeline that the options describe, as the command does. */
  run(seeds?: Seeds, destination?: Writable): Promise<void>
  /** Ends the pipeline gently: nothing new is fetched, and what has been is written. */
  stop(): void
  stats(): CrawlStats
  close(): Promise<void>
}

/** Opens a new crawl, or the one that `state` holds. */
export async function openCrawl(options: CrawlOptions = {}): Promise<Crawl> {
  const crawl = new StreamCrawl(await openStored(options))
  try {
    if (crawl.settings.render) await checkRenderer(crawl.settings)
    return crawl
  } catch (error) {
    await crawl.close()
    throw error
  }
}

class StreamCrawl implements Crawl {
  readonly settings: Settings
  readonly #crawl: OpenedCrawl
  readonly #streams: { source?: Readable; dedupe?: Transform; sink?: Sink } = {}
  readonly #timers: NodeJS.Timeout[] = []
  #meter: RateMeter | undefined
  #sinkIsOpen: Promise<void> | undefined
  #closing: Promise<void> | undefined

  constructor(crawl: OpenedCrawl) {
    this.#crawl = crawl
    this.settings = crawl.session.settings
  }

  source(seeds: Seeds = []): Readable {
    this.#refuseSecond('source')
    return (this.#streams.source = sourceStream(this.#crawl.session, seeds, async () => {
      await this.#sinkIsOpen
      await this.#crawl.prepare()
      if (this.#closing) return
      this.#meter = new RateMeter()
      this.#takeStock()
      this.#timers.push(setInterval(() => this.#takeStock(), STATUS_EVERY_MS).unref())
      this.#timers.push(setInterval(() => this.#saveShapes(), SHAPES_EVERY_MS).unref())
      if (this.settings.maxTime !== Infinity) this.#after(this.settings.maxTime, () => this.stop())
    }))
  }

  dedupe(): Transform {
    this.#refuseSecond('dedupe')
    return (this.#streams.dedupe = crawlDedupe(this.#crawl))
  }

  sink(destination: Writable = this.#defaultDestination()): Writable {
    this.#refuseSecond('sink')
    const sink = destination instanceof Sink ? destination : this.#streamSink(destination)
    const delivery = new Delivery(this.#crawl, sink.output)
    delivery.hasSentAll = () => this.#streams.dedupe?.readableEnded === true
    sink.once('pipe', (from: Stream) => {
      sink.takesWholePages = from === this.#streams.dedupe
    })
    this.#sinkIsOpen = sink.serve(delivery)
    // The source reports it, by which time the pipeline is there to hear.
    this.#sinkIsOpen.catch(() => {})
    return (this.#streams.sink = sink)
  }

  run(seeds?: Seeds, destination?: Writable): Promise<void> {
    const { mirror, render } = this.settings
    return pipeline([
      this.source(seeds),
      fetchPages(),
      ...(render ? [renderPages()] : []),
      extractLinks(),
      ...(extractPlanOf(this.settings) ? [extractData()] : []),
      ...(mirror === undefined ? [] : [mirrorStream(mirror, {}, this.#crawl.session)]),
      this.dedupe(),
      this.sink(destination),
    ])
  }

  stop(): void {
    const { scheduler, cutOff, suspects } = this.#crawl.session
    scheduler.stop()
    suspects.dismiss()
    this.#after(GRACE_MS, () => cutOff.abort())
  }

  stats(): CrawlStats {
    const { session } = this.#crawl
    return statsOf(session, this.#meter?.rate(session.run.fetched) ?? 0)
  }

  close(): Promise<void> {
    return (this.#closing ??= Promise.resolve().then(() => this.#close()))
  }

  async #close(): Promise<void> {
    const { scheduler, cutOff, frontier, suspects } = this.#crawl.session
    scheduler.halt()
    cutOff.abort()
    for (const timer of this.#timers) clearTimeout(timer)
    const { source, dedupe, sink } = this.#streams
    for (const stream of [source, dedupe, sink]) stream?.destroy()
    if (sink && !sink.closed) await new Promise((resolve) => sink.once('close', resolve))
    try {
      // While the state is still locked, so that these cannot touch the files of the next run.
      if (this.#meter) {
        this.#saveShapes()
        await frontier.commit().finally(() => this.#takeStock())
      }
      suspects.dismiss()
    } finally {
      await this.#crawl.close()
    }
  }

  #saveShapes(): void {
    const { frontier, shapes } = this.#crawl.session
    frontier.table(SHAPES_TABLE).put('', shapes.toJSON())
  }

  #takeStock(): void {
    const stats = this.stats()
    this.#meter?.sample(stats.run.fetched)
    publishStatus(this.#crawl.session, stats, !this.#closing)
  }

  #defaultDestination(): Writable {
    const { output } = this.settings
    if (output === undefined || output === '-') return process.stdout
    return isSpecialFile(output)
      ? this.#streamSink(createWriteStream(output), output)
      : fileSink(output, formatOf(this.settings))
  }

  #streamSink(stream: Writable, device?: string): Sink {
    const format = formatOf(this.settings)
    const sink = new Sink(new StreamOutput(stream, format, device))
    return format.needsBodies ? needing({ keepAll: true }, sink) : sink
  }

  #after(ms: number, action: () => void): void {
    this.#timers.push(setTimeout(action, ms).unref())
  }

  #refuseSecond(part: 'source' | 'dedupe' | 'sink'): void {
    if (!this.#streams[part] && !this.#closing) return
    throw new CrawlError('BAD_PIPELINE', `A crawl has one ${part}, for one run. Close it and call openCrawl() again.`)
  }
}
