// The state folder: a marker that gives its format, and the database.
import { chmodSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Level } from 'level'
import { CrawlError, codeOf, messageOf, writeFailure } from '../../errors.js'
import { makeFolder, syncFolder, writeAtomically } from '../../files.js'
import { makeTemporary, removeTemporary, sweepTemporaries } from './temporary.js'

const STATE_FORMAT = 1
const MARKER = 'crawlpipe.json'
const DATABASE = 'crawlpipe-db'

let sweeping: Promise<void> | undefined

export interface StateFolder {
  path: string
  db: Level
  /** False for a temporary folder, which need not survive anything. */
  durable: boolean
  close(): Promise<void>
}

export function damaged(path: string, cause: unknown): CrawlError {
  const advice = 'Restore it from a copy, or start over with `fresh`.'
  return new CrawlError('STATE_DAMAGED', `The crawl in ${path} is damaged (${messageOf(cause)}). ${advice}`, cause)
}

/** Whether `path` holds a crawl. Throws if it holds one that this version cannot read. */
export function holdsCrawl(path: string): boolean {
  let format: unknown
  try {
    format = JSON.parse(readFileSync(join(path, MARKER), 'utf8')).format
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return false
    throw error instanceof SyntaxError || error instanceof TypeError ? damaged(path, error) : writeFailure(path, error)
  }
  if (typeof format !== 'number') throw damaged(path, new Error(`${MARKER} gives no format`))
  if (format <= STATE_FORMAT) return true
  throw new CrawlError(
    'STATE_TOO_NEW',
    `The crawl in ${path} has format ${format}, and this crawlpipe reads up to ${STATE_FORMAT}. Use a newer crawlpipe.`,
  )
}

export async function openFolder(path: string | undefined): Promise<StateFolder> {
  try {
    return await (path === undefined ? openTemporary() : openDurable(path))
  } catch (error) {
    throw writeFailure(path ?? tmpdir(), error)
  }
}

/** Empties a folder whose database cannot be opened. */
export function discardDatabase(path: string): void {
  for (const name of [MARKER, DATABASE]) rmSync(join(path, name), { recursive: true, force: true })
}

async function openDurable(path: string): Promise<StateFolder> {
  const exists = holdsCrawl(path)
  if (!exists) {
    // It will hold cookies and passwords. A folder that has the user's own files keeps its mode.
    makeFolder(path)
    if (readdirSync(path).length === 0) chmodSync(path, 0o700)
    makeFolder(join(path, DATABASE), 0o700)
  }
  const db = await openDatabase(path, exists)
  // The marker comes second, so that a start which was cut short is not taken for damage.
  if (!exists) {
    writeAtomically(join(path, MARKER), `${JSON.stringify({ format: STATE_FORMAT })}\n`, { sync: true })
    await Promise.all([syncFolder(path), syncFolder(join(path, '..'))])
  }
  return { path, db, durable: true, close: () => db.close() }
}

async function openTemporary(): Promise<StateFolder> {
  const path = makeTemporary()
  const db = await openDatabase(path, false)
  sweeping ??= sweepTemporaries(isInUse)
  return { path, db, durable: false, close: () => db.close().finally(() => removeTemporary(path)) }
}

function isInUse(path: string): Promise<boolean> {
  return openDatabase(path, true).then(
    (db) => db.close().then(() => false),
    (error) => codeOf(error) !== 'STATE_DAMAGED',
  )
}

/** LevelDB tells its folders apart by spelling, and in refusing a second open it drops the lock of the first. */
const inUse = new Set<string>()

function locked(path: string, cause?: unknown): CrawlError {
  return new CrawlError('STATE_LOCKED', `Another crawl is running in ${path}. Wait for it to end, or stop it.`, cause)
}

async function openDatabase(path: string, exists: boolean): Promise<Level> {
  const realPath = realpathSync(path)
  if (inUse.has(realPath)) throw locked(path)
  inUse.add(realPath)
  // Left to create what is missing, LevelDB would take a damaged database for none, and delete the rest of it.
  const db = new Level(join(path, DATABASE), { createIfMissing: !exists })
  try {
    await db.open()
    return db.once('closed', () => inUse.delete(realPath))
  } catch (error) {
    inUse.delete(realPath)
    const cause = (error as Error).cause ?? error
    if (codeOf(cause) === 'LEVEL_LOCKED') throw locked(path, cause)
    throw /corruption|does not exist|no such file/i.test(messageOf(cause)) ? damaged(path, cause) : cause
  }
}
