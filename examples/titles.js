// The titles of a site: node examples/titles.js [URL]
import { collect } from 'crawlpipe'
import { startDemoSite } from './demo-site.js'

const seed = process.argv[2] ?? (await startDemoSite())

for await (const page of collect([seed], { depth: 2 })) {
  if (page.title) console.log({ url: page.url, title: page.title })
}
