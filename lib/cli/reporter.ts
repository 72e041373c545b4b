import { openSync, writeSync } from 'node:fs'
import type { Crawl } from '../index.js'
import { usingFile } from './exit.js'
import { withFlagNames } from './flags.js'
import { progressLine } from './progress.js'
import { printable } from '../display.js'

const REDRAW_MS = 250
const LOG_EVERY_MS = 10_000

/** Everything that the command says goes through here, so that messages and the progress line do not collide. */
export class Reporter {
  readonly #timers: NodeJS.Timeout[] = []
  readonly #logFile: number | undefined
  #hasLine = false

  constructor(
    private readonly quiet: boolean,
    logPath: string | undefined,
  ) {
    if (logPath !== undefined) this.#logFile = usingFile('--log', 'written', () => openSync(logPath, 'a'))
  }

  /** Reports progress to the log, and on a live line unless records are going to the same terminal. */
  follow(crawl: Crawl): void {
    const every = (ms: number, report: (line: string) => void): void => {
      this.#timers.push(setInterval(() => report(progressLine(crawl.stats())), ms).unref())
    }
    if (this.#logFile !== undefined) {
      this.#log(`Started: ${progressLine(crawl.stats())}`)
      every(LOG_EVERY_MS, (line) => this.#log(line))
    }
    const sharesTerminal = crawl.settings.output === undefined && process.stdout.isTTY
    if (this.quiet || !process.stderr.isTTY || sharesTerminal) return
    every(REDRAW_MS, (line) => {
      process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`)
      this.#hasLine = true
    })
  }

  note(message: string): void {
    this.#log(message)
    if (!this.quiet) this.#print(message)
  }

  warn(message: string): void {
    this.#log(message)
    this.#print(`collect: ${message}`)
  }

  /** The error is printed where it is caught. */
  logAndThrow(error: unknown): never {
    this.#log(withFlagNames((error as Error).message))
    throw error
  }

  close(): void {
    for (const timer of this.#timers) clearInterval(timer)
    this.#clearLine()
  }

  #log(line: string): void {
    try {
      if (this.#logFile !== undefined) writeSync(this.#logFile, `${new Date().toISOString()} ${printable(line)}\n`)
    } catch {
      // A log that cannot be written is no reason to end a crawl.
    }
  }

  #print(line: string): void {
    this.#clearLine()
    process.stderr.write(`${printable(line)}\n`)
  }

  #clearLine(): void {
    if (this.#hasLine) process.stderr.write('\r\x1b[K')
    this.#hasLine = false
  }
}
