import t from 'tap'
import { RedisFrontier } from '../../dist/frontier/redis/redis-frontier.js'
import { NO_REDIS, startRedis } from '../support/redis.js'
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
})
