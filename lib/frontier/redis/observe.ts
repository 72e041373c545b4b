import type { HostSize, Totals } from '../frontier.js'
import { readTotals } from './changes.js'
import { connect, redisFailure } from './connection.js'
import { Link } from './link.js'

/** Reads a shared crawl's counts, and the rows of one table, without joining it. Undefined if there is no such crawl. */
export async function observe<Row>(
  url: string,
  name: string,
  table: string,
): Promise<{ totals: Totals; largestHosts: HostSize[]; rows: Row[] } | undefined> {
  const link = new Link(await connect(url), url, name)
  try {
    const counts = Object.entries(await link.redis.hgetall(link.key('totals'))).flat()
    if (counts.length === 0) return undefined
    const rows = (await link.redis.hvals(link.key(`table:${table}`))).map((json) => JSON.parse(json))
    return { totals: readTotals(counts).totals, largestHosts: await link.largestHosts(), rows }
  } catch (error) {
    throw redisFailure(url, error)
  } finally {
    link.redis.disconnect()
  }
}
