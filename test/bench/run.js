// Crawls a real manual with crawlpipe and its peers in turn, and checks that all reach the same pages.
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { availableParallelism, cpus, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { InvalidArgumentError, Option, program } from 'commander'
import { CRAWLERS, TASKS, TRUST_VARIABLES } from './crawlers.js'
import { measure } from './measure.js'
import { serve } from './nginx.js'
import { difference, table } from './report.js'
import { SITE_NAMES, siteRoot } from './sites.js'

const OURS = 'crawlpipe'
const NAMES = Object.keys(CRAWLERS)
const RUN_LIMIT_MS = 15 * 60_000

function crawlerList(text) {
  const names = text.split(',')
  if (!names.every((name) => NAMES.includes(name))) throw new InvalidArgumentError(`Choose from ${NAMES.join(', ')}.`)
  return names
}

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.')
  return Number(text)
}

const options = program
  .name('npm run bench --')
  .addOption(new Option('--site <name>', 'the manual to crawl').choices(SITE_NAMES).default('jdk'))
  .addOption(new Option('--task <name>', 'what to get from each page').choices(Object.keys(TASKS)).default('links'))
  .option('--runs <n>', 'runs of each crawler', count, 5)
  .option('--only <list>', "the crawlers to run (default: the task's own)", crawlerList)
  .option('--with <list>', 'more crawlers, such as scrapy,crawlee', crawlerList, [])
  .addOption(new Option('--reference <name>', 'whose pages are right (default: the first peer)').choices(NAMES))
  .option('--tls', 'serve over HTTPS, with gzip')
  .option('--out <dir>', 'where the crawlers write', existsSync('/dev/shm') ? '/dev/shm' : tmpdir())
  .parse()
  .opts()

const interrupt = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort(new Error('Interrupted')))

async function crawlOnce(server, { name, command, toleratedCode }) {
  const cwd = mkdtempSync(join(resolve(options.out), 'crawlpipe-bench-'))
  const trust = server.ca ? TRUST_VARIABLES.map((variable) => [variable, server.ca]) : []
  const env = { ...Object.fromEntries(trust), no_proxy: 'localhost,127.0.0.1', NO_PROXY: 'localhost,127.0.0.1' }
  try {
    const signal = AbortSignal.any([interrupt.signal, AbortSignal.timeout(RUN_LIMIT_MS)])
    const { code, stderr, ...cost } = await measure(command, { cwd, env, signal })
    if (code !== 0 && code !== toleratedCode) throw new Error(`${name} exited with ${code}\n${stderr}`)
    const requests = await server.takeRequests()
    const isPage = ({ method, status, type }) => method === 'GET' && status === 200 && type === 'text/html'
    const pages = new Set(requests.filter(isPage).map(({ path }) => path))
    if (pages.size === 0) throw new Error(`${name} fetched no page\n${stderr}`)
    return { ...cost, pages, bytes: requests.reduce((sum, { bytes }) => sum + bytes, 0) }
  } finally {
    rmSync(cwd, { recursive: true, force: true })
  }
}

/** Interleaved, so that a change in the machine's load falls on every crawler alike. */
async function crawlInTurn(server, names) {
  const target = { url: `${server.origin}/index.html`, ca: server.ca, task: options.task }
  const crawlers = names.map((name) => ({ name, ...CRAWLERS[name](target) }))
  const runs = new Map(names.map((name) => [name, []]))
  for (let round = 1; round <= options.runs; round++) {
    for (const crawler of crawlers) {
      const run = await crawlOnce(server, crawler)
      runs.get(crawler.name).push(run)
      console.error(`${round}/${options.runs} ${crawler.name}: ${run.pages.size} pages in ${run.wall} s`)
    }
  }
  return runs
}

/** Prints who differs from the reference in any run. Only our own difference is a failure. */
function comparePages(runs, reference) {
  const expected = runs.get(reference)[0].pages
  const differing = [...runs]
    .map(([name, each]) => [name, each.map(({ pages }) => difference(pages, expected)).find(Boolean)])
    .filter(([, how]) => how)
  for (const [name, how] of differing) console.log(`${name} differs from ${reference}: ${how}`)
  if (differing.length === 0) console.log(`Every run reached the same ${expected.size} pages as ${reference}.`)
  if (differing.some(([name]) => name === OURS)) process.exitCode = 1
}

async function main() {
  const { usual, others } = TASKS[options.task]
  const names = [...new Set([...(options.only ?? usual), ...options.with, options.reference].filter(Boolean))]
  const able = [...usual, ...others]
  const unable = names.find((name) => !able.includes(name))
  if (unable) throw new Error(`${unable} has no ${options.task} task. Choose from ${able.join(', ')}.`)
  const reference = options.reference ?? names.find((name) => name !== OURS)
  mkdirSync(options.out, { recursive: true })
  const server = await serve(siteRoot(options.site), { tls: options.tls })
  const runs = await crawlInTurn(server, names).finally(server.stop)

  const transport = options.tls ? 'TLS + gzip' : 'plain HTTP'
  console.log(`\n${options.site} manual, ${options.task}, ${transport}, median of ${options.runs}`)
  console.log(
    `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}, output in ${options.out}`,
  )
  console.log(`\n${table(runs, OURS)}\n`)
  if (reference && names.length > 1) comparePages(runs, reference)
  else console.log('One crawler ran, so its pages were not compared.')
}

await main().catch((error) => {
  console.error(error.message)
  process.exitCode = 1
})
