import { PassThrough, Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { objectTransform } from 'through2'
import { extractLinks, fetchPages, openCrawl, stage } from '../../dist/index.js'
import { pathOf, pathsOf, sorted } from '../support/run.js'
import { links, serve } from '../support/site.js'

const ROUTES = { '/': `<title>Home</title>${links('/a', '/b')}`, '/a': links('/c'), '/b': 'b', '/c': 'c' }

async function run(t, streamsOf) {
  const site = await serve(t, ROUTES)
  const crawl = await openCrawl()
  const records = []
  const list = new Writable({ objectMode: true, write: (record, _, done) => done(void records.push(record)) })
  await pipeline(crawl.source([site.url()]), ...streamsOf(crawl), crawl.sink(list)).finally(() => crawl.close())
  return { site, records }
}
const beforeDedupe = (t, stream) => run(t, (crawl) => [fetchPages(), extractLinks(), stream, crawl.dedupe()])

t.jobs = 8

t.test('a page that a stage drops before dedupe has no record, and is not followed', async (t) => {
  const { site, records } = await beforeDedupe(
    t,
    stage((page) => (pathOf(page) === '/a' ? null : page)),
  )
  t.same(
    [pathsOf(records), sorted(site.paths())],
    [
      ['/', '/b'],
      ['/', '/a', '/b'],
    ],
  )
})

t.test('a job that a stage drops is not fetched', async (t) => {
  const skipA = stage((job) => (pathOf(job) === '/a' ? null : job))
  const { site } = await run(t, (crawl) => [skipA, fetchPages(), extractLinks(), crawl.dedupe()])
  t.same(sorted(site.paths()), ['/', '/b'])
})

t.test('a page that a stage replaces before dedupe is still followed', async (t) => {
  const { records } = await beforeDedupe(
    t,
    stage((page) => Object.freeze({ url: page.url })),
  )
  t.same(pathsOf(records), ['/', '/a', '/b', '/c'])
  t.same(Object.keys(records[0]), ['url'])
})

t.test('a stage may choose the links, and write them as a page would', async (t) => {
  const { records } = await beforeDedupe(
    t,
    stage((page) => ({ ...page, links: ['c#top', 'mailto:x'] })),
  )
  t.same(pathsOf(records), ['/', '/c'])
})

t.test('a stage may take links out of the list in place', async (t) => {
  const { records } = await beforeDedupe(
    t,
    stage((page) => (page.links.shift(), page)),
  )
  t.same(pathsOf(records), ['/', '/b'])
})

t.test('a copy keeps the content, and JSON leaves it out', async (t) => {
  const { records } = await beforeDedupe(
    t,
    stage((page) => ({ ...page, size: page.body.length })),
  )
  t.equal(records[0].html, ROUTES['/'])
  t.same(Object.keys(JSON.parse(JSON.stringify(records[0]))), [
    'url',
    'status',
    'depth',
    'seed',
    'contentType',
    'bytes',
    'title',
    'fetchedAt',
    'ms',
    'size',
  ])
})

t.test('links are read from html that a stage has rewritten', async (t) => {
  const rewrite = stage((page) => ({ ...page, html: page.html.replace('/a', '/c') }))
  const { records } = await run(t, (crawl) => [fetchPages(), rewrite, extractLinks(), crawl.dedupe()])
  t.same(pathsOf(records), ['/', '/b', '/c'])
})

t.test('a raw stream that replaces a page before dedupe is named', async (t) => {
  await t.rejects(
    beforeDedupe(
      t,
      objectTransform(async ({ url }) => ({ url })),
    ),
    { code: 'TICKET_LOST', message: /stage\(\)/ },
  )
})

t.test('so is one that drops a page, rather than hanging', async (t) => {
  const dropA = objectTransform(async (page) => (pathOf(page) === '/a' ? undefined : page))
  await t.rejects(beforeDedupe(t, dropA), { code: 'TICKET_LOST', message: /stage\(\)/ })
})

t.test('but one that is only slow is waited for', async (t) => {
  const slow = objectTransform(
    (page, _, done) => void sleep(pathOf(page) === '/' ? 6500 : 0).then(() => done(null, page)),
  )
  const { records } = await run(t, (crawl) => [
    fetchPages(),
    new PassThrough({ objectMode: true }),
    slow,
    extractLinks(),
    crawl.dedupe(),
  ])
  t.equal(records.length, 4)
})

t.test('a pipeline with no dedupe is refused', async (t) => {
  await t.rejects(
    run(t, () => [fetchPages(), extractLinks()]),
    { code: 'BAD_PIPELINE', message: /dedupe/ },
  )
})

t.test("a stage's error ends the pipeline", async (t) => {
  await t.rejects(
    beforeDedupe(
      t,
      stage(() => Promise.reject(new Error('mine'))),
    ),
    { message: 'mine' },
  )
})
