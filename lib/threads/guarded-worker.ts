import { workerData } from 'piscina'
import { messageOf } from '../errors.js'
import type { PageFacts } from '../html/facts.js'
import { type Batch, bodiesOf, replyTo, sayLoaded } from './page-pool.js'
import { finishesWithin } from '../time-limit.js'

export type Guarded<Result> = Partial<Result> & { failure?: string }

// Many times what any real page needs, on a slow and busy machine.
const LIMIT_MS = 5000
const LIMIT_MS_A_MEGABYTE = 2000

const { module, maker, plan } = workerData as { module: string; maker: string; plan: unknown }
const read: (body: Buffer, page: PageFacts) => object = (await import(module))[maker](plan)
sayLoaded()

function attempt(body: Buffer, task: PageFacts): Guarded<object> {
  try {
    return read(body, task)
  } catch (error) {
    return { failure: messageOf(error) }
  }
}

export default function readBatch(batch: Batch<PageFacts>): unknown {
  const bodies = bodiesOf(batch)
  const limit = Math.ceil(LIMIT_MS + (LIMIT_MS_A_MEGABYTE * (batch.ends.at(-1) ?? 0)) / 2 ** 20)
  const results: Guarded<object>[] = []
  const readRest = (): void => {
    for (let at = results.length; at < bodies.length; at++)
      results.push(attempt(bodies[at] as Buffer, batch.tasks[at] as PageFacts))
  }
  // A limit costs a thread, so one serves the batch; a page is blamed only once it has had a whole one to itself.
  for (let first = 0; !finishesWithin(limit, readRest); first = results.length) {
    if (results.length > first) continue
    results.push({ failure: `it took over ${Math.round(limit / 1000)}s; a pattern or selector may be backtracking` })
  }
  return replyTo(batch, results)
}
