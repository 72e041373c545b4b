import type { Readable } from 'node:stream'
import { LineReader } from '../seeds/line-reader.js'
import type { Line } from '../line-splitter.js'

/** In characters. Roomy, because a record may hold a whole page. */
const MAX_LINE_LENGTH = 128 * 1024 * 1024

/** What the report needs of a record. The file may have been edited, so a field of the wrong type is left out. */
export interface Row {
  url: string
  status: number | null
  error: string | undefined
  message: string | undefined
  parent: string | undefined
  seed: string | undefined
  title: string | undefined
  location: string | undefined
  fetchedAt: string | undefined
  depth: number | undefined
  bytes: number | undefined
  ms: number | undefined
  links: unknown[] | undefined
}

type Fields = Record<string, unknown>

/** Calls `visit` for the record of each fetched URL, and returns how many lines were not records. */
export async function readRows(input: Readable, visit: (row: Row) => void): Promise<number> {
  let badLines = 0
  const lines = new LineReader(MAX_LINE_LENGTH)
  const read = (line: Line): void => {
    if (typeof line === 'string' && line.trim() === '') return
    const record = recordIn(line)
    if (!record) badLines++
    else if (!record.skipped) visit(rowOf(record))
  }
  for await (const chunk of input) lines.writeBytes(chunk).forEach(read)
  lines.end().forEach(read)
  return badLines
}

function recordIn(line: Line): Fields | undefined {
  // Throwing is slow, and a file in another format would throw on every line.
  if (typeof line !== 'string' || !line.trimStart().startsWith('{')) return undefined
  try {
    const record: Fields = JSON.parse(line.trim())
    const hasOutcome = record.skipped || record.status === null || Number.isInteger(record.status)
    return typeof record.url === 'string' && hasOutcome ? record : undefined
  } catch {
    return undefined
  }
}

function rowOf(record: Fields): Row {
  const error = record.error as Fields | null | undefined
  return {
    url: record.url as string,
    status: record.status as number | null,
    error: text(error?.code),
    message: text(error?.message),
    parent: text(record.parent),
    seed: text(record.seed),
    title: text(record.title),
    location: text(record.location),
    fetchedAt: text(record.fetchedAt),
    depth: amount(record.depth),
    bytes: amount(record.bytes),
    ms: amount(record.ms),
    links: Array.isArray(record.links) ? record.links : undefined,
  }
}

function text(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined
}

function amount(value: unknown): number | undefined {
  return typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? Math.round(value) : undefined
}
