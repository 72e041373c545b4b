// The database admits one process, so a running crawl tells others about itself through a small file.
import { readFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { CrawlError, codeOf } from '../errors.js'
import { writeAtomically } from '../files.js'
import { holdsCrawl } from '../frontier/level/folder.js'
import { emptyTotals } from '../frontier/rules.js'
import type { CrawlStats } from './stats.js'

const STATUS = 'crawlpipe-status.json'
export const STATUS_EVERY_MS = 1000
/** A process that has been silent this long has died, and its number has gone to another. */
const STALE_MS = 60_000

export interface CrawlStatus extends Partial<Pick<CrawlStats, 'run' | 'end'>>, Omit<CrawlStats, 'run' | 'end'> {
  running: boolean
  pid?: number
  machine?: string
  /** When the figures were taken. After a kill they are up to a second old. */
  updatedAt?: string
}

export function writeStatus(folder: string, stats: CrawlStats, running: boolean): void {
  const status: CrawlStatus = {
    running,
    ...stats,
    pid: process.pid,
    machine: hostname(),
    updatedAt: new Date().toISOString(),
  }
  try {
    writeAtomically(join(folder, STATUS), `${JSON.stringify(status)}\n`)
  } catch {
    // Nothing depends on it, and whatever stopped this write will stop the next commit, which is reported.
  }
}

/** How the crawl in a state folder stands, running or not. The path of its output file will do too. */
export function crawlStatus(path: string): CrawlStatus {
  const folder = [path, `${path}.state`].find(holdsCrawl)
  if (!folder)
    throw new CrawlError('NO_CRAWL', `There is no crawl in ${path}. Give its state folder, or its output file.`)
  let status: CrawlStatus
  try {
    status = JSON.parse(readFileSync(join(folder, STATUS), 'utf8'))
  } catch {
    status = { running: false, ...emptyTotals(), rate: 0, inFlight: 0, sleeping: [], largestHosts: [] }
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
