// Fetch a list of URLs, with no crawl: node examples/fetch-only.js [URL...]
import { pipeline } from 'node:stream/promises'
import { dedupe, fetchPages } from 'crawlpipe'
import { startDemoSite } from './demo-site.js'

let urls = process.argv.slice(2)
if (urls.length === 0) {
  const site = await startDemoSite()
  urls = [site, `${site}#again`, `${site}missing`]
}

await pipeline(urls, dedupe(), fetchPages({ concurrency: 8 }), async (pages) => {
  for await (const page of pages) console.log(page.status ?? page.error.code, page.url)
})
