// A through2 stage that counts each page's links: node examples/through2-stage.js [URL]
import { pipeline } from 'node:stream/promises'
import { extractLinks, fetchPages, openCrawl } from 'crawlpipe'
import { objectTransform } from 'through2'
import { startDemoSite } from './demo-site.js'

const seed = process.argv[2] ?? (await startDemoSite())

const crawl = await openCrawl({ maxPages: 100 })
try {
  await pipeline(
    crawl.source([seed]),
    fetchPages(),
    extractLinks(),
    crawl.dedupe(),
    objectTransform(async (page) => ({ url: page.url, links: page.links.length })),
    crawl.sink(process.stdout),
  )
} finally {
  await crawl.close()
}
