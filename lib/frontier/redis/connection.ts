import { isIP } from 'node:net'
import { unescape as percentDecode } from 'node:querystring'
import { Redis, type RedisOptions } from 'ioredis'
import { CrawlError, messageOf } from '../../errors.js'

const RECONNECT_EVERY_MS = 500
/** A connection that is silent this long while a reply is due is replaced. */
const SILENCE_MS = 15_000
const GIVE_UP_AFTER_MS = 60_000

export function redisFailure(url: string, cause: unknown): CrawlError {
  if (cause instanceof CrawlError) return cause
  // A name with several addresses fails with an error for each, and no message of its own.
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause)
  // Not the whole URL, which may hold a password.
  const message = `Cannot use Redis at ${new URL(url).host} (${reason}). Check that it is running and that \`redis\` is right, then run again.`
  return new CrawlError('REDIS_FAILED', message, cause)
}

/** Fails at once if Redis is not there. Once connected, it rides out a restart: commands wait, and are sent again. */
export async function connect(url: string): Promise<Redis> {
  let hasConnected = false
  let firstError: unknown
  const redis = new Redis({
    ...addressOf(url),
    lazyConnect: true,
    maxRetriesPerRequest: null,
    socketTimeout: SILENCE_MS,
    // By the command, since a count of attempts to connect says little of the time that has passed.
    commandTimeout: GIVE_UP_AFTER_MS,
    retryStrategy: () => (hasConnected ? RECONNECT_EVERY_MS : null),
  })
  redis.on('error', (error) => (firstError ??= error))
  await redis.connect().catch((error) => (firstError ??= error))
  // Refused its database, ioredis only emits an error, and goes on in database 0.
  if (firstError) {
    redis.disconnect()
    throw redisFailure(url, firstError)
  }
  hasConnected = true
  return redis
}

/** Given the URL itself, ioredis lets a query overrule our options, reads a bad database as 0, and sends no SNI. */
function addressOf(url: string): Pick<RedisOptions, 'host' | 'port' | 'db' | 'username' | 'password' | 'tls'> {
  const { protocol, hostname, port, pathname, search, hash, username, password } = new URL(url)
  if (hostname === '' || !/^(\/\d*)?$/.test(pathname + search + hash)) {
    // An unescaped / or # turns part of a password into the host, so none of the URL is shown.
    const form = 'redis[s]://[USER:PASSWORD@]HOST[:PORT][/NUMBER], with any / ? # in the password percent-encoded'
    throw new CrawlError('BAD_OPTION', `\`redis\` must have the form ${form}.`)
  }
  const host = hostname.replace(/^\[|\]$/g, '')
  return {
    host,
    port: Number(port || 6379),
    db: Number(pathname.slice(1)),
    username: percentDecode(username),
    password: percentDecode(password),
    ...(protocol === 'rediss:' && { tls: isIP(host) ? {} : { servername: host } }),
  }
}

/** BullMQ would only print a warning, once for each of its connections. */
export async function refuseEviction(redis: Redis): Promise<void> {
  const memory = await redis.info('memory')
  const policy = /^maxmemory_policy:(allkeys\S+)/m.exec(memory)?.[1]
  if (!policy || /^maxmemory:0\s/m.test(memory)) return
  throw new CrawlError(
    'REDIS_FAILED',
    `That Redis drops keys when it is full (${policy}), which would lose pages. Set its maxmemory-policy to noeviction.`,
  )
}
