import { Redis } from 'ioredis'
import { CrawlError, messageOf } from '../../errors.js'

const RECONNECT_EVERY_MS = 500
const GIVE_UP_AFTER_MS = 60_000

export function redisFailure(url: string, cause: unknown): CrawlError {
  if (cause instanceof CrawlError) return cause
  // Not the whole URL, which may hold a password.
  const message = `Cannot use Redis at ${new URL(url).host} (${messageOf(cause)}). Check that it is running and that \`redis\` is right, then run again.`
  return new CrawlError('REDIS_FAILED', message, cause)
}

/** Fails at once if Redis is not there. Once connected, it rides out a restart: commands wait, and are sent again. */
export async function connect(url: string): Promise<Redis> {
  let hasConnected = false
  let lastError: unknown
  const redis = new Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: (attempts) =>
      hasConnected && attempts * RECONNECT_EVERY_MS < GIVE_UP_AFTER_MS ? RECONNECT_EVERY_MS : null,
  })
  redis.on('error', (error) => (lastError = error))
  try {
    await redis.connect()
    await redis.ping()
  } catch (error) {
    redis.disconnect()
    throw redisFailure(url, lastError ?? error)
  }
  hasConnected = true
  return redis
}
