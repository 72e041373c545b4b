import type { Crawl } from '../index.js'
import { progressLine } from './progress.js'
import { printable } from './text.js'

const REDRAW_MS = 250
const RATE_WINDOW = 20

/** Everything that the command says goes through here, so that messages and the progress line do not collide. */
export class Reporter {
  #timer: NodeJS.Timeout | undefined
  #hasLine = false

  constructor(private readonly quiet: boolean) {}

  /** Shows a live line, unless records are going to the same terminal. */
  follow(crawl: Crawl): void {
    const sharesTerminal = crawl.settings.output === undefined && process.stdout.isTTY
    if (this.quiet || !process.stderr.isTTY || sharesTerminal) return
    const counts = [0]
    this.#timer = setInterval(() => {
      const stats = crawl.stats()
      if (counts.push(stats.run.fetched) > RATE_WINDOW) counts.shift()
      const rate = ((stats.run.fetched - (counts[0] ?? 0)) * 1000) / ((counts.length - 1) * REDRAW_MS)
      process.stderr.write(`\r${progressLine(stats, rate).slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`)
      this.#hasLine = true
    }, REDRAW_MS).unref()
  }

  note(message: string): void {
    if (!this.quiet) this.#print(message)
  }

  warn(message: string): void {
    this.#print(`collect: ${message}`)
  }

  close(): void {
    clearInterval(this.#timer)
    this.#clearLine()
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
