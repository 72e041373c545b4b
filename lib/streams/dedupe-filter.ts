import type { Transform } from 'node:stream'
import type { Frontier } from '../frontier/frontier.js'
import { LevelFrontier } from '../frontier/level/level-frontier.js'
import type { CrawlOptions } from '../options/options.js'
import { readOptions } from '../options/settings.js'
import { resolveUrl } from '../url/resolve.js'
import { serial } from './serial.js'

export type DedupeOptions = Pick<CrawlOptions, 'state'>

/**
 * Passes each URL once: strings, or records with a `url`. With `state`, once across runs. URLs count as seen for later
 * runs only when this stream has been read to its end, so a run that fails or is killed loses none.
 */
export function dedupe(options: DedupeOptions = {}): Transform {
  const { state } = readOptions(options)
  let opening: Promise<Run> | undefined

  const stream = serial(async (record) => {
    const { frontier, number, finished } = await (opening ??= openRun(state))
    const written = String((record as { url?: unknown }).url ?? record)
    const url = resolveUrl(written) ?? written
    const seen = frontier.table<number>('dedupe')
    const seenIn = await seen.get(url)
    if (seenIn !== undefined && (seenIn === number || (await finished(seenIn)))) return undefined
    seen.put(url, number)
    await frontier.congestion()
    return record
  })
  stream._destroy = (error, done): void => {
    Promise.resolve(opening)
      .then((run) => run?.close(stream.readableEnded))
      .then(
        () => done(error),
        (failure) => done(error ?? failure),
      )
  }
  return stream
}

interface Run {
  frontier: Frontier
  number: number
  finished(this: void, run: number): Promise<boolean>
  close(hasFinished: boolean): Promise<void>
}

const closing = new Map<string | undefined, Promise<void>>()

async function openRun(state: string | undefined): Promise<Run> {
  // A pipeline resolves without waiting for a stream in its middle to close, and the next may open the same folder.
  await closing.get(state)
  const frontier = await LevelFrontier.open({ state })
  const runs = frontier.table<number>('dedupe runs')
  const number = ((await runs.get('latest')) ?? 0) + 1
  runs.put('latest', number)
  return {
    frontier,
    number,
    finished: async (run) => (await runs.get(String(run))) !== undefined,
    close(hasFinished) {
      if (hasFinished) runs.put(String(number), number)
      const closed = frontier.close()
      closing.set(
        state,
        closed.catch(() => {}),
      )
      return closed
    },
  }
}
