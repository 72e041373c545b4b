import t from 'tap'
import { RedisFrontier } from '../../dist/frontier/redis/redis-frontier.js'
import { Pace } from '../../dist/schedule/pace.js'
import { NO_REDIS, startRedis } from '../support/redis.js'
import { until } from '../support/run.js'
import { conformance } from './conformance.js'

t.test('Redis', { skip: NO_REDIS }, async (t) => {
  const { url } = await startRedis(t)
  let crawls = 0
  conformance(t, (t) => {
    const name = `crawl-${crawls++}`
    return async () => {
      const frontier = await RedisFrontier.open({ url, name, allowance: () => Infinity })
      frontier.listen({ changed() {}, failed: t.threw }, { isOrderExact: true })
      t.teardown(() => frontier.close())
      return frontier
    }
  })

  t.test("a host's slowdown goes with it to the next worker", async (t) => {
    const [first, second] = await Promise.all([0, 1].map(() => RedisFrontier.open({ url, name: 'slowed' })))
    first.add([{ entry: { url: 'http://a.test/', rank: 0, depth: 0, seed: '' } }])
    let queue
    await until(() => (queue = first.claim()))
    first.release(queue, 1000)
    await first.close()
    await until(() => (queue = second.claim()))
    await second.close()
    const pace = new Pace(queue.host, { perHost: 8 }, queue.record)
    pace.succeeded()
    t.same([pace.interval, pace.window], [600, 1])
  })
})
