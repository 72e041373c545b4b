// The database admits one process, so a running crawl tells others about itself through a small file.
import { readFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { CrawlError, codeOf } from '../errors.js'
import { writeAtomically } from '../files.js'
import { holdsCrawl } from '../frontier/level/folder.js'
import { emptyTotals } from '../frontier/rules.js'
import type { CrawlOptions } from '../options/options.js'
import { checkTogether, settingsFrom } from '../options/settings.js'
import type { Session } from './session.js'
import { loadObserver } from './shared.js'
import type { CrawlStats } from './stats.js'

const STATUS = 'crawlpipe-status.json'
const WORKERS_TABLE = 'workers'
export const STATUS_EVERY_MS = 1000
/** A process that has been silent this long has died, and its number has gone to another. */
const STALE_MS = 60_000

export interface CrawlStatus extends Partial<Pick<CrawlStats, 'run' | 'end'>>, Omit<CrawlStats, 'run' | 'end'> {
  running: boolean
  /** Of a shared crawl. */
  workers?: number
  pid?: number
  machine?: string
  /** When the figures were taken. After a kill they are up to a second old. */
  updatedAt?: string
}

export function publishStatus({ settings, frontier }: Session, stats: CrawlStats, running: boolean): void {
  const status: CrawlStatus = {
    running,
    ...stats,
    pid: process.pid,
    machine: hostname(),
    updatedAt: new Date().toISOString(),
  }
  if (frontier.isShared)
    frontier.table(WORKERS_TABLE).put(`${status.machine} ${status.pid}`, running ? status : undefined)
  const folder = settings.state
  if (folder === undefined) return
  try {
    writeAtomically(join(folder, STATUS), `${JSON.stringify(status)}\n`)
  } catch {
    // Nothing depends on it, and whatever stopped this write will stop the next commit, which is reported.
  }
}

/** How a stored crawl stands, running or not. Give its state folder, its output file, or where it is shared. */
export async function crawlStatus(where: string | Pick<CrawlOptions, 'redis' | 'name'>): Promise<CrawlStatus> {
  if (typeof where === 'string') return localStatus(where)
  const { redis = '', name = '' } = checkTogether(settingsFrom(where))
  const seen = await (await loadObserver()).observe<CrawlStatus>(redis, name, WORKERS_TABLE)
  if (!seen) throw new CrawlError('NO_CRAWL', `That Redis holds no crawl called ${name}. Check \`name\`.`)
  const workers = seen.rows.filter(isAlive)
  const sum = (field: 'rate' | 'inFlight'): number => workers.reduce((total, worker) => total + worker[field], 0)
  return {
    running: workers.length > 0,
    workers: workers.length,
    ...seen.totals,
    rate: sum('rate'),
    inFlight: sum('inFlight'),
    largestHosts: seen.largestHosts,
    sleeping: workers.flatMap(({ sleeping }) => sleeping),
    shapes: workers[0]?.shapes ?? [],
    end: workers.length > 0 ? undefined : seen.totals.queued > 0 ? 'stopped' : 'finished',
  }
}

function localStatus(path: string): CrawlStatus {
  const folder = [path, `${path}.state`].find(holdsCrawl)
  if (!folder)
    throw new CrawlError('NO_CRAWL', `There is no crawl in ${path}. Give its state folder, or its output file.`)
  let status: CrawlStatus
  try {
    status = JSON.parse(readFileSync(join(folder, STATUS), 'utf8'))
  } catch {
    status = { running: false, ...emptyTotals(), rate: 0, inFlight: 0, sleeping: [], largestHosts: [], shapes: [] }
  }
  if (status.running && isAlive(status)) return status
  const sleeping = status.sleeping.filter(({ until }) => Date.parse(until) > Date.now())
  return { ...status, running: false, pid: undefined, rate: 0, inFlight: 0, sleeping }
}

function isAlive({ pid = 0, machine, updatedAt = '' }: CrawlStatus): boolean {
  if (Date.now() - Date.parse(updatedAt) > STALE_MS) return false
  try {
    return machine !== hostname() || process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) === 'EPERM'
  }
}
