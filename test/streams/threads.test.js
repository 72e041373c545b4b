import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import t from 'tap'
import { extractLinks } from '../../dist/index.js'
import { applyUpdate, UrlWriter } from '../../dist/threads/url-code.js'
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

t.test('URL numbers stay right when their table starts again', async (t) => {
  const [writer, table] = [new UrlWriter(), []]
  let wrong = 0
  for (let batch = 0; batch < 20; batch++) {
    const urls = ['same', String(batch).repeat(500_000), 'same']
    const numbers = urls.map((url) => writer.numberOf(url))
    applyUpdate(table, writer.update())
    if (numbers.some((number, at) => table[number] !== urls[at])) wrong++
  }
  t.equal(wrong, 0)
  t.ok(table.length < 12)
})
