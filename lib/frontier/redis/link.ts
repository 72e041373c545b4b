import { randomUUID } from 'node:crypto'
import type { Redis } from 'ioredis'
import { CrawlError } from '../../errors.js'
import type { HostSize, Totals } from '../frontier.js'
import { emptyTotals } from '../rules.js'
import { type Change, Changes, readTotals } from './changes.js'
import { exchanger, type Questions, type Reply, type Request, type UnsentTurn } from './exchange.js'
import { type Command, prefixOf, REDIS_FORMAT } from './keys.js'

const SCAN_ROWS = 1000
const LARGEST_HOSTS = 10

export type EndedTurn = Omit<Request['turns'][number], 'id'>

/** A worker's line to the crawl's keys, and what it last heard of the whole crawl. */
export class Link {
  readonly worker = randomUUID()
  readonly prefix: string
  totals: Totals = emptyTotals()
  /** How many entries have ever been queued. Workers that are idle at the same count have all seen the same end. */
  added = 0
  isEveryoneIdle = false
  workers = 0
  readonly #exchange: (request: Request) => Promise<Reply | undefined>
  #turnIds = 0
  #requests = 0

  constructor(
    readonly redis: Redis,
    readonly url: string,
    private readonly name: string,
  ) {
    this.prefix = prefixOf(name)
    this.#exchange = exchanger(redis, this.prefix)
  }

  /** Begins the crawl, if it is new. */
  async join(): Promise<void> {
    await this.redis.hsetnx(this.key('totals'), 'format', REDIS_FORMAT)
    if (Number(await this.redis.hget(this.key('totals'), 'format')) <= REDIS_FORMAT) return
    throw new CrawlError('STATE_TOO_NEW', `The crawl ${this.name} was made by a newer crawlpipe. Use that version.`)
  }

  key(name: string): string {
    return `${this.prefix}:${name}`
  }

  /** Makes the changes, all or none, against the rows as they are then. `ended` are turns that this worker gives up. */
  async exchange(batch: Change[], ended: EndedTurn[], questions: Questions): Promise<Reply> {
    const ids = [...new Set(batch.flatMap(({ id }) => id ?? []))]
    const lastSeq = ids.length > 0 ? (await this.redis.incrby(this.key('seq'), batch.length)) - batch.length : 0
    for (;;) {
      const rows = ids.length > 0 ? await this.redis.hmget(this.key('urls'), ids as never) : []
      const changes = new Changes(new Map(ids.map((id, at) => [id, rows[at] ?? null])), lastSeq)
      for (const change of batch) change.apply(changes)
      const hosts = [...ended, ...[...changes.grown].map((host) => ({ host }))]
      const turns = hosts.map((turn) => ({ ...turn, id: `${this.worker}-${this.#turnIds++}` }))
      const number = String(this.#requests++)
      const reply = await this.#exchange({ worker: this.worker, number, ...changes.request(), turns, ...questions })
      if (!reply) continue
      const { totals, added } = readTotals(reply.totals)
      Object.assign(this, { totals, added, workers: reply.idleAt.length })
      this.isEveryoneIdle = reply.idleAt.every((at) => Number(at) === added)
      return reply
    }
  }

  /** Turns that a worker made but may have died before handing on. */
  async unsentTurns(): Promise<UnsentTurn[]> {
    const [, fields] = await this.redis.hscan(this.key('unsent'), 0, 'COUNT', SCAN_ROWS)
    return fields.filter((_, at) => at % 2 === 1).map((turn) => JSON.parse(turn))
  }

  async largestHosts(): Promise<HostSize[]> {
    const hosts = await this.redis.zrevrange(this.key('sizes'), 0, LARGEST_HOSTS - 1)
    const sizeOf = async (host: string): Promise<HostSize> => {
      const [pages, queued] = await Promise.all([
        this.redis.hget(this.key('pages'), host),
        this.redis.zcard(this.key(`queue:${host}`)),
      ])
      return { host, pages: Number(pages), queued }
    }
    return Promise.all(hosts.map(sizeOf))
  }

  async *scan(hash: string): AsyncGenerator<[field: string, value: string]> {
    for await (const fields of this.redis.hscanStream(this.key(hash), { count: SCAN_ROWS })) {
      for (let at = 0; at < fields.length; at += 2) yield [fields[at], fields[at + 1]]
    }
  }
}

export function doing(...commands: Command[]): Change {
  return { apply: (changes) => void changes.commands.push(...commands) }
}
