// Times each feature on a real manual, and each awkward kind of site at two sizes, by the command and by the library.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { BIN } from '../support/run.js'
import { links, serve as serveRoutes, tree } from '../support/site.js'
import { measure, median } from './measure.js'
import { serve } from './nginx.js'
import { siteRoot } from './sites.js'
import { workFolder } from './targets.js'

const COMPOSED = fileURLToPath(new URL('composed.js', import.meta.url))
const RUNS = Number(process.argv[2] ?? 3)
const work = workFolder()

const FEATURES = {
  plain: {},
  'one page': { depth: 0 },
  sax: { parser: 'sax' },
  assets: { assets: true },
  select: { select: 'heading=h1' },
  markdown: { with: 'markdown' },
  csv: { output: 'out.csv' },
  warc: { output: 'out.warc.gz' },
  mirror: { mirror: 'copy' },
  'convert links': { mirror: 'copy', convertLinks: true },
  'depth first': { order: 'depth' },
  'skip similar': { skipSimilar: true },
  'link pattern': { linkPattern: 'href="([^"]+)"' },
  'render, 20 pages': { render: true, maxPages: 20 },
}

const numbers = (count) => Array.from({ length: count }, (_, n) => n)
const gbk = (text) =>
  Buffer.from(`<meta charset=gbk><title>\xb2\xe8</title>${text}${'<p>\xb2\xe8\xb5\xea'.repeat(2000)}`, 'latin1')
const children = (page, count) =>
  links(
    ...numbers(10)
      .map((n) => page * 10 + n + 1)
      .filter((child) => child < count)
      .map((child) => `${child}.html`),
  )

/** For each kind: its usual size, and the pages of a site of a given size. */
const KINDS = {
  'tiny pages': [5000, (count) => numbers(count).map((page) => children(page, count))],
  '20 MB pages': [
    2,
    (count) => numbers(count).map((page) => children(page, count) + '<p>Some <b>words</b>.'.repeat(1e6)),
  ],
  'links on one page': [
    10_000,
    (count) => [
      numbers(count)
        .map((n) => links(`http://elsewhere.test/${n}`))
        .join(''),
    ],
  ],
  'GBK pages': [
    1000,
    (count) => numbers(count).map((page) => gbk(children(page, count) + links(`//elsewhere.test/?q=\xb2\xe8${page}`))),
  ],
}

async function time(url, given) {
  const options = { perHost: 32, output: 'out.ndjson', ...given }
  const flags = Object.entries(options).flatMap(([name, value]) => [
    `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`,
    ...(value === true ? [] : [String(value)]),
  ])
  const ways = [
    [BIN, ...flags, url],
    [COMPOSED, url, JSON.stringify(options)],
  ]
  const runs = ways.map(() => [])
  for (let round = 0; round < RUNS; round++) {
    for (const [way, args] of ways.entries()) {
      const cwd = mkdtempSync(join(work, 'run-'))
      const run = await measure([process.execPath, ...args], { cwd, signal: AbortSignal.timeout(600_000) })
      if (run.code !== 0) throw new Error(run.stderr)
      runs[way].push(run)
      rmSync(cwd, { recursive: true })
    }
  }
  const [command, library] = runs.map((each) => median(each.map(({ wall }) => wall)))
  return { command, library, peak: Math.round(median(runs[0].map(({ peak }) => peak))) }
}

function print(name, { command, library, peak }, base) {
  const cells = [name, command.toFixed(2), (command / base).toFixed(2), (library / command).toFixed(2), peak]
  console.log(`| ${cells.join(' | ')} |`)
}

console.log('| Python manual | Seconds | To plain | Library to command | Peak MB |\n|---|---|---|---|---|')
const manual = await serve(siteRoot('python'))
try {
  let plain
  for (const [name, options] of Object.entries(FEATURES)) {
    const result = await time(`${manual.origin}/index.html`, options)
    print(name, result, (plain ??= result.command))
  }
} finally {
  await manual.stop()
}

async function timeKind(name, usual, timeAt) {
  const small = await timeAt(usual)
  print(`${usual} ${name}`, small, small.command)
  print(`${10 * usual} ${name}`, await timeAt(10 * usual), small.command)
}

console.log('\n| Generated | Seconds | To the smaller | Library to command | Peak MB |\n|---|---|---|---|---|')
for (const [name, [usual, pagesOf]] of Object.entries(KINDS)) {
  await timeKind(name, usual, async (count) => {
    const root = join(work, 'site')
    mkdirSync(root)
    for (const [page, body] of pagesOf(count).entries()) writeFileSync(join(root, `${page}.html`), body)
    const server = await serve(root)
    return time(`${server.origin}/0.html`, {}).finally(() =>
      server.stop().then(() => rmSync(root, { recursive: true })),
    )
  })
}
await timeKind('pages, 50 ms away', 300, async (count) => {
  const site = await serveRoutes({ teardown() {} }, tree(count, { fanout: 20, delay: 50 }))
  return time(site.url(), {}).finally(site.close)
})
