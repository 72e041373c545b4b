import { Readable, Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { collect, openCrawl, stage } from '../../dist/index.js'
import { pathOf, scratch, until } from '../support/run.js'
import { serve, tree } from '../support/site.js'

async function fetchedWhileStalled(t, routes) {
  const site = await serve(t, routes)
  const crawl = await openCrawl({ concurrency: 4, perHost: 4 })
  const running = crawl.run([site.url()], new Writable({ objectMode: true, highWaterMark: 1, write() {} }))
  await until(() => site.paths().length > 4)
  await sleep(700)
  await Promise.all([crawl.close(), t.rejects(running)])
  return site.paths().length
}

t.test('a stalled sink stops the fetching', async (t) => {
  t.ok((await fetchedWhileStalled(t, tree(1000))) < 50)
})

t.test('a stage works on as many records as it may, and keeps their order', async (t) => {
  let [active, peak] = [0, 0]
  const double = async ({ n }) => {
    peak = Math.max(peak, ++active)
    await sleep(n % 3)
    active--
    return n % 10 === 9 ? null : [{ n }, { n }]
  }
  const input = Array.from({ length: 100 }, (_, n) => ({ n }))
  const output = await pipeline(Readable.from(input), stage(double, { concurrency: 5 }), (records) => records.toArray())
  t.same(
    output,
    input.flatMap((record) => (record.n % 10 === 9 ? [] : [record, record])),
  )
  t.equal(peak, 5)
})

t.test('leaving a collect() loop ends the crawl, and the next goes on from there', async (t) => {
  const site = await serve(t, tree(400))
  const state = scratch(t)('job')
  const seen = []
  for await (const page of collect([site.url()], { state })) {
    if (seen.push(pathOf(page)) === 30) break
    await sleep(10)
  }
  t.ok(site.paths().length < 200)
  for await (const page of collect([], { state })) seen.push(pathOf(page))
  t.equal(new Set(seen).size, 400)
  t.ok(seen.length < 430, 'most of what the first loop finished is not given again')
})

t.test('stop() ends the pipeline in good order', async (t) => {
  const site = await serve(t, tree(5000, { delay: 2 }))
  const crawl = await openCrawl()
  t.teardown(() => crawl.close())
  let written = 0
  await crawl.run(
    [site.url()],
    new Writable({ objectMode: true, write: (_, __, done) => done(++written === 20 ? crawl.stop() : null) }),
  )
  t.match(crawl.stats(), { end: 'stopped', fetched: written, inFlight: 0 })
  t.equal(site.paths().length, written)
})

t.test('an AbortSignal fails it, even while a request hangs', async (t) => {
  const abort = new AbortController()
  const site = await serve(t, { '/': () => ({ handle: () => abort.abort() }) })
  await t.rejects(collect([site.url()], { signal: abort.signal }).next(), { name: 'AbortError' })
})

t.test('an error in the seeds fails it', async (t) => {
  const seeds = new Readable({
    read() {
      this.destroy(new Error('unreadable'))
    },
  })
  await t.rejects(collect(seeds).next(), { message: 'unreadable' })
})
