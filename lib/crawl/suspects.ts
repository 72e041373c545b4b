import { closeSync, existsSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { writeFailure } from '../errors.js'
import { writeAtomically } from '../files.js'

const JOURNAL = 'crawlpipe-in-hand'
const MAX_JOURNAL_BYTES = 2 ** 20
/** Pages that a stream dropped in silence would otherwise stay in hand for ever. */
const MAX_IN_HAND = 256
/** Once among others, and twice alone. */
const STRIKES_TO_SET_ASIDE = 3
const IDLE_LOOK_MS = 10

/**
 * Finds a page that keeps killing the process, without blaming one that was only present at a kill from outside.
 *
 * The journal exists while a crawl runs, so finding it means that the last run died. Only then are pages noted in it,
 * from when their response is complete until they are written: waiting on the network harms nobody. Those in hand at
 * the next death are suspects, and go through the pipeline alone, where an innocent one is cleared within moments.
 *
 * Its first line gives the strikes so far, as JSON. The others are `+URL` and `-URL`.
 */
export class Suspects {
  readonly isWatchful: boolean
  readonly #path: string
  readonly #strikes: Map<string, number>
  readonly #inHand = new Set<string>()
  #fd: number | undefined
  #bytes = 0
  /** Settles when no suspect is in the pipeline or waiting for it. */
  #solitude: Promise<void> | undefined

  constructor(folder: string | undefined, isFresh: boolean) {
    this.#path = folder === undefined ? '' : join(folder, JOURNAL)
    this.isWatchful = folder !== undefined && !isFresh && existsSync(this.#path)
    this.#strikes = this.isWatchful ? strikesIn(readFileSync(this.#path, 'utf8')) : new Map()
  }

  start(): void {
    if (this.#path) this.#rewrite()
  }

  isCulprit(url: string): boolean {
    return this.isWatchful && (this.#strikes.get(url) ?? 0) >= STRIKES_TO_SET_ASIDE
  }

  /** Resolves when a fetched page may go on. `isIdle` says whether the pipeline after the fetch is empty. */
  async admit(url: string, isIdle: () => boolean): Promise<void> {
    while (this.#solitude) await this.#solitude
    if (!this.#strikes.has(url) || this.isCulprit(url)) return this.#take(url)
    const emptied = async (): Promise<void> => {
      do await sleep(IDLE_LOOK_MS)
      while (this.#inHand.size > 0 && this.#fd !== undefined && !isIdle())
      for (const other of this.#inHand) this.clear(other)
    }
    const taken = emptied().then(() => this.#take(url))
    this.#solitude = taken
      .then(emptied)
      .catch(() => {})
      .then(() => (this.#solitude = undefined))
    return taken
  }

  /** The page has passed through without harm. */
  clear(url: string): void {
    if (!this.#inHand.delete(url)) return
    if (!this.isCulprit(url)) this.#strikes.delete(url)
    this.#note(`-${url}\n`)
  }

  /** The run is ending on purpose, so no page is to blame for what follows. */
  dismiss(): void {
    if (this.#fd === undefined) return
    closeSync(this.#fd)
    this.#fd = undefined
    rmSync(this.#path, { force: true })
  }

  #take(url: string): void {
    if (this.isCulprit(url)) return
    const [oldest] = this.#inHand
    if (oldest !== undefined && this.#inHand.size >= MAX_IN_HAND) this.clear(oldest)
    this.#inHand.add(url)
    this.#note(`+${url}\n`)
  }

  // Not synced: it has only to outlive the process, and a power cut is no page's fault.
  #note(line: string): void {
    if (this.#fd === undefined) return
    if (this.#bytes > MAX_JOURNAL_BYTES) return this.#rewrite()
    this.#guard(() => (this.#bytes += writeSync(this.#fd as number, line)))
  }

  #rewrite(): void {
    this.#guard(() => {
      const lines = [JSON.stringify([...this.#strikes]), ...[...this.#inHand].map((url) => `+${url}`)]
      writeAtomically(this.#path, `${lines.join('\n')}\n`)
      if (this.#fd !== undefined) closeSync(this.#fd)
      this.#fd = openSync(this.#path, 'a')
      this.#bytes = 0
    })
  }

  #guard(write: () => unknown): void {
    try {
      write()
    } catch (error) {
      throw writeFailure(this.#path, error)
    }
  }
}

function strikesIn(journal: string): Map<string, number> {
  // The last piece is empty, or a line that was cut short.
  const [first = '', ...lines] = journal.split('\n').slice(0, -1)
  let strikes: Map<string, number>
  try {
    strikes = new Map(JSON.parse(first))
  } catch {
    return new Map()
  }
  const inHand = new Set<string>()
  for (const line of lines) {
    const url = line.slice(1)
    if (line.startsWith('+')) inHand.add(url)
    else for (const held of [inHand, strikes]) held.delete(url)
  }
  for (const url of inHand) strikes.set(url, (strikes.get(url) ?? 0) + 1)
  return strikes
}
