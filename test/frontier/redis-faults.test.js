// Where Redis, ioredis and BullMQ do something other than one would hope.
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { createServer as createTlsServer } from 'node:tls'
import { inspect } from 'node:util'
import { Redis } from 'ioredis'
import t from 'tap'
import { Jobs } from '../../dist/frontier/redis/jobs.js'
import { RedisFrontier } from '../../dist/frontier/redis/redis-frontier.js'
import { NO_REDIS, startRedis } from '../support/redis.js'
import { until } from '../support/run.js'

if (NO_REDIS) t.plan(0, NO_REDIS)

const PASSWORD = 's3cret/%@'
const { host, port } = new URL((await startRedis(t, ['--requirepass', PASSWORD])).url)
const urlOf = (address) => `redis://:${encodeURIComponent(PASSWORD)}@${address}`
const admin = new Redis(urlOf(host), { maxRetriesPerRequest: null, retryStrategy: null })
const link = (path, more) => ({ entry: { url: `http://a.test/${path}`, rank: 1, depth: 1, seed: '', ...more } })

async function open(t, name, url = urlOf(host)) {
  const frontier = await RedisFrontier.open({ url, name })
  t.teardown(() => frontier.close().catch(() => {}))
  return frontier
}

async function listen(t, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => server.close())
  return server.address().port
}

t.test('a URL leads to the database that it names, or is refused without its password', async (t) => {
  await open(t, 'third', urlOf(`${host}/3`))
  t.match(await admin.info('keyspace'), /^# Keyspace\s+db3:\S+\s*$/)
  for (const [url, message] of [
    [urlOf(`${host}/99`), /DB index is out of range/],
    [urlOf(`${host}/news`), /must have the form/],
    [urlOf(`${host}?keyPrefix=a`), /must have the form/],
    [`redis://127.0.0.1:${port}/s3cret@${host}`, /must have the form/],
    [`redis://:s3cret%@${host}`, /WRONGPASS/],
    [`redis://${host}`, /NOAUTH/],
  ]) {
    const error = await open(t, 'x', url).catch((error) => error)
    t.match(error, { name: 'CrawlError', message })
    t.notMatch(inspect(error, { depth: 9 }), 's3cret')
  }
})

t.test('rediss:// tells the server which name it wants', async (t) => {
  let name
  const SNICallback = (asked, answer) => answer(new Error(`No certificate for ${(name = asked)}`))
  const url = `rediss://localhost:${await listen(t, createTlsServer({ SNICallback }))}`
  await t.rejects(open(t, 'x', url), { code: 'REDIS_FAILED' })
  t.equal(name, 'localhost')
})

t.test('a Redis that would evict the crawl is refused', async (t) => {
  await admin.config('SET', 'maxmemory-policy', 'allkeys-lru')
  await (await open(t, 'unlimited')).close()
  await admin.config('SET', 'maxmemory', '1gb')
  await t.rejects(open(t, 'x'), { code: 'REDIS_FAILED', message: /allkeys-lru.*noeviction/ })
  await admin.config('SET', 'maxmemory-policy', 'noeviction')
})

t.test('a crawl that vanishes is not begun again by the links on their way', async (t) => {
  const frontier = await open(t, 'vanishing')
  frontier.add([link('a')])
  await frontier.commit()
  await admin.flushall()
  frontier.add([link('b')])
  await t.rejects(frontier.commit(), { code: 'REDIS_FAILED', message: /vanished/ })
})

t.test('a request whose reply is lost is carried out once', async (t) => {
  let cuts = 0
  const relay = createServer((client) => {
    const server = connect(port, '127.0.0.1')
    let isDoomed = false
    client.on('data', (data) => (isDoomed ||= data.includes('ZREM","queue:') && cuts++ === 0)).pipe(server)
    server.on('data', (data) => (isDoomed ? client.destroy() : client.write(data)))
    client.on('error', () => {}).on('close', () => server.destroy())
  })
  const frontier = await open(t, 'resent', urlOf(`127.0.0.1:${await listen(t, relay)}`))
  frontier.add([link('a', { quiet: true })])
  let queue
  await until(() => (queue = frontier.claim()))
  frontier.explore(queue, queue.take(), { outcome: { status: 200, bytes: 10 } })
  await frontier.commit()
  t.match(frontier, { restarts: 1, totals: { queued: 0, fetched: 1, bytes: 10 } })
})

t.test('a lease that has run out has no hold on its job, though the same worker takes that again', async (t) => {
  const jobs = new Jobs(admin, 'stalling', 'worker')
  t.teardown(() => jobs.close(true))
  await jobs.send([{ id: 'turn', host: 'a.test', rank: '0', rate: 0, wakeAt: false }])
  const [lost] = await jobs.take(1)
  // What expiry, and then the check for stalled jobs, would do.
  await admin.del('stalling:hosts:turn:lock')
  await admin.rpoplpush('stalling:hosts:active', 'stalling:hosts:wait')
  const [taken] = await jobs.take(1)
  await lost.finish()
  t.same([await lost.renew(), await taken.renew()], [false, true])
})
