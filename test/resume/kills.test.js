import { writeFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import fc from 'fast-check'
import t from 'tap'
import { audit, crashRepeatedly } from '../support/crashes.js'
import { interrupt, pathOf, ROOT, readRecords, runCollect, scratch, start, startCollect } from '../support/run.js'
import { links, serve, tree } from '../support/site.js'

t.jobs = 2

/** A command line for a program with `stream` after dedupe. */
function program(path, seed, stream) {
  const source = `
    import { Transform } from 'node:stream'
    import { pipeline } from 'node:stream/promises'
    import { extractLinks, fetchPages, ndjsonFile, openCrawl, stage } from '${pathToFileURL(ROOT)}dist/index.js'
    const raw = (step) => new Transform({ objectMode: true, transform(page, _, done) { step.call(this, page).then(() => done()) } })
    const crawl = await openCrawl({ state: ${JSON.stringify(path('job'))}, perHost: 4 })
    await pipeline(crawl.source(['${seed}']), fetchPages(), extractLinks(), crawl.dedupe(), ${stream},
      crawl.sink(ndjsonFile(${JSON.stringify(path('out'))})))
    await crawl.close()`
  writeFileSync(path('program.mjs'), source)
  return [process.execPath, path('program.mjs')]
}

t.test('kills at random moments lose, repeat and tear nothing', async (t) => {
  const site = await serve(t, tree(2000, { delay: 8 }))
  const file = scratch(t)('out.ndjson')
  const delays = fc.sample(fc.integer({ min: 50, max: 1200 }), { seed: 4, numRuns: 10, unbiased: true })
  t.ok((await crashRepeatedly(['--per-host', '4', '-o', file, site.url()], delays)) >= 4)
  t.same(audit(file, 2000), { lost: 0, repeated: 0, torn: 0 })
})

const RAW_STREAMS = {
  'makes two records of each page, slowly': [
    2,
    true,
    'this.push({ ...page, n: 1 }); await new Promise((r) => setTimeout(r, 2)); this.push({ ...page, n: 2 })',
  ],
  'keeps only the url': [1, true, 'this.push({ url: page.url })'],
  'keeps nothing that tells the page': [1, false, 'this.push({ title: page.title })'],
}

for (const [name, [each, keepsProgress, step]] of Object.entries(RAW_STREAMS)) {
  t.test(`nor with a stream that ${name}`, async (t) => {
    const site = await serve(t, tree(600, { delay: 8 }))
    const path = scratch(t)
    const command = program(path, site.url(), `raw(async function (page) { ${step} })`)
    await interrupt(start(t, command), () => site.paths().length > 450)
    t.equal((await start(t, command).done).code, 0)
    const records = readRecords(path('out')).map(({ url, title, n }) => `${url} ${title} ${n}`)
    t.same([records.length, new Set(records).size], [600 * each, 600 * each])
    t.equal(site.paths().filter((page) => page === '/').length, keepsProgress ? 1 : 2)
  })
}

t.test('a page that keeps killing the process is set aside, and no other', async (t) => {
  const site = await serve(t, tree(40, { fanout: 39 }))
  const path = scratch(t)
  const kill = "if (page.title === 'Page 17') process.kill(process.pid, 'SIGKILL')"
  const command = program(
    path,
    site.url(),
    `stage(async (page) => { await new Promise((r) => setTimeout(r, 5)); ${kill}; return page }, { concurrency: 8 })`,
  )
  let runs = 1
  while ((await start(t, command).done).code !== 0 && runs < 10) runs++
  const records = readRecords(path('out'))
  t.same([runs, records.length], [5, 40])
  t.same(
    records.filter(({ error }) => error).map((record) => [pathOf(record), record.error.code]),
    [['/17', 'CRASH']],
  )
})

t.test('a page that is only in flight at every kill is not', async (t) => {
  const site = await serve(t, { '/': links('/slow'), '/slow': { delay: 300, body: 'slow' } })
  const file = scratch(t)('out.ndjson')
  const asked = () => site.paths().filter((path) => path === '/slow').length
  for (let kills = 0; kills < 5; kills++)
    await interrupt(startCollect(t, ['-o', file, site.url()]), () => asked() > kills)
  await runCollect(t, ['-o', file, site.url()])
  t.same(audit(file, 2), { lost: 0, repeated: 0, torn: 0 })
})

t.test('seeds from a pipe outlive a kill, and a limit', async (t) => {
  const site = await serve(t, () => 'ok')
  const path = scratch(t)
  const seeds = Array.from({ length: 6000 }, (_, n) => `${site.url(`/${n}`)}\n`)
  const child = startCollect(t, ['--state', path('job'), '--delay', '1'], { input: null })
  child.stdin.write(seeds.slice(0, 3).join(''))
  await interrupt(child, () => site.paths().length > 0)
  t.equal((await runCollect(t, ['--state', path('job'), '--delay', '0'])).records.length >= 2, true)
  await runCollect(t, ['--state', path('job'), '-n', '4'], { input: seeds.join('') })
  t.match(JSON.parse((await runCollect(t, ['status', '--json', path('job')])).stdout), { fetched: 4, queued: 5996 })
})
