import { Writable } from 'node:stream'
import type { Seeds } from '../crawl/intake.js'
import type { CrawlOptions } from '../options/options.js'
import type { Page } from '../page/page.js'
import { openCrawl } from './crawl.js'

/** Crawls as the command does, and yields the pages. A page counts as delivered when the loop comes back for the next. */
export async function* collect(seeds: Seeds, options: CrawlOptions = {}): AsyncGenerator<Page, void, undefined> {
  const crawl = await openCrawl(options)
  try {
    let offered: { page: Page; done: () => void } | undefined
    let wake = (): void => {}
    let isOver = false
    const handOver = new Writable({
      objectMode: true,
      highWaterMark: 1,
      write(page: Page, _encoding, done): void {
        offered = { page, done }
        wake()
      },
    })
    const running = crawl.run(seeds, handOver)
    const end = (): void => {
      isOver = true
      wake()
    }
    running.then(end, end)
    while (!isOver) {
      const taken = offered
      offered = undefined
      if (taken) {
        yield taken.page
        taken.done()
      } else await new Promise<void>((resolve) => (wake = resolve))
    }
    await running
  } finally {
    await crawl.close()
  }
}
