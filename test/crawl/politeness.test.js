import t from 'tap'
import { Pace } from '../../dist/schedule/pace.js'
import { crawlAll, pathOf, pathsOf, sorted } from '../support/run.js'
import { links, redirect, serve, text, tree } from '../support/site.js'

const gaps = (requests) => requests.slice(1).map(({ at }, i) => at - requests[i].at)
const failing = (times, reply) => () => (times-- > 0 ? reply : 'ok')

t.jobs = 4

t.test('a public host gets a delay unless the user has set the pace', async (t) => {
  const intervals = [
    ['example.com', {}],
    ['example.com', { perHost: 4 }],
    ['example.com', { delay: 5 }],
    ['localhost', {}],
  ]
  t.same(
    intervals.map(([host, settings]) => new Pace(host, settings, { wakeAt: 0, pages: 0 }).interval),
    [200, 0, 5, 0],
  )
})

t.test('strain slows a host once a round, and success speeds it up again', async (t) => {
  const pace = new Pace('localhost', { perHost: 8 }, { wakeAt: 0, pages: 0 })
  pace.succeeded()
  for (let request = 0; request < 8; request++) pace.struggled(100, 200)
  t.same([pace.window, pace.interval], [4, 250])
  pace.struggled(300, 400)
  t.same([pace.window, pace.interval], [2, 500])
  for (let request = 0; request < 12; request++) pace.succeeded()
  t.same([pace.window, pace.interval], [8, 0])
})

t.test('the limits hold for a host, whatever its ports, and in all', async (t) => {
  let [active, peak] = [0, 0]
  const counted = (request) => ({
    handle(response) {
      peak = Math.max(peak, ++active)
      setTimeout(() => {
        active--
        response.setHeader('content-type', 'text/html').end(tree(20)(request)?.body)
      }, 10)
    },
  })
  const ports = [await serve(t, counted), await serve(t, counted)]
  t.equal(
    (
      await crawlAll(
        ports.map((site) => site.url()),
        { perHost: 3 },
      )
    ).length,
    40,
  )
  t.equal(peak, 3)
  const hosts = await Promise.all([2, 3, 4, 5].map((n) => serve(t, counted, `127.0.0.${n}`)))
  await crawlAll(
    hosts.map((site) => site.url()),
    { concurrency: 5 },
  )
  t.equal(peak, 5)
})

t.test('the larger of delay and Crawl-delay lies between requests, and forbidden URLs cost none', async (t) => {
  const forbidden = Array.from({ length: 500 }, (_, n) => `/no/${n}`)
  const site = await serve(t, {
    '/robots.txt': text('User-agent: *\nDisallow: /no\nCrawl-delay: 0.3'),
    '/': links('/a', ...forbidden, '/b'),
  })
  await crawlAll([site.url()], { delay: '50ms', perHost: 8 })
  t.same(site.paths(), ['/', '/a', '/b'])
  t.ok(Math.min(...gaps(site.pages())) > 200)
})

t.test('a forbidden seed gets a record, unless robots.txt is ignored', async (t) => {
  const site = await serve(t, {
    '/robots.txt': redirect('/rules'),
    '/rules': text('User-agent: crawlpipe\nDisallow: /'),
    '/': 'x',
  })
  t.match(await crawlAll([site.url()]), [{ status: null, error: { code: 'ROBOTS' } }])
  site.requests.length = 0
  t.match(await crawlAll([site.url()], { ignoreRobots: true }), [{ status: 200 }])
  t.same(
    site.requests.map(({ path }) => path),
    ['/'],
  )
})

t.test('while robots.txt is unreachable nothing is fetched, and each seed is told why', async (t) => {
  const site = await serve(t, { '/robots.txt': { status: 500 } })
  const pages = await crawlAll([site.url('/a'), site.url('/b')], { retries: 1 })
  t.same(
    site.requests.map(({ path }) => path),
    ['/robots.txt', '/robots.txt'],
  )
  t.match(pages, [{ error: { code: 'ROBOTS', message: /500/ } }, { error: { code: 'ROBOTS' } }])
})

t.test('a page-wide nofollow is obeyed, from meta or header', async (t) => {
  const site = await serve(t, {
    '/meta': `<meta name=robots content="noindex, nofollow">${links('/x')}`,
    '/header': { headers: { 'x-robots-tag': 'crawlpipe: nofollow' }, body: links('/y') },
  })
  const seeds = [site.url('/meta'), site.url('/header')]
  t.same(pathsOf(await crawlAll(seeds)), ['/header', '/meta'])
  t.same(pathsOf(await crawlAll(seeds, { ignoreRobots: true })), ['/header', '/meta', '/x', '/y'])
})

t.test('a failing page is retried without holding up its host, and gets one record', async (t) => {
  const site = await serve(t, {
    '/': links('/flaky', '/broken', '/gone', '/ok'),
    '/flaky': failing(1, { status: 502 }),
    '/broken': { status: 500 },
    '/ok': 'ok',
  })
  const pages = await crawlAll([site.url()], { retries: 1, perHost: 1 })
  t.same(sorted(pages.map((page) => `${pathOf(page)} ${page.status}`)), [
    '/ 200',
    '/broken 500',
    '/flaky 200',
    '/gone 404',
    '/ok 200',
  ])
  t.same([site.paths().slice(0, 5), site.paths().length], [['/', '/flaky', '/broken', '/gone', '/ok'], 7])
})

t.test("Retry-After as a date is read by the server's clock, and pauses the whole host", async (t) => {
  const headers = { date: 'Mon, 01 Jan 2001 00:00:00 GMT', 'retry-after': 'Mon, 01 Jan 2001 00:00:02 GMT' }
  const site = await serve(t, { '/': links('/a', '/b'), '/a': failing(1, { status: 503, headers }), '/b': 'b' })
  const pages = await crawlAll([site.url()], { perHost: 1 })
  t.ok(gaps(site.pages())[1] > 1900)
  t.same(
    pages.map(({ status }) => status),
    [200, 200, 200],
  )
})

t.test('a host that dies fails its queue as records, without a request for each', async (t) => {
  const reset = { handle: (response) => response.socket.resetAndDestroy() }
  const site = await serve(t, (request) => (site.requests.length > 2 ? reset : tree(60, { fanout: 59 })(request)))
  const pages = await crawlAll([site.url()], { retries: 1 })
  t.same([pages.length, pages.filter(({ error }) => error?.code === 'CONNECT').length], [60, 59])
  t.ok(site.requests.length < 15)
})

t.test('pages that hang do not make a live host dead', async (t) => {
  const hang = { handle() {} }
  const site = await serve(t, { '/': links('/1', '/2', '/3', '/ok'), '/1': hang, '/2': hang, '/3': hang, '/ok': 'ok' })
  const pages = await crawlAll([site.url()], { readTimeout: '400ms', retries: 0, perHost: 1 })
  t.same(
    pages.map((page) => page.error?.code ?? page.status),
    [200, 'TIMEOUT', 'TIMEOUT', 'TIMEOUT', 200],
  )
})
