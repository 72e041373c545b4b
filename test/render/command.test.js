import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import t from 'tap'
import {
  interrupt,
  pathOf,
  pathsOf,
  readRecords,
  runCollect,
  scratch,
  sorted,
  startCollect,
  until,
} from '../support/run.js'
import { serve } from '../support/site.js'
import { json, needsBrowser, script } from './support.js'

t.setTimeout(120_000)

const SIZE = 7
const PATHS = ['/', '/1', '/2', '/3', '/4', '/5', '/6']
const SHELL = '<!doctype html><body><noscript>Turn on scripts</noscript><script type="module" src="/app.js"></script>'
const APP = `const { name, children } = await (await fetch('/api' + location.pathname)).json()
  document.title = name
  document.body.insertAdjacentHTML('beforeend', '<main><h1>' + name + '</h1><p>Café <b>open</b></p></main><nav>' +
    children.map((child) => '<a href="/' + child + '">next</a>').join('') + '</nav>')`

function app({ path }) {
  if (path === '/robots.txt') return undefined
  if (path === '/app.js') return script(APP)
  if (!path.startsWith('/api/')) return SHELL
  const page = Number(path.slice(5))
  return json({ name: `Page ${page}`, children: [2 * page + 1, 2 * page + 2].filter((child) => child < SIZE) })
}

/** The browser, or the script that wraps it, leads a process group of its own. */
function browserOf(child) {
  const browser = processes().find(({ parent, name }) => parent === child.pid && /chrom/i.test(name))
  return {
    pid: browser.pid,
    isRunning: () => processes().some(({ group, state }) => group === browser.pid && state[0] !== 'Z'),
  }
}

function processes() {
  const lines = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,pgid=,stat=,comm='], { encoding: 'utf8' })
    .trim()
    .split('\n')
  return lines.map((line) => {
    const [pid, parent, group, state, ...name] = line.trim().split(/\s+/)
    return { pid: Number(pid), parent: Number(parent), group: Number(group), state, name: name.join(' ') }
  })
}

t.test('an app is crawled whole, through an interrupt, a kill and a browser crash', needsBrowser, async (t) => {
  t.setTimeout(120_000)
  let held = '/api/1'
  const site = await serve(t, (request) => (request.path === held ? { handle() {} } : app(request)))
  const file = scratch(t)
  const args = [site.url(), '--render', '--select', 'name=h1', '--with', 'markdown,html', '-o', file('out.ndjson')]
  async function startUntilHeld() {
    site.requests.length = 0
    const child = startCollect(t, args, { env: { TMPDIR: file() } })
    await until(() => site.paths().includes(held))
    return [child, browserOf(child)]
  }

  const [stopped, first] = await startUntilHeld()
  t.equal((await interrupt(stopped, () => true, 'SIGINT')).code, 130)
  t.notOk(pathsOf(readRecords(file('out.ndjson'))).includes('/1'), 'the unrendered page is left for the next run')
  await until(() => !first.isRunning())

  const [killed, second] = await startUntilHeld()
  t.ok(second.isRunning())
  await interrupt(killed, () => true)
  await until(() => !second.isRunning())
  const strays = readdirSync(file()).filter((name) => !/^(out\.ndjson|crawlpipe-)/.test(name))
  t.same(strays, [], 'the browser leaves files only where a later run looks for them')

  const [last, third] = await startUntilHeld()
  held = undefined
  process.kill(-Number(third.pid), 'SIGKILL')
  t.equal((await last.done).code, 0)
  t.same(
    site.paths().filter((path) => path === '/app.js'),
    ['/app.js'],
    'a script is fetched once a run',
  )

  const records = readRecords(file('out.ndjson'))
  t.same(pathsOf(records), sorted(PATHS))
  for (const record of records) {
    const name = `Page ${Number(pathOf(record).slice(1))}`
    t.same([record.error, record.title, record.data], [undefined, name, { name }])
    t.equal(record.markdown.trim(), `# ${name}\n\nCafé **open**`)
    t.match(record.html, `<h1>${name}</h1>`)
  }
})

t.test('a missing browser is refused before any request', async (t) => {
  const site = await serve(t, app)
  const { code, stderr } = await runCollect(t, [site.url(), '--render', '--chromium', '/no/such/browser'])
  t.not(code, 0)
  t.match(stderr, '/no/such/browser is not a program')
  t.same(site.requests, [])
})
