// The pipeline that the command runs, composed by hand: node composed.js URL OPTIONS-AS-JSON
import { pipeline } from 'node:stream/promises'
import { extractData, extractLinks, fetchPages, mirrorPages, openCrawl, renderPages } from 'crawlpipe'

const [url, json] = process.argv.slice(2)
const options = JSON.parse(json)
const crawl = await openCrawl(options)
const extras = [(options.select || options.with) && extractData(), options.mirror && mirrorPages(options.mirror)]
await pipeline(
  crawl.source([url]),
  fetchPages(),
  ...(options.render ? [renderPages()] : []),
  extractLinks(),
  ...extras.filter(Boolean),
  crawl.dedupe(),
  crawl.sink(),
)
await crawl.close()
