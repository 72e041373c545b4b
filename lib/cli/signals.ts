import type { Crawl } from '../index.js'
import { EXIT } from './exit.js'

/** By now the crawl has cut its requests off, so only a stalled reader can be holding it. */
const DRAIN_LIMIT_MS = 5000

type StopSignal = 'SIGINT' | 'SIGTERM'

/** The first signal drains the crawl. A second ends the process at once, which is as safe as any other kill. */
export function stopOnSignals(
  crawl: Crawl,
  say: (message: string) => void,
  advice: string,
): () => StopSignal | undefined {
  let received: StopSignal | undefined
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    const quit = (): never => {
      say(advice)
      return process.exit(EXIT[signal])
    }
    process.on(signal, () => {
      if (received) quit()
      received = signal
      say('Stopping. Send the signal again to stop at once.')
      crawl.stop()
      setTimeout(quit, DRAIN_LIMIT_MS).unref()
    })
  }
  return () => received
}
