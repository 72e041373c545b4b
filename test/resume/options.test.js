import { readFileSync } from 'node:fs'
import t from 'tap'
import { crawlAll, pathOf, pathsOf, readRecords, runCollect, scratch, sorted } from '../support/run.js'
import { links, redirect, serve, text, tree } from '../support/site.js'

const changes = (pages) => sorted(pages.map((page) => `${pathOf(page)} ${page.change}`))

async function stored(t, routes) {
  const site = await serve(t, routes)
  const state = scratch(t)('job')
  return { site, run: (options) => crawlAll([site.url()], { state, retries: 0, ...options }) }
}

t.test('each limit may be raised, and the crawl goes on from there', async (t) => {
  for (const [name, low, high, counts] of [
    ['depth', 1, 2, [5, 16]],
    ['maxPages', 7, 30, [7, 23]],
    ['maxPagesPerHost', 3, 9, [3, 6]],
  ]) {
    const { site, run } = await stored(t, tree(85))
    t.same([(await run({ [name]: low })).length, (await run({ [name]: high })).length], counts, name)
    await run()
    t.equal(site.paths().length, 85)
  }
})

t.test('a lowered depth holds for what is already queued', async (t) => {
  const { run } = await stored(t, tree(85))
  await run({ maxPages: 3 })
  t.same(pathsOf(await run({ depth: 1 })), ['/3', '/4'])
})

t.test('a change of fields or format is refused by name, and --fresh allows it', async (t) => {
  const site = await serve(t, tree(5))
  const file = scratch(t)('out')
  const run = (...args) => runCollect(t, ['-o', file, ...args, site.url()])
  await run('--with', 'links')
  t.match(await run('--with', 'links,html'), { code: 2, stderr: /began with --with/ })
  t.match(await run('--with', 'links', '--format', 'urls'), { code: 2, stderr: /--format ndjson/ })
  await run('--format', 'urls', '--fresh', '-d', '0')
  t.equal(readFileSync(file, 'utf8'), `${site.url()}\n`)
})

t.test('a command that names only the state goes on with the stored options', async (t) => {
  const site = await serve(t, tree(85))
  const path = scratch(t)
  await runCollect(
    t,
    ['--state', 'job', '-o', 'out', '--with', 'links', '-d', '2', '-n', '3', '-H', 'X-Key: k', site.url()],
    { cwd: path() },
  )
  await runCollect(t, ['--state', path('job'), '-n', 'none'])
  t.equal(readRecords(path('out')).filter((record) => record.links).length, 21)
  t.equal(site.pages().at(-1).headers['x-key'], 'k')
})

t.test('--fresh starts over from the seeds that it is given, else from the stored ones', async (t) => {
  const site = await serve(t, tree(30))
  const file = scratch(t)('out')
  const run = (args, input) => runCollect(t, ['-o', file, ...args], { input }).then(() => pathsOf(readRecords(file)))
  await run(['-d', '0', site.url('/1'), site.url('/2')])
  t.match(await runCollect(t, ['-o', file, '--fresh', '--each', 'p', site.url()]), { code: 2 })
  t.same(await run(['--fresh']), ['/1', '/2'])
  t.same(await run(['--fresh', '-d', '0'], site.url('/3')), ['/3'])
  t.same(await run(['--fresh']), ['/3'])
  t.equal(site.paths().length, 6)
})

t.test('retryFailed fetches what failed, a queue lost to robots.txt included', async (t) => {
  const { site, run } = await stored(t, {
    '/robots.txt': { status: 503 },
    '/': links('/a', '/gone'),
    '/a': { status: 500 },
  })
  await run()
  site.routes['/robots.txt'] = text('')
  t.same(pathsOf(await run({ retryFailed: true })), ['/', '/a', '/gone'])
  t.same(pathsOf(await run({ retryFailed: true })), ['/a'])
})

t.test('refresh reports real changes only, and a passing failure is none', async (t) => {
  const dated = ({ headers }) =>
    headers['if-modified-since'] === 'then' ? { status: 304 } : { headers: { 'last-modified': 'then' }, body: 'dated' }
  const { site, run } = await stored(t, {
    '/': links('/dated', '/retagged', '/flaky', '/moves', '/goes', '/comes'),
    '/dated': dated,
    '/retagged': () => ({ headers: { etag: `"${site.requests.length}"` }, body: 'same' }),
    '/flaky': 'flaky',
    '/moves': 'here',
    '/goes': 'goes',
  })
  t.same(new Set((await run({ refresh: true })).map(({ change }) => change)), new Set(['added']))
  Object.assign(site.routes, {
    '/flaky': { status: 500 },
    '/moves': redirect('/new'),
    '/new': 'new',
    '/goes': { status: 410 },
    '/comes': 'comes',
  })
  t.same(changes(await run({ refresh: true })), ['/comes added', '/goes gone', '/moves changed', '/new added'])
  site.routes['/flaky'] = 'flaky'
  t.same(await run({ refresh: true }), [])
  t.equal(site.pages().findLast(({ path }) => path === '/dated').headers['if-modified-since'], 'then')
})

t.test('a refresh under a page limit revisits the same pages', async (t) => {
  const { site, run } = await stored(t, tree(85))
  const first = pathsOf(await run({ maxPages: 10 }))
  site.requests.length = 0
  t.same([await run({ maxPages: 10, refresh: true }), sorted(site.paths())], [[], first])
})
