import { availableParallelism } from 'node:os'
import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { urlsOf } from '../../dist/html/link-cache.js'
import { extractLinks } from '../../dist/index.js'
import { LinkReader } from '../../dist/threads/link-reader.js'
import { until } from '../support/run.js'
import { links } from '../support/site.js'

const NEEDS_CORES = { skip: availableParallelism() < 2 && 'needs two cores' }

t.test(
  'a flood of pages, which a second thread takes over, keeps its order, titles and links',
  NEEDS_CORES,
  async (t) => {
    const sizes = [10, 3000, 30_000, 3000, 3000]
    const filler = (n) => ' '.repeat(n === 3150 ? 3e6 : sizes[n % sizes.length])
    const records = Array.from({ length: 3300 }, (_, n) => ({
      url: `http://a.test/${n}/`,
      html: `<title>第${n}页</title>${filler(n)}${links('/', 'x', `/${n % 7}`)}`,
    }))
    // A module loader's thread may come first, and never speaks.
    const threadIsUp = new Promise((resolve) =>
      process.on('worker', (worker) => worker.once('message', resolve).unref()),
    )
    async function* flood() {
      yield* records.slice(0, 3000)
      await threadIsUp.then(() => sleep(100))
      yield* records.slice(3000)
    }
    const pages = await pipeline(flood, extractLinks(), (output) => output.toArray())
    t.equal(
      pages.map(({ title, links }) => [title, ...links].join(' ')).join('\n'),
      records.map(({ url }, n) => `第${n}页 http://a.test/ ${url}x http://a.test/${n % 7}`).join('\n'),
    )
  },
)

t.test("the thread's links stay right when their table starts again", NEEDS_CORES, async (t) => {
  const reader = new LinkReader()
  t.teardown(() => reader.close())
  const task = { url: 'http://a.test/', contentType: 'text/html' }
  const read = async (...hrefs) => (await reader.read(Buffer.from(links(...hrefs).padEnd(200_000)), task, 10_000)).links
  await until(async () => (await Promise.all([read(), read(), read(), read()])) && reader.isThreaded)
  const pages = Array.from({ length: 40 }, (_, page) => [
    'http://a.test/same',
    ...Array.from({ length: 50 }, (_, link) => `http://a.test/${page}/${link}/${'x'.repeat(5000)}`),
  ])
  const found = await Promise.all(pages.map((urls) => read(...urls)))
  t.ok(new Set(found.map(({ table }) => table)).size > 2)
  t.ok(found.every((numbered, page) => urlsOf(numbered).join() === pages[page].join()))
})
