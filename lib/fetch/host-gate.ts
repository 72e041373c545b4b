import type { HttpResponse } from '../http/types.js'
import type { Settings } from '../options/options.js'
import { steadyClock } from '../schedule/clock.js'
import { Pace } from '../schedule/pace.js'
import { heed } from './retry.js'

interface Line {
  pace: Pace
  waiting: (() => void)[]
  inFlight: number
  unsent: number
  timer?: NodeJS.Timeout
}

/** How long an idle host's pace is remembered. */
const LINGER_MS = 10_000

/** Keeps a host's limit and delay over pages and a browser's requests together, since the scheduler sees only pages. */
export class HostGate {
  readonly #lines = new Map<string, Line>()
  #isClosed = false

  constructor(private readonly settings: Settings) {}

  /** Calls `send` when it is the host's turn. A `send` that makes no request gives undefined. */
  async pass<Response extends HttpResponse | undefined>(
    host: string,
    crawlDelay: number,
    send: (onSend: () => void) => Promise<Response>,
  ): Promise<Response> {
    const line = this.#lines.get(host) ?? {
      pace: new Pace(host, this.settings, { wakeAt: 0, pages: 0 }),
      waiting: [],
      inFlight: 0,
      unsent: 0,
    }
    const { pace } = line
    this.#lines.set(host, line)
    pace.obeyCrawlDelay(crawlDelay)
    await new Promise<void>((resolve) => {
      line.waiting.push(resolve)
      this.#advance(host, line)
    })
    const startedAt = steadyClock()
    let isSent = false
    const leave = (wait: number): void => {
      if (isSent) return
      isSent = true
      line.unsent--
      pace.pause(steadyClock(), wait)
      this.#advance(host, line)
    }
    try {
      const response = await send(() => leave(pace.interval))
      if (!response) return response
      leave(pace.interval)
      pace.pause(steadyClock(), heed(pace, response, startedAt, steadyClock()) ?? 0)
      return response
    } finally {
      leave(0)
      line.inFlight--
      this.#advance(host, line)
    }
  }

  /** Lets everything through, for a client that is closed to refuse. */
  close(): void {
    this.#isClosed = true
    for (const [host, line] of this.#lines) this.#advance(host, line)
  }

  #advance(host: string, line: Line): void {
    const { pace, waiting } = line
    const sleep = Math.max(0, Math.ceil(pace.wakeAt - steadyClock()))
    const hasRoom = (): boolean => sleep === 0 && line.inFlight < pace.window && !(line.unsent && pace.interval)
    while (waiting.length > 0 && (this.#isClosed || hasRoom())) {
      line.inFlight++
      line.unsent++
      waiting.shift()?.()
    }
    clearTimeout(line.timer)
    if (waiting.length > 0 && sleep > 0) line.timer = setTimeout(() => this.#advance(host, line), sleep)
    else if (line.inFlight === 0) line.timer = setTimeout(() => this.#lines.delete(host), sleep + LINGER_MS).unref()
  }
}
