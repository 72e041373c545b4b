import { readFileSync } from 'node:fs'
import t from 'tap'
import { NO_REDIS, startRedis } from '../support/redis.js'
import { crawlAll, interrupt, pathOf, readRecords, runCollect, scratch, startCollect, until } from '../support/run.js'
import { links, redirect, serve, tree } from '../support/site.js'

if (NO_REDIS) t.plan(0, NO_REDIS)
t.jobs = 3

async function sharedCrawl(t, hosts, routes, redisSettings) {
  const redis = await startRedis(t, redisSettings)
  const sites = await Promise.all(Array.from({ length: hosts }, (_, n) => serve(t, routes, `127.0.0.${n + 1}`)))
  const path = scratch(t)
  const shared = ['--redis', redis.url, '--name', 'test']
  return {
    redis,
    sites,
    shared,
    seeds: sites.map((site) => site.url()),
    asked: () => sites.reduce((sum, site) => sum + site.paths().length, 0),
    worker: (name, ...args) => startCollect(t, [...shared, '-o', path(name), '-c', '4', ...args]),
    records: (name) => readRecords(path(name)),
    urls: (...names) =>
      names.flatMap((name) =>
        [...readFileSync(path(name), 'utf8').matchAll(/^{"url":"([^"]+)".*}$/gm)].map(([, url]) => url),
      ),
  }
}

t.test('workers share the pages, each exactly once, and keep the manners between them', async (t) => {
  let open
  const allHere = new Promise((resolve) => (open = resolve))
  const routes = (request) =>
    request.path === '/robots.txt' ? undefined : allHere.then(() => tree(100, { delay: 10 })(request))
  const { sites, seeds, worker, urls, shared, asked } = await sharedCrawl(t, 12, routes)
  const first = worker('a', ...seeds)
  await until(() => asked() > 0)
  const others = [worker('b'), worker('c', ...seeds)]
  t.match(await worker('d', '--per-host', '9').done, { code: 2, stderr: /other workers have another --per-host/ })
  await until(async () => /3 workers/.test((await runCollect(t, ['status', ...shared])).stdout))
  open()
  for (const { done } of [first, ...others]) t.equal((await done).code, 0)
  const all = urls('a', 'b', 'c')
  t.same([all.length, new Set(all).size, asked(), Math.max(...sites.map(({ peak }) => peak))], [1200, 1200, 1200, 2])
  t.ok(urls('b').length > 0)
  t.same(
    sites.map((site) => site.requests.length - site.pages().length),
    sites.map(() => 1),
    'robots.txt is asked for once',
  )
  t.match(JSON.parse((await runCollect(t, ['status', '--json', ...shared])).stdout), {
    running: false,
    fetched: 1200,
    queued: 0,
  })
})

t.test("a dead worker's hosts and undelivered pages go to the others", async (t) => {
  const { seeds, worker, urls, asked } = await sharedCrawl(t, 4, tree(60, { delay: 30 }))
  const doomed = worker('a', ...seeds)
  await until(() => asked() > 60)
  await interrupt(doomed, () => true)
  const heir = worker('b')
  t.equal((await heir.done).code, 0)
  t.equal(new Set(urls('a', 'b')).size, 240)
})

t.test('a Redis that is killed and comes back from its log loses nothing', async (t) => {
  const { redis, seeds, worker, urls, asked } = await sharedCrawl(t, 2, tree(150, { delay: 10 }), [
    '--appendonly',
    'yes',
  ])
  const { done } = worker('a', ...seeds)
  await until(() => asked() > 80)
  await redis.kill()
  await redis.start()
  t.equal((await done).code, 0)
  t.equal(new Set(urls('a')).size, 300)
})

t.test('the limits are exact across workers, and may be raised afterwards', async (t) => {
  const { seeds, worker, urls, asked } = await sharedCrawl(t, 5, tree(85, { delay: 20 }))
  await Promise.all(['a', 'b'].map((name) => worker(name, '-n', '77', '-d', '2', ...seeds).done))
  t.same([asked(), urls('a', 'b').length], [77, 77])
  await worker('a', '-n', 'none').done
  t.same([asked(), new Set(urls('a', 'b')).size], [105, 105])
  await worker('b', '-d', '3').done
  t.equal(new Set(urls('a', 'b')).size, 425)
})

t.test('in code it is one option; order and cookies outlast a turn', async (t) => {
  const gate = (request) =>
    request.headers.cookie ? tree(7, { fanout: 2 })(request) : redirect(request.path, { 'set-cookie': 'in=1' })
  const { redis, seeds } = await sharedCrawl(t, 1, (request) =>
    request.path === '/robots.txt' ? links() : gate(request),
  )
  const pages = await crawlAll(seeds, { redis: redis.url, name: 'code', order: 'depth', concurrency: 1 })
  t.equal(pages.map(pathOf).join(' '), '/ /1 /3 /4 /2 /5 /6')
})

t.test(
  'what cannot be honoured is refused by name, and a Redis that is down is named without its password',
  async (t) => {
    const { redis, shared } = await sharedCrawl(t, 0)
    t.match(await runCollect(t, [...shared, '--refresh']), { code: 2, stderr: /--redis and --refresh cannot/ })
    await redis.kill()
    const args = ['--redis', redis.url.replace('//', '//:s3cret@'), '--name', 'x']
    t.match(await runCollect(t, args), {
      code: 1,
      stderr: /^collect: Cannot use Redis at 127\S+ \(.*ECONNREFUSED(?!.*s3cret).*\n$/,
    })
  },
)
