import type { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import ndjson from 'ndjson'
import { LineReader } from '../seeds/line-reader.js'
import type { Line } from '../seeds/line-splitter.js'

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
  async function* objectLines(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
    for await (const batch of linesOf(bytes)) {
      const filled = batch.map((line) => (typeof line === 'string' ? line.trim() : line)).filter(Boolean)
      badLines += filled.length
      // The parser would take a line that says `null` for the end of the stream.
      yield `${filled.filter((line) => typeof line === 'string' && line.startsWith('{')).join('\n')}\n`
    }
  }
  await pipeline(input, objectLines, ndjson.parse({ strict: false }), async (records: AsyncIterable<Fields>) => {
    for await (const record of records) {
      if (typeof record.url !== 'string') continue
      if (!record.skipped) {
        if (record.status !== null && !Number.isInteger(record.status)) continue
        visit(rowOf(record))
      }
      badLines--
    }
  })
  return badLines
}

async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Line[]> {
  const lines = new LineReader(MAX_LINE_LENGTH)
  for await (const chunk of chunks) yield lines.writeBytes(chunk)
  yield lines.end()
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
