import type { Level } from 'level'
import { codeOf, messageOf, writeFailure } from '../../errors.js'
import { seqKey } from '../rules.js'
import { damaged, type StateFolder } from './folder.js'
import { after, COMMITS } from './keys.js'

const COMMIT_INTERVAL_MS = 250
const COMMIT_KEYS = 20_000
const SCAN_ROWS = 1000

/**
 * LevelDB with grouped commits. Changes are visible to `get` at once, and reach the disk together, as one atomic
 * batch. With one writer and synchronous reads, nothing can come between looking a key up and storing it.
 */
export class Store {
  /** Runs just before a batch is closed, to add what is cheaper to write once. */
  beforeCommit: () => void = () => {}
  onFailure: (error: Error) => void = () => {}

  readonly #folder: StateFolder
  readonly #db: Level
  /** Undefined stands for a deletion. Values are encoded at the commit, so they must not change meanwhile. */
  #waiting = new Map<string, unknown>()
  #writing = new Map<string, unknown>()
  readonly #neverWritten = new Set<string>()
  #commits: number
  #lastCommit: Promise<void> = Promise.resolve()
  #nextCommit: Promise<void> | undefined
  #timer: NodeJS.Timeout | undefined

  private constructor(folder: StateFolder, commits: number) {
    this.#folder = folder
    this.#db = folder.db
    this.#commits = commits
  }

  static async open(folder: StateFolder): Promise<Store> {
    const store = new Store(folder, 0)
    // LevelDB passes over a damaged stretch of its log in silence. Each commit deletes the number of the one before,
    // so a gap leaves a number too many behind, and a lost beginning takes the 0 with it.
    const numbers = await store.read<number>(COMMITS, after(COMMITS), 3)
    if (numbers.length > 2 || numbers[0]) throw damaged(folder.path, new Error('some of its log is missing'))
    store.#commits = numbers[1] ?? 0
    return store
  }

  get<Value>(key: string): Value | undefined {
    if (this.#waiting.has(key)) return this.#waiting.get(key) as Value | undefined
    if (this.#writing.has(key)) return this.#writing.get(key) as Value | undefined
    try {
      const value = this.#db.getSync(key)
      return value === undefined ? undefined : JSON.parse(value)
    } catch (error) {
      throw this.#readFailure(error)
    }
  }

  put(key: string, value: unknown): void {
    this.#waiting.set(key, value)
    this.commitSoon()
    if (this.#waiting.size === COMMIT_KEYS) this.#commitInBackground()
  }

  /** Puts a key that is known not to be stored. If it is deleted before the commit, the disk never hears of it. */
  create(key: string, value: unknown): void {
    if (!this.#waiting.has(key)) this.#neverWritten.add(key)
    this.put(key, value)
  }

  delete(key: string): void {
    if (this.#neverWritten.delete(key)) this.#waiting.delete(key)
    else this.put(key, undefined)
  }

  /** The first values from `gte` and before `lt`, with every change made before the call. */
  async read<Value>(gte: string, lt: string, limit: number): Promise<Value[]> {
    await this.commit()
    try {
      return (await this.#db.values({ gte, lt, limit }).all()).map((value) => JSON.parse(value))
    } catch (error) {
      throw this.#readFailure(error)
    }
  }

  /** Every row under a prefix, as they stood at the call. The caller may make changes as it goes. */
  scan<Value>(prefix: string): AsyncGenerator<Value[]> {
    return this.#walk('values', prefix, (row) => JSON.parse(row))
  }

  keys(prefix: string): AsyncGenerator<string[]> {
    return this.#walk('keys', prefix, (key) => key)
  }

  /** Not atomic: the caller keeps a note of its intent until this is done. */
  async clear(gte: string, lt: string): Promise<void> {
    await this.commit()
    await this.#db.clear({ gte, lt }).catch((error) => Promise.reject(writeFailure(this.#folder.path, error)))
  }

  /** After one commit has failed, all later ones do: the disk keeps a prefix of the changes. */
  commit(): Promise<void> {
    this.#nextCommit ??= this.#lastCommit = this.#lastCommit.then(() => this.#write())
    return this.#nextCommit
  }

  commitSoon(): void {
    this.#timer ??= setTimeout(() => this.#commitInBackground(), COMMIT_INTERVAL_MS)
  }

  congestion(): Promise<void> | undefined {
    return this.#waiting.size >= COMMIT_KEYS ? this.commit() : undefined
  }

  async close(): Promise<void> {
    try {
      if (this.#folder.durable) await this.commit()
    } finally {
      this.onFailure = () => {}
      await this.#lastCommit.catch(() => {})
      clearTimeout(this.#timer)
      await this.#folder.close()
    }
  }

  async *#walk<Item>(part: 'keys' | 'values', prefix: string, decode: (text: string) => Item): AsyncGenerator<Item[]> {
    await this.commit()
    const range: object = { gte: prefix, lt: after(prefix), highWaterMarkBytes: 2 ** 20 }
    const texts = part === 'keys' ? this.#db.keys(range) : this.#db.values(range)
    try {
      for (let some = await texts.nextv(SCAN_ROWS); some.length > 0; some = await texts.nextv(SCAN_ROWS)) {
        yield some.map(decode)
        await this.congestion()
      }
    } catch (error) {
      throw this.#readFailure(error)
    } finally {
      await texts.close()
    }
  }

  #commitInBackground(): void {
    this.commit().catch((error) => this.onFailure(error))
  }

  async #write(): Promise<void> {
    this.beforeCommit()
    this.#nextCommit = undefined
    clearTimeout(this.#timer)
    this.#timer = undefined
    if (this.#waiting.size === 0) return
    this.#writing = this.#waiting
    this.#waiting = new Map()
    this.#neverWritten.clear()
    try {
      const batch = this.#db.batch()
      for (const [key, value] of this.#writing) {
        if (value === undefined) batch.del(key)
        else batch.put(key, JSON.stringify(value))
      }
      if (this.#commits === 0) batch.put(COMMITS + seqKey(0), '0')
      else batch.del(COMMITS + seqKey(this.#commits))
      batch.put(COMMITS + seqKey(++this.#commits), String(this.#commits))
      await batch.write({ sync: this.#folder.durable })
    } catch (error) {
      throw writeFailure(this.#folder.path, error)
    }
    this.#writing = new Map()
  }

  #readFailure(error: unknown): unknown {
    const isCutShort = /^IO error: .*: Invalid argument$/.test(messageOf(error))
    const isDamage = isCutShort || error instanceof SyntaxError || codeOf(error) === 'LEVEL_CORRUPTION'
    return isDamage ? damaged(this.#folder.path, error) : error
  }
}
