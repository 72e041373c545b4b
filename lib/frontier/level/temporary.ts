// Folders for crawls that are not kept.
import { mkdtempSync, rmSync } from 'node:fs'
import { lstat, readdir, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const PREFIX = 'crawlpipe-temporary-'
/** Ample time for a process that has made a folder to lock it. */
const SETTLED_MS = 60_000

const ours = new Set<string>()

process.once('exit', () => ours.forEach(removeTemporary))

export function makeTemporary(): string {
  const path = mkdtempSync(join(tmpdir(), PREFIX))
  ours.add(path)
  return path
}

export function removeTemporary(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 })
  ours.delete(path)
}

/** Removes the folders that killed processes have left. It never fails: nothing depends on it. */
export async function sweepTemporaries(isInUse: (path: string) => Promise<boolean>): Promise<void> {
  // None of this process's own is ever asked about: LevelDB drops a lock that its holder tries to take again.
  const madeBefore = Date.now() - process.uptime() * 1000 - SETTLED_MS
  const sweep = async (path: string): Promise<void> => {
    const stats = await lstat(path)
    const isOursToRemove = stats.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid)
    if (isOursToRemove && stats.mtimeMs < madeBefore && !(await isInUse(path))) await rm(path, { recursive: true })
  }
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    if (name.startsWith(PREFIX)) await sweep(join(tmpdir(), name)).catch(() => {})
  }
}
