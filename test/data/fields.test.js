import { writeFileSync } from 'node:fs'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import t from 'tap'
import { extractData } from '../../dist/index.js'
import {
  crawlAll,
  interrupt,
  pathOf,
  pathsOf,
  readRecords,
  runCollect,
  scratch,
  sorted,
  startCollect,
} from '../support/run.js'
import { links, serve, tree } from '../support/site.js'

t.jobs = 3

t.test('each gives a record an item, none for a page without, and one for a page that failed', async (t) => {
  const site = await serve(t, { '/': links('/list', '/gone'), '/list': '<li><b>a</b> 1</li><li><b>b</b> 2</li>' })
  const pages = await crawlAll([site.url()], { each: 'li', select: { name: 'b' }, match: { n: / (\d)/ } })
  t.same(sorted(pages.map((page) => `${pathOf(page)} ${page.data.name} ${page.data.n}`)), [
    '/gone null null',
    '/list a 1',
    '/list b 2',
  ])
})

t.test('follow chooses links and leaves the links field whole; grep chooses records', async (t) => {
  const site = await serve(t, {
    '/': `${links('/no')}<nav>${links('/a')}</nav>`,
    '/a': `needle<nav>${links('/b')}</nav>${links('/no')}`,
    '/b': 'hay',
  })
  const pages = await crawlAll([site.url()], { follow: 'nav', grep: /NEEDLE/i, with: 'links' })
  t.same([site.paths(), pathsOf(pages), pages[0].links.length], [['/', '/a', '/b'], ['/a'], 2])
})

t.test('a pattern that backtracks for ever fails its own page only', async (t) => {
  const site = await serve(t, { '/': links('/bad', '/good'), '/bad': `${'a'.repeat(60)}!`, '/good': 'aaab' })
  const pages = await crawlAll([site.url()], { match: { run: /(a+)+\1b/ } })
  t.same(sorted(pages.map((page) => `${pathOf(page)} ${page.error?.code ?? page.data.run}`)), [
    '/ null',
    '/bad EXTRACT',
    '/good a',
  ])
})

t.test('a refresh compares the fields, so a clock in the footer is no change', async (t) => {
  let price = 1
  const site = await serve(t, { '/': () => `<b>${price}</b><footer>${site.requests.length}</footer>` })
  const options = { state: scratch(t)('job'), select: 'price=b', refresh: true }
  await crawlAll([site.url()], options)
  t.same(await crawlAll([], options), [])
  price = 2
  t.match(await crawlAll([], options), [{ change: 'changed', data: { price: '2' } }])
})

t.test("a page's items are written together, once, across kills", async (t) => {
  const site = await serve(t, tree(500, { delay: 8, filler: '<i>1</i><i>2</i><i>3</i>' }))
  const args = ['-o', scratch(t)('out'), '--each', 'i', '--select', 'n=', '--per-host', '4', site.url()]
  for (const count of [200, 400]) await interrupt(startCollect(t, args), () => site.paths().length > count)
  await runCollect(t, args)
  const items = readRecords(args[1]).map(({ url, data }) => `${url} ${data.n}`)
  t.same([items.length, new Set(items).size], [1500, 1500])
})

t.test('extractData works with no crawl', async (t) => {
  const records = [{ url: 'http://a.test/', html: '<p><a href=x>1</a><p><a href=y>2</a>' }]
  const pages = await pipeline(Readable.from(records), extractData({ each: 'p', select: { to: 'a@href' } }), (all) =>
    all.toArray(),
  )
  t.same(
    pages.map(({ data }) => data.to),
    ['http://a.test/x', 'http://a.test/y'],
  )
})

t.test('a config may be YAML, as Windows saves it, and flags win', async (t) => {
  const site = await serve(t, tree(30))
  const file = scratch(t)('job.yaml')
  const save = (text) => writeFileSync(file, Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'))
  save(`seeds:\n  - ${site.url()}\nmaxPages: 9\nquiet: true\nselect:\n  名: title\n`)
  const { records, stderr } = await runCollect(t, ['--config', file, '-n', '1'])
  t.same([records.map(({ data }) => data), stderr], [[{ 名: 'Page 0' }], ''])
  save('max-pages: 3\nsignal: 1\n')
  t.match(await runCollect(t, ['--config', file]), {
    code: 2,
    stderr: /unknown keys: "max-pages" \(write maxPages\), "signal"/,
  })
  save('header: "Key: s3cret\n')
  t.match(await runCollect(t, ['--config', file]), { code: 2, stderr: /^(?!.*s3cret).* at line \d.*\n$/ })
})
