import assert from 'node:assert/strict'
import { pipeline } from 'node:stream/promises'
import fc from 'fast-check'
import t from 'tap'
import { objectTransform } from 'through2'
import { extractLinks, fetchPages, ndjsonFile, openCrawl, stage } from '../../dist/index.js'
import { crawlAll, pathOf, readRecords, scratch, sorted } from '../support/run.js'
import { links, redirect, serve } from '../support/site.js'

const SIZE = 25
const node = fc.record({
  to: fc.array(fc.nat(SIZE - 1), { minLength: 1, maxLength: 5 }),
  redirects: fc.nat(5).map((n) => n === 0),
  delay: fc.constantFrom(0, 0, 0, 1, 6),
})
const graphs = fc.array(node, { minLength: SIZE, maxLength: SIZE })

const routesOf =
  (graph) =>
  ({ path }) => {
    const page = graph[Number(path.slice(1))]
    const hrefs = page?.to.map((to) => `/${to}`)
    return page && { delay: page.delay, ...(page.redirects ? redirect(hrefs[0]) : { body: links(...hrefs) }) }
  }

/** The shortest path to each page, where a redirect is no step. */
function depthsOf(graph) {
  const depths = new Map()
  const reach = (page, depth) => {
    if (depths.get(`/${page}`) <= depth) return
    depths.set(`/${page}`, depth)
    if (graph[page].redirects) reach(graph[page].to[0], depth)
    else for (const next of graph[page].to) reach(next, depth + 1)
  }
  reach(0, 0)
  return depths
}

const isEven = (record) => pathOf(record).slice(1) % 2 === 0
const isKept = (record) => Array.isArray(record) || isEven(record)
const plain = (record) => JSON.parse(JSON.stringify(record))

function batches(size) {
  const held = []
  return objectTransform(
    async (record) => (held.push(record) === size ? held.splice(0).flat() : undefined),
    async () => (held.length > 0 ? held.flat() : undefined),
  )
}

const STREAMS = {
  'drop by stage': () => stage((record) => (isKept(record) ? record : null), { concurrency: 3 }),
  'drop by through2': () => objectTransform(async (record) => (isKept(record) ? record : undefined)),
  'replace by stage': () => stage(plain),
  'replace by through2': () => objectTransform(async (record) => plain(record)),
  'copy by generator': () =>
    async function* (records) {
      for await (const record of records) yield Array.isArray(record) ? record : { ...record }
    },
}

t.test('any link graph ends with each page once, whatever streams follow dedupe', async (t) => {
  const site = await serve(t, {})
  const path = scratch(t)
  const chains = fc.array(fc.constantFrom(...Object.keys(STREAMS)), { maxLength: 3 })
  let runs = 0
  const property = fc.asyncProperty(
    graphs,
    chains,
    fc.nat(4),
    fc.integer({ min: 1, max: 8 }),
    async (graph, chain, batch, concurrency) => {
      Object.assign(site, { routes: routesOf(graph), requests: [] })
      const file = path(`${runs++}.ndjson`)
      // The second run finds everything delivered, and must add nothing.
      for (let run = 0; run < 2; run++) {
        const crawl = await openCrawl({ state: `${file}.state`, concurrency, perHost: 4 })
        const streams = [...chain.map((name) => STREAMS[name]()), ...(batch ? [batches(batch)] : [])]
        await pipeline(
          crawl.source([site.url('/0')]),
          fetchPages(),
          extractLinks(),
          crawl.dedupe(),
          ...streams,
          crawl.sink(ndjsonFile(file)),
        ).finally(() => crawl.close())
      }
      const reachable = sorted(depthsOf(graph).keys())
      const drops = chain.some((name) => name.startsWith('drop'))
      assert.deepEqual(sorted(site.paths()), reachable)
      assert.deepEqual(
        sorted(readRecords(file).flat().map(pathOf)),
        reachable.filter((page) => !drops || page.slice(1) % 2 === 0),
      )
    },
  )
  await t.resolves(fc.assert(property, { seed: 2, numRuns: 60 }))
})

t.test('under a depth limit, depth is the shortest path, in whatever order the answers come', async (t) => {
  const site = await serve(t, {})
  const property = fc.asyncProperty(graphs, fc.nat(4), async (graph, depth) => {
    site.routes = routesOf(graph)
    const pages = await crawlAll([site.url('/0')], { depth, perHost: 8 })
    const expected = [...depthsOf(graph)].filter(([, steps]) => steps <= depth)
    assert.deepEqual(sorted(pages.map((page) => `${pathOf(page)},${page.depth}`)), sorted(expected.map(String)))
  })
  await t.resolves(fc.assert(property, { seed: 3, numRuns: 60 }))
})
