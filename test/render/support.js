import { Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { extractLinks, fetchPages, openCrawl } from '../../dist/index.js'
import { checkRenderer, renderPages } from '../../dist/streams/render-pages.js'
import { parseLines, pathOf } from '../support/run.js'

/** Options for a test that needs the browser. */
export const needsBrowser = await checkRenderer({}).then(
  () => ({}),
  (error) => ({ skip: error.message }),
)

export const script = (body) => ({ headers: { 'content-type': 'text/javascript' }, body })
export const json = (value) => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) })
export const running = (code) => `<!doctype html><body><script type="module">${code}</script>`

/** Crawls through a pipeline put together by hand. */
export async function renderAll(seeds, options, renderOptions) {
  const crawl = await openCrawl(options)
  const records = []
  const destination = new Writable({
    write(lines, _, done) {
      records.push(...parseLines(String(lines)))
      done()
    },
  })
  const streams = [fetchPages(), renderPages(renderOptions), extractLinks()]
  await pipeline(crawl.source(seeds), ...streams, crawl.dedupe(), crawl.sink(destination)).finally(() => crawl.close())
  return Object.fromEntries(records.map((record) => [pathOf(record), record]))
}
