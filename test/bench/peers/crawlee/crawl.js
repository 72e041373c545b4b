import { CheerioCrawler, LogLevel, log } from '@crawlee/cheerio'

log.setLevel(LogLevel.ERROR)

const crawler = new CheerioCrawler({
  minConcurrency: 32,
  maxConcurrency: 32,
  ignoreSslErrors: false,
  async requestHandler({ request, $, enqueueLinks, pushData }) {
    await pushData({ url: request.url, title: $('title').text() })
    await enqueueLinks({ strategy: 'same-origin' })
  },
})
await crawler.run([process.argv[2]])
