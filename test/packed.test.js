// The package as a user gets it: only the files that are packed, and only its declared dependencies.
import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import t from 'tap'
import { ROOT, scratch, start } from './support/run.js'
import { serve, tree } from './support/site.js'

const path = scratch(t)
const installed = path('node_modules/crawlpipe')
// From a copy with no scripts: npm 10 runs `prepare` whatever it is told, which would rebuild under the other tests.
const source = path('source')
cpSync(ROOT, source, {
  recursive: true,
  filter: (file) => !/^(node_modules|test|\.git|\.tap)$/.test(relative(ROOT, file)),
})
const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
writeFileSync(join(source, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }))
const listing = execFileSync('npm', ['pack', '--dry-run', '--json'], {
  cwd: source,
  encoding: 'utf8',
  env: { ...process.env, NODE_OPTIONS: '' },
})
for (const file of JSON.parse(listing.slice(listing.indexOf('[')))[0].files)
  cpSync(join(source, file.path), join(installed, file.path))
const { dependencies, bin } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'))
for (const name of Object.keys(dependencies)) {
  mkdirSync(dirname(path(`node_modules/${name}`)), { recursive: true })
  symlinkSync(join(ROOT, 'node_modules', name), path(`node_modules/${name}`))
}
const node = (t, ...args) => start(t, [process.execPath, ...args], { cwd: path() }).done

t.test('the command crawls, on its threads too', async (t) => {
  const site = await serve(t, tree(3))
  const { records } = await node(
    t,
    join(installed, bin.collect),
    '--select',
    'name=title',
    '--topic',
    'page',
    site.url(),
  )
  t.same(
    records.map(({ data }) => data.name).toSorted((a, b) => a.localeCompare(b)),
    ['Page 0', 'Page 1', 'Page 2'],
  )
})

t.test('an optional feature says what to install', async (t) => {
  const collect = (...args) => node(t, join(installed, bin.collect), ...args, 'localhost:1')
  t.match(await collect('--redis', 'redis://127.0.0.1:1', '--name', 'x'), {
    code: 1,
    stderr: /npm install bullmq ioredis/,
  })
  t.match(await collect('--render'), { code: 1, stderr: /npm install playwright-core/ })
})

t.test('a strict TypeScript project compiles, and runs', async (t) => {
  const site = await serve(t, tree(3))
  const program = `
    import { pipeline } from 'node:stream/promises'
    import { collect, extractLinks, fetchPages, ndjsonFile, openCrawl, stage } from 'crawlpipe'
    const crawl = await openCrawl({ depth: 1, delay: '1ms', with: ['links'], follow: (link, page) => link.url !== page.url })
    const count = stage((page) => ({ url: page.url, links: page.links.length }), { concurrency: 2 })
    await pipeline(crawl.source(['${site.url()}']), fetchPages(), extractLinks(), crawl.dedupe(), count, crawl.sink(ndjsonFile('out')))
    await crawl.close()
    for await (const page of collect(['${site.url()}'], { depth: 0 })) console.log(page.title?.toUpperCase(), crawl.stats().fetched)
    // @ts-expect-error
    export const wrong = () => openCrawl({ scope: 'everything' })`
  writeFileSync(path('main.mts'), program)
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc')
  t.match(await node(t, tsc, '--strict', '--module', 'nodenext', '--target', 'es2023', '--types', 'node', 'main.mts'), {
    code: 0,
    stdout: /^$/,
  })
  t.match(await node(t, 'main.mjs'), { stdout: 'PAGE 0 3\n', stderr: /^$/ })
})
