// Opening a stored crawl, and bringing it into line with the options of this run.
import { existsSync, rmSync, statSync } from 'node:fs'
import { readCookieFile } from '../fetch/cookies.js'
import type { Ended, Entry, Frontier } from '../frontier/frontier.js'
import { LevelFrontier } from '../frontier/level/level-frontier.js'
import type { CrawlOptions, Settings } from '../options/options.js'
import { checkTogether, refuseExclusive, settingsFrom } from '../options/settings.js'
import {
  inheriting,
  optionsToStore,
  refuseDisagreement,
  refuseInconsistent,
  selectsOtherUrls,
} from '../options/stored.js'
import { seedRank } from './guide.js'
import { UrlShapes } from '../traps/shapes.js'
import { revisitOf } from './revisits.js'
import { Session } from './session.js'
import { openShared, sharedOptions } from './shared.js'
import { Suspects } from './suspects.js'
import { COURSE_TABLE, keptByFresh, OPTIONS_TABLE, SEEDS_TABLE, SHAPES_TABLE } from './tables.js'

interface Course {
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
  // What can be refused is refused before `fresh` has cleared anything.
  refuseExclusive(asGiven)
  if (!asGiven.inherit && !asGiven.redis) checkTogether(asGiven)
  if (asGiven.cookies) readCookieFile(asGiven.cookies)
  let isUnused = asGiven.state !== undefined && !existsSync(asGiven.state)
  const frontier = await openFrontier(asGiven)
  const close = async (): Promise<void> => {
    await frontier.close()
    // A run that was refused leaves nothing behind.
    if (isUnused) rmSync(asGiven.state as string, { recursive: true, force: true })
  }
  try {
    const crawl = await resume(frontier, given, asGiven)
    const prepare = async (): Promise<void> => {
      await crawl.prepare()
      isUnused = false
    }
    return { ...crawl, prepare, close }
  } catch (error) {
    await close().catch(() => {})
    throw error
  }
}

function openFrontier({ redis, name, state, fresh, inherit }: Settings): Promise<Frontier> {
  if (redis !== undefined && name !== undefined) return openShared(redis, name)
  return LevelFrontier.open({ state, freshExcept: fresh ? keptByFresh(inherit) : undefined })
}

async function resume(frontier: Frontier, given: CrawlOptions, asGiven: Settings): Promise<Omit<OpenedCrawl, 'close'>> {
  const [courses, lastOptions] = [frontier.table<Course>(COURSE_TABLE), frontier.table<CrawlOptions>(OPTIONS_TABLE)]
  const [stored, kept] = [await courses.get(''), await lastOptions.get('')]
  const before = kept ?? {}
  const options = asGiven.inherit || frontier.isShared ? inheriting(before, given) : given
  const settings = checkTogether({ ...settingsFrom(options), state: asGiven.state })
  if (stored) refuseInconsistent(before, settings)
  if (stored && frontier.workers > 1) refuseDisagreement(before, settings)
  const shapes = new UrlShapes(await frontier.table(SHAPES_TABLE).get(''))
  const session = new Session(frontier, settings, new Suspects(settings.state, !stored), shapes)
  await session.cookies.open()

  const refresh = stored?.refresh ?? (settings.refresh ? 'queueing' : undefined)
  session.isRefreshing = refresh !== undefined
  const course: Course = { refresh: refresh && 'running', skippedUpTo: stored?.skippedUpTo ?? 0 }
  let { skippedUpTo } = course
  return {
    session,
    beginsRound: refresh === 'queueing' || settings.retryFailed,
    isFresh: !stored,
    // Nothing is fetched until this is done, so after a crash it can simply be done again.
    async prepare() {
      const wanted = {
        refresh: refresh === 'queueing',
        retryFailed: settings.retryFailed,
        reconsider: selectsOtherUrls(before, settings),
      }
      if (!stored && kept) await replantSeeds(session)
      if (stored && Object.values(wanted).includes(true)) {
        courses.put('', { ...stored, refresh })
        await frontier.requeue((ended) => revisitOf(ended, wanted, session.policy))
      }
      course.cookieFile = await loadCookies(session, stored?.cookieFile)
      courses.put('', course)
      lastOptions.put('', optionsToStore(frontier.isShared ? sharedOptions(options) : options))
      session.suspects.start()
    },
    async *newlySkipped() {
      for await (const ended of frontier.ended()) {
        if (!ended.skipped || ended.entry.seq <= course.skippedUpTo) continue
        skippedUpTo = Math.max(skippedUpTo, ended.entry.seq)
        yield ended
      }
    },
    finish: () => courses.put('', { ...course, refresh: undefined, skippedUpTo }),
  }
}

/** Queues the seeds that `fresh` has kept. */
async function replantSeeds({ frontier, settings }: Session): Promise<void> {
  for await (const entry of frontier.table<Entry>(SEEDS_TABLE).values()) {
    frontier.add([{ entry: Object.assign(entry, { rank: seedRank(settings) }) }])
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
