// Any Writable is a sink. This one counts statuses: node examples/custom-sink.js [URL]
import { Writable } from 'node:stream'
import { openCrawl } from 'crawlpipe'
import { startDemoSite } from './demo-site.js'

const seed = process.argv[2] ?? (await startDemoSite())

const statuses = {}
const counter = new Writable({
  objectMode: true,
  // The crawl waits for `done`, and only then counts the page as delivered.
  write(page, _encoding, done) {
    statuses[page.status] = (statuses[page.status] ?? 0) + 1
    done()
  },
})

const crawl = await openCrawl({ maxPages: 100 })
try {
  await crawl.run([seed], counter)
} finally {
  await crawl.close()
}
console.log(statuses)
