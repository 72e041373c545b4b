// Memory, rate and state of a long crawl: `pages` fetches 1 million of 10 million URLs; `seeds` takes 1 million on stdin.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { crawlStatus } from '../../dist/index.js'
import { BIN } from '../support/run.js'
import { check, workFolder } from './targets.js'

const [mode = 'pages', count = 1e6] = process.argv.slice(2)
const PAGES = Number(count)
const cwd = workFolder()
const startedAt = performance.now()
const tenths = []
let requests = 0
let onRequest = () => {}

// Scattered, as real paths are: URLs that arrived in sorted order would be easy on the database.
const pathOf = (page) => `/${(Math.imul(page, 0x9e3779b1) >>> 0).toString(36)}/article-${page}.html`

function bodyOf(path) {
  const page = Number(/-(\d+)\./.exec(path)?.[1] ?? 0)
  const linked = mode === 'pages' ? Array.from({ length: 10 }, (_, i) => page * 10 + i + 1) : []
  const known = mode === 'pages' ? [0, page >> 1, page >> 3] : []
  return `<title>Article ${page}</title>${[...linked, ...known].map((to) => `<a href="${pathOf(to)}">more</a>`).join('')}`
}

const server = createServer({ noDelay: true }, (socket) => {
  socket
    .on('error', () => {})
    .on('data', (request) => {
      const [, path] = request.toString('latin1', 0, 200).split(' ')
      const isPage = !path.endsWith('/robots.txt')
      const body = isPage ? bodyOf(path) : ''
      socket.write(`HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: ${body.length}\r\n\r\n${body}`)
      if (isPage && requests++ % (PAGES / 10) === 0) tenths.push(performance.now())
      onRequest()
    })
})
await once(server.listen(0, '127.0.0.1').unref(), 'listening')
const origin = `http://127.0.0.1:${server.address().port}`

/** Gives the peak of anonymous memory, in MB. The database's mapped files are the kernel's to drop, and do not count. */
async function run(args, input = []) {
  const child = spawn(process.execPath, [BIN, '-o', 'out', ...args], {
    cwd,
    stdio: ['pipe', 'inherit', 'inherit'],
    timeout: 1800_000,
  })
  Readable.from(input).pipe(child.stdin)
  let peak = 0
  const timer = setInterval(() => {
    peak = Math.max(peak, Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1] ?? 0))
  }, 100)
  const [code] = await once(child, 'exit')
  clearInterval(timer)
  if (code !== 0) throw new Error(`The crawl exited with ${code}`)
  return Math.round((peak * 1024) / 1e6)
}

function* seeds() {
  const line = (n) => `http://host-${n % (PAGES / 10)}.test${pathOf(n)}\n`
  for (let from = 0; from < PAGES; from += 1000) yield Array.from({ length: 1000 }, (_, n) => line(from + n)).join('')
}

// For the seeds our server acts as a proxy, and so stands for every host.
const peak = await (mode === 'pages'
  ? run(['--per-host', '32', '-n', String(PAGES), origin + pathOf(0)])
  : run(['--proxy', origin], seeds()))
tenths.push(performance.now())
const { fetched, queued, failed } = await crawlStatus(join(cwd, 'out'))
check(
  `${fetched} fetched, ${queued} queued, in ${Math.round((performance.now() - startedAt) / 1000)} s`,
  fetched === PAGES && failed === 0,
)
check(`peak anonymous memory ${peak} MB`, peak < 400)
if (mode === 'pages') {
  const share = (tenths[2] - tenths[1]) / (tenths[10] - tenths[9])
  check(`the last tenth ran at ${Math.round(100 * share)}% of the second's rate`, share >= 0.8)
  const bytes =
    Number.parseInt(execFileSync('du', ['-sb', 'out.state'], { cwd, encoding: 'utf8' })) / (fetched + queued)
  check(`${Math.round(bytes)} bytes of state a URL`, bytes < 150)
  const resumedAt = performance.now()
  let wait
  onRequest = () => (wait ??= performance.now() - resumedAt)
  await run(['-q', '-n', String(PAGES + 100)])
  check(`the first request came ${Math.round(wait)} ms into a resume`, wait < 2000)
}
