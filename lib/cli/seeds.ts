import { once } from 'node:events'
import { createReadStream, fstatSync, openSync } from 'node:fs'
import { Readable } from 'node:stream'
import { isatty } from 'node:tty'
import type { Seeds } from '../index.js'
import { UsageError } from './exit.js'

/** Seeds from the arguments and the file; with neither, from stdin, unless that is a terminal. */
export function seedsFrom(urls: unknown[], path: string | undefined): Seeds | undefined {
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

function openSeedFile(path: string): Readable {
  try {
    const fd = openSync(path, 'r')
    if (fstatSync(fd).isDirectory()) throw new Error(`${path} is a folder`)
    return createReadStream('', { fd })
  } catch (error) {
    throw new UsageError(`--seeds needs a file that can be read (${(error as Error).message}).`)
  }
}
