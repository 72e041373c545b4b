import { once } from 'node:events'
import { createReadStream, existsSync, fstatSync, openSync } from 'node:fs'
import { Readable } from 'node:stream'
import { isatty } from 'node:tty'
import type { Seeds } from '../index.js'
import { UsageError, usingFile } from './exit.js'

/** None of these endings is a top-level domain. */
const LIST_FILE = /\.(?:txt|[ct]sv|(?:nd)?jsonl?|ya?ml|xlsx?)$/i
const WORKBOOK = /\.(?:xlsx?|ods|numbers)$/i

/** Seeds from the arguments and the file; with neither, from stdin, unless that is a terminal. */
export function seedsFrom(urls: unknown[], path: string | undefined): Seeds | undefined {
  const misplaced = urls.find(isFileName)
  if (misplaced)
    throw new UsageError(`${misplaced} is a file name, not a URL. Give a list with --seeds, or options with --config.`)
  if (path === undefined) return urls.length > 0 ? urls : isatty(0) ? undefined : process.stdin
  const file = path === '-' ? process.stdin : openSeedFile(path)
  return urls.length > 0 ? Readable.from(joined(file, urls)).once('close', () => file.destroy()) : file
}

/** Waits for stdin's first bytes, or its end. */
export async function isEmpty(seeds: Seeds | undefined): Promise<boolean> {
  if (seeds !== process.stdin) return seeds === undefined
  await once(process.stdin, 'readable')
  return process.stdin.readableLength === 0
}

/** The file comes first, so that a warning gives its true line number. */
async function* joined(file: Readable, urls: unknown[]): AsyncGenerator {
  yield* file
  yield* urls
}

/** `seeds.txt` would pass for a host. */
function isFileName(seed: unknown): seed is string {
  return typeof seed === 'string' && LIST_FILE.test(seed) && (!/[/:]/.test(seed) || existsSync(seed))
}

function openSeedFile(path: string): Readable {
  if (WORKBOOK.test(path)) throw new UsageError(`--seeds cannot read a workbook. Save ${path} as "CSV UTF-8".`)
  return usingFile('--seeds', 'read', () => {
    const fd = openSync(path, 'r')
    if (fstatSync(fd).isDirectory()) throw new Error(`${path} is a folder`)
    return createReadStream('', { fd })
  })
}
