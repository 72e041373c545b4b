import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { dirname } from 'node:path'

/** A reader sees the old content or the new, never a part. */
export function writeAtomically(path: string, content: string, { sync = false } = {}): void {
  writeFileSync(`${path}.new`, content, { flush: sync, mode: 0o600 })
  renameSync(`${path}.new`, path)
}

/** Makes the names in a folder survive a power cut. Windows cannot open a folder, and does not need to. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return
  const folder = await open(path, 'r')
  await folder.sync().finally(() => folder.close())
}

/** A device or a named pipe, which can be written but not resumed. */
export function isSpecialFile(path: string): boolean {
  if (path.startsWith('/dev/std') || path.startsWith('/dev/fd/')) return true
  const stats = existsSync(path) && statSync(path)
  return stats && !stats.isFile() && !stats.isDirectory()
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory()
}

/** Node's recursive mkdir never returns where a parent exists and still refuses children, as /proc does. */
export function makeFolder(path: string, mode?: number): void {
  if (isFolder(path)) return
  if (dirname(path) !== path) makeFolder(dirname(path))
  try {
    mkdirSync(path, { mode })
  } catch (error) {
    // Another process may have just made it.
    if (!isFolder(path)) throw error
  }
}
