// Opening a stored crawl, and bringing it into line with the options of this run.
import { existsSync, rmSync, statSync } from 'node:fs'
import { readCookieFile } from '../fetch/cookies.js'
import type { Ended, Frontier } from '../frontier/frontier.js'
import { LevelFrontier } from '../frontier/level/level-frontier.js'
import type { CrawlOptions, Settings } from '../options/options.js'
import { checkTogether, settingsFrom } from '../options/settings.js'
import {
  inheriting,
  optionsToStore,
  refuseDisagreement,
  refuseInconsistent,
  selectsOtherUrls,
} from '../options/stored.js'
import { UrlShapes } from '../traps/shapes.js'
import { revisitOf } from './revisits.js'
import { Session } from './session.js'
import { openShared, sharedOptions } from './shared.js'
import { Suspects } from './suspects.js'

/** The one table that `fresh` keeps: it says which file is ours to empty. */
export const OUTPUT_TABLE = 'output'

export const SHAPES_TABLE = 'shapes'

interface Course {
  options: CrawlOptions
  /** Skipped URLs up to this `seq` have had their records. */
  skippedUpTo: number
  refresh?: 'queueing' | 'running' | undefined
  /** Names the cookie file as it was when last read. Reading it again would undo what the site has set since. */
  cookieFile?: string | undefined
}

export interface OpenedCrawl {
  session: Session
  /** Whether this run begins a new round of records, which may go to a new file. */
  beginsRound: boolean
  /** Nothing has been fetched: the crawl is new, or was cleared by `fresh` in this run or one that was cut short. */
  isFresh: boolean
  /** Makes the stored crawl that of this run. Until then nothing has been changed, and the run may still be refused. */
  prepare(): Promise<void>
  /** The skipped URLs that no finished run has given. */
  newlySkipped(): AsyncIterable<Ended>
  /** Everything has been delivered. */
  finish(): void
  close(): Promise<void>
}

export async function openStored(given: CrawlOptions): Promise<OpenedCrawl> {
  const asGiven = settingsFrom(given)
  asGiven.signal?.throwIfAborted()
  if (asGiven.cookies) readCookieFile(asGiven.cookies)
  let isUnused = asGiven.state !== undefined && !existsSync(asGiven.state)
  const frontier = await openFrontier(asGiven)
  const close = async (): Promise<void> => {
    await frontier.close()
    // A run that was refused leaves nothing behind.
    if (isUnused) rmSync(asGiven.state as string, { recursive: true, force: true })
  }
  try {
    const courses = frontier.table<Course>('course')
    const stored = await courses.get('')
    const options = stored && (asGiven.inherit || frontier.isShared) ? inheriting(stored.options, given) : given
    const settings = checkTogether({ ...settingsFrom(options), state: asGiven.state })
    if (stored) refuseInconsistent(stored.options, settings)
    if (stored && frontier.workers > 1) refuseDisagreement(stored.options, settings)
    const shapes = new UrlShapes(await frontier.table(SHAPES_TABLE).get(''))
    const session = new Session(frontier, settings, new Suspects(settings.state, !stored), shapes)
    await session.cookies.open()

    const refresh = stored?.refresh ?? (settings.refresh ? 'queueing' : undefined)
    session.isRefreshing = refresh !== undefined
    const course: Course = {
      options: optionsToStore(frontier.isShared ? sharedOptions(options) : options),
      refresh: refresh && 'running',
      skippedUpTo: stored?.skippedUpTo ?? 0,
    }
    const prepare = async (): Promise<void> => {
      const reconsider = stored !== undefined && selectsOtherUrls(stored.options, settings)
      const wanted = { refresh: refresh === 'queueing', retryFailed: settings.retryFailed, reconsider }
      if (stored && Object.values(wanted).includes(true)) {
        // Nothing is fetched until this is done, so after a crash it can simply be done again.
        courses.put('', { ...stored, refresh })
        await frontier.requeue((ended) => revisitOf(ended, wanted, session.policy))
      }
      course.cookieFile = await loadCookies(session, stored?.cookieFile)
      courses.put('', course)
      session.suspects.start()
      isUnused = false
    }
    let { skippedUpTo } = course
    async function* newlySkipped(): AsyncGenerator<Ended> {
      for await (const ended of frontier.ended()) {
        if (!ended.skipped || ended.entry.seq <= course.skippedUpTo) continue
        skippedUpTo = Math.max(skippedUpTo, ended.entry.seq)
        yield ended
      }
    }
    const finish = (): void => courses.put('', { ...course, refresh: undefined, skippedUpTo })
    return {
      session,
      beginsRound: refresh === 'queueing' || settings.retryFailed,
      isFresh: !stored,
      prepare,
      newlySkipped,
      finish,
      close,
    }
  } catch (error) {
    await close().catch(() => {})
    throw error
  }
}

async function loadCookies({ settings, cookies }: Session, loaded: string | undefined): Promise<string | undefined> {
  const file = settings.cookies && statSync(settings.cookies, { throwIfNoEntry: false })
  if (!settings.cookies || !file) return loaded
  const version = `${file.size} ${file.mtimeMs}`
  if (version !== loaded) {
    for (const { url, cookie } of readCookieFile(settings.cookies)) await cookies.store(url, [cookie])
  }
  return version
}

function openFrontier(settings: Settings): Promise<Frontier> {
  const { redis, name, state, fresh } = settings
  if (redis === undefined) return LevelFrontier.open({ state, freshExcept: fresh ? OUTPUT_TABLE : undefined })
  // Before joining, and with the options given: a worker that cannot run should not be counted among the others.
  checkTogether({ ...settings, each: undefined, minScore: undefined, waitFor: undefined })
  return openShared(redis, name as string)
}
