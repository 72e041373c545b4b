import type { Table } from '../frontier.js'
import { redisFailure } from './connection.js'
import { doing, type Link } from './link.js'
import type { Rounds } from './rounds.js'

/** Tables as hashes. A worker reads its own writes, though they have yet to reach Redis. */
export class Tables {
  readonly #unwritten = new Map<string, unknown>()

  constructor(
    private readonly link: Link,
    private readonly rounds: Rounds,
  ) {}

  table<Value>(name: string): Table<Value> {
    const hash = `table:${name}`
    return {
      get: (key) => this.#get(hash, key) as Promise<Value | undefined>,
      put: (key, value) => this.#put(hash, key, value),
      values: () => this.#values(hash) as AsyncIterable<Value>,
    }
  }

  async #get(hash: string, key: string): Promise<unknown> {
    if (this.#unwritten.has(`${hash} ${key}`)) return this.#unwritten.get(`${hash} ${key}`)
    try {
      const json = await this.link.redis.hget(this.link.key(hash), key)
      return json ? JSON.parse(json) : undefined
    } catch (error) {
      throw redisFailure(this.link.url, error)
    }
  }

  #put(hash: string, key: string, value: unknown): void {
    const place = `${hash} ${key}`
    this.#unwritten.set(place, value)
    const change = doing(value === undefined ? ['HDEL', hash, key] : ['HSET', hash, key, JSON.stringify(value)])
    change.settled = () => this.#unwritten.get(place) === value && this.#unwritten.delete(place)
    this.rounds.send(change)
  }

  async *#values(hash: string): AsyncGenerator {
    for await (const [, json] of this.link.scan(hash)) yield JSON.parse(json)
  }
}
