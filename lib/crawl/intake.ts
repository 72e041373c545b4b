import { setImmediate, setTimeout } from 'node:timers/promises'
import type { Entry, Sighting } from '../frontier/frontier.js'
import { seedItems } from '../seeds/lines.js'
import { type Seed, SeedParser } from '../seeds/parse.js'
import { seedRank } from './guide.js'
import { MAX_URL_LENGTH } from '../url/limits.js'
import type { Session } from './session.js'
import { SEEDS_TABLE } from './tables.js'

export type Seeds = string | Iterable<unknown> | AsyncIterable<unknown>

/** How far reading may run ahead of fetching, so that an endless source cannot fill the disk. */
const MAX_SEEDS_AHEAD = 2_000_000
const SLICE = 2000

export function seedEntry({ url, httpFallback, input }: Seed, keepsInput: boolean, rank = 0): Entry {
  return { url, rank, depth: 0, seed: url, httpFallback, input: keepsInput ? input : undefined }
}

/** Stores the seeds as they arrive. */
export async function takeSeeds(seeds: Seeds, session: Session, signal: AbortSignal): Promise<void> {
  const { frontier, sites, run, settings } = session
  const parser = new SeedParser(settings.render)
  const kept = settings.state === undefined ? undefined : frontier.table<Entry>(SEEDS_TABLE)
  let lines = 0
  const isFarAhead = (): boolean => Math.min(frontier.totals.queued, run.seeds - run.seedsFetched) > MAX_SEEDS_AHEAD

  for await (const items of seedItems(seeds)) {
    for (let start = 0; start < items.length && !signal.aborted; start += SLICE) {
      const sightings: Sighting[] = []
      for (const item of items.slice(start, start + SLICE)) {
        lines++
        const parsed = parser.parse(item)
        if (!parsed) continue
        if ('problem' in parsed) session.warn(`line ${lines} is not a seed: ${parsed.problem}`)
        else if (parsed.seed.url.length > MAX_URL_LENGTH) {
          session.warn(`line ${lines} is not a seed: the URL is over ${MAX_URL_LENGTH} characters long`)
        } else {
          await sites.add(parsed.seed)
          const entry = seedEntry(parsed.seed, settings.seedsOnly, seedRank(settings))
          kept?.put(entry.url, { ...entry })
          sightings.push({ entry })
        }
      }
      if (signal.aborted) break
      frontier.add(sightings)
      run.seeds += sightings.length
      await (frontier.congestion() ?? setImmediate())
    }
    // What has left a pipe is nowhere else, so it is made safe before more is read.
    if (isPipe(seeds) && !signal.aborted) await frontier.commit()
    while (isFarAhead() && !signal.aborted) await setTimeout(1000)
    if (signal.aborted) break
  }
}

function isPipe(seeds: Seeds): boolean {
  return (seeds as { readableObjectMode?: boolean }).readableObjectMode === false
}
