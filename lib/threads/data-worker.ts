import { workerData } from 'piscina'
import { messageOf } from '../errors.js'
import { createExtractor } from '../extract/extractor.js'
import type { Extraction } from '../extract/plan.js'
import { type Batch, bodiesOf, replyTo } from './page-pool.js'
import { finishesWithin } from './time-limit.js'

export type DataTask = Parameters<ReturnType<typeof createExtractor>>[1]
export type DataResult = Extraction & { failure?: string }

// Many times what any real page needs, on a slow and busy machine.
const LIMIT_MS = 5000
const LIMIT_MS_A_MEGABYTE = 2000

const extract = createExtractor(workerData)

function attempt(body: Buffer, task: DataTask): DataResult {
  try {
    return extract(body, task)
  } catch (error) {
    return { failure: messageOf(error) }
  }
}

export default function extractBatch(batch: Batch<DataTask>): unknown {
  const bodies = bodiesOf(batch)
  const limit = Math.ceil(LIMIT_MS + (LIMIT_MS_A_MEGABYTE * (batch.ends.at(-1) ?? 0)) / 2 ** 20)
  const results: DataResult[] = []
  const extractRest = (): void => {
    for (let at = results.length; at < bodies.length; at++)
      results.push(attempt(bodies[at] as Buffer, batch.tasks[at] as DataTask))
  }
  // A limit costs a thread, so one serves the batch; a page is blamed only once it has had a whole one to itself.
  for (let first = 0; !finishesWithin(limit, extractRest); first = results.length) {
    if (results.length > first) continue
    results.push({ failure: `it took over ${Math.round(limit / 1000)}s; a pattern or selector may be backtracking` })
  }
  return replyTo(batch, results)
}
