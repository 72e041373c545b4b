import { readdirSync, readFileSync, utimesSync } from 'node:fs'
import { createServer } from 'node:net'
import t from 'tap'
import { audit } from '../support/crashes.js'
import { interrupt, readRecords, runCollect, scratch, startCollect, until } from '../support/run.js'
import { links, serve, tree } from '../support/site.js'

t.jobs = 3

t.test('a signal drains, says how to resume, and repeats no request', async (t) => {
  const site = await serve(t, tree(300, { delay: 10 }))
  const file = scratch(t)('out.ndjson')
  const stopped = await interrupt(startCollect(t, ['-o', file, site.url()]), () => site.paths().length > 30, 'SIGTERM')
  t.match(stopped, { code: 143, stderr: /same command again to resume/ })
  await runCollect(t, ['-o', file, '--per-host', '16', site.url()])
  t.same([site.paths().length, audit(file, 300)], [300, { lost: 0, repeated: 0, torn: 0 }])
})

t.test('a later run removes the temporary folder of a killed crawl, and not that of a running one', async (t) => {
  const site = await serve(t, { '/': 'done', '/hangs': { handle() {} } })
  const file = scratch(t)
  const options = { env: { TMPDIR: file() } }
  startCollect(t, [site.url('/hangs')], options)
  await until(() => site.paths().length === 1)
  const running = readdirSync(file())
  await interrupt(startCollect(t, [site.url('/hangs')], options), () => site.paths().length === 2)
  const both = readdirSync(file())
  t.equal(both.length, 2)
  for (const name of both) utimesSync(file(name), 0, 0)
  await runCollect(t, [site.url()], options)
  t.same(readdirSync(file()), running)
})

t.test('a request that hangs is cut off, and made again by the next run', async (t) => {
  const site = await serve(t, { '/': links('/a'), '/a': { handle() {} } })
  const file = scratch(t)('out.ndjson')
  t.match(await runCollect(t, ['-o', file, '--max-time', '500ms', site.url()]), {
    code: 0,
    stderr: /Reached --max-time/,
  })
  site.routes['/a'] = 'a'
  await runCollect(t, ['-o', file, site.url()])
  t.same(audit(file, 2), { lost: 0, repeated: 0, torn: 0 })
})

t.test('a second signal stops at once', async (t) => {
  const site = await serve(t, { '/': { handle() {} } })
  const child = startCollect(t, [site.url()])
  await until(() => site.paths().length > 0)
  child.kill('SIGINT')
  const { code, stderr } = await interrupt(child, () => child.printed.stderr, 'SIGINT')
  t.equal(code, 130)
  t.match(stderr, /^collect: Stopping.*\ncollect: .*With -o FILE.*\n$/)
})

t.test('a killed refresh goes on, and reports each change once', async (t) => {
  const site = await serve(t, tree(400))
  const file = scratch(t)('out.ndjson')
  await runCollect(t, ['-o', file, site.url()])
  site.routes = tree(400, { delay: 8, filler: 'new' })
  await interrupt(startCollect(t, ['-o', file, '--refresh']), () => site.paths().length > 650)
  await runCollect(t, ['-o', file, '--refresh'])
  const changed = readRecords(file)
    .slice(400)
    .map(({ url, change }) => change === 'changed' && url)
  t.same([changed.length, new Set(changed).size], [400, 400])
  t.ok(site.paths().length < 1000)
})

t.test('status, metrics and the log show a running crawl, and status a killed one', async (t) => {
  const site = await serve(t, {
    '/': links('/bad', '/busy', '/later'),
    '/bad': { status: 500 },
    '/busy': { status: 429, headers: { 'retry-after': '3600' } },
  })
  const path = scratch(t)
  const probe = createServer()
  await new Promise((resolve) => probe.listen(0, '127.0.0.1', resolve))
  const { port } = probe.address()
  t.match(await runCollect(t, ['--metrics', port, site.url()]), { code: 2, stderr: /--metrics cannot use port/ })
  probe.close()

  const child = startCollect(t, [
    '-o',
    path('out'),
    '--log',
    path('log'),
    '--metrics',
    port,
    '--retries',
    '0',
    '--per-host',
    '1',
    site.url(),
  ])
  const status = async () => JSON.parse((await runCollect(t, ['status', '--json', path('out')])).stdout || '{}')
  await until(async () => (await status()).fetched === 3)
  const counts = { fetched: 3, queued: 1, failed: 2, errors: { HTTP_500: 1, HTTP_429: 1 } }
  t.match(await status(), {
    running: true,
    ...counts,
    sleeping: [{ host: '127.0.0.1' }],
    largestHosts: [{ pages: 3, queued: 1 }],
  })
  t.match(
    await (await fetch(`http://127.0.0.1:${port}/metrics`)).text(),
    /^crawlpipe_queued 1\n[^]*^crawlpipe_errors{code="HTTP_500"} 1$/m,
  )
  t.match(readFileSync(path('log'), 'utf8'), /^\d{4}-\S+ Started: 0 fetched/)
  await interrupt(child, () => true)
  t.match(
    (await runCollect(t, ['status', path('out.state')])).stdout,
    /^State +interrupted\n[^]*Sleeping +127.0.0.1: (59m|1h)/,
  )

  await runCollect(t, ['-o', path('out'), '--max-time', '300ms'])
  t.same(site.paths(), ['/', '/bad', '/busy'], 'the wait outlives the kill')
})
