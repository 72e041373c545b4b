import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** Prints a figure, and fails the benchmark if it misses its target. */
export function check(figure, isMet) {
  console.log(`${isMet ? 'ok    ' : 'MISSED'} ${figure}`)
  if (!isMet) process.exitCode = 1
}

/** A folder that goes when the benchmark ends. */
export function workFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'crawlpipe-bench-'))
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }))
  return folder
}
