import { availableParallelism } from 'node:os'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import t from 'tap'
import { urlsOf } from '../../dist/html/link-cache.js'
import { extractLinks } from '../../dist/index.js'
import { LinkReader } from '../../dist/threads/link-reader.js'
import { until } from '../support/run.js'
import { links } from '../support/site.js'

t.test('a flood of pages, which a second thread helps with, keeps its order, titles and links', async (t) => {
  const sizes = [10, 30_000, 30_000, 200_000, 30_000]
  const filler = (n) => ' '.repeat(n === 150 ? 3e6 : sizes[n % sizes.length])
  const records = Array.from({ length: 300 }, (_, n) => ({
    url: `http://a.test/${n}/`,
    html: `<title>第${n}页</title>${filler(n)}${links('/', 'x', `/${n % 7}`)}`,
  }))
  const pages = await pipeline(Readable.from(records), extractLinks(), (output) => output.toArray())
  t.same(
    pages.map(({ title, links }) => [title, ...links].join(' ')),
    records.map(({ url }, n) => `第${n}页 http://a.test/ ${url}x http://a.test/${n % 7}`),
  )
})

t.test(
  "the thread's links stay right when their table starts again",
  { skip: availableParallelism() < 2 },
  async (t) => {
    const reader = new LinkReader()
    t.teardown(() => reader.close())
    const task = { url: 'http://a.test/', contentType: 'text/html' }
    const read = async (...hrefs) => (await reader.read(Buffer.from(links(...hrefs).padEnd(50_000)), task)).links
    await until(async () => (await Promise.all([read(), read(), read(), read()])) && reader.isThreaded)
    const pages = Array.from({ length: 40 }, (_, page) => [
      'http://a.test/same',
      ...Array.from({ length: 50 }, (_, link) => `http://a.test/${page}/${link}/${'x'.repeat(5000)}`),
    ])
    const found = await Promise.all(pages.map((urls) => read(...urls)))
    t.ok(new Set(found.map(({ table }) => table)).size > 2)
    t.ok(found.every((numbered, page) => urlsOf(numbered).join() === pages[page].join()))
  },
)
