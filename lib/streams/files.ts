// Under `crawl.sink()` each of these files gets each record exactly once. On its own, it appends.
import type { Writable } from 'node:stream'
import { csvFormat } from '../sinks/csv.js'
import { FileOutput } from '../sinks/file-output.js'
import type { Format } from '../sinks/format.js'
import { formatOf } from '../sinks/formats.js'
import { needing } from './body-needs.js'
import { Sink } from './sink.js'

export function fileSink(path: string, format: Format): Writable {
  const sink = new Sink(new FileOutput(path, format))
  return format.needsBodies ? needing({ keepAll: true }, sink) : sink
}

/** A line of JSON a record. */
export function ndjsonFile(path: string): Writable {
  return fileSink(path, formatOf({ format: 'ndjson' }))
}

/** Only each record's URL. */
export function urlsFile(path: string): Writable {
  return fileSink(path, formatOf({ format: 'urls' }))
}

/** A table that spreadsheets open safely. Without `columns` it has those of the first record, with `data` spread out. */
export function csvFile(path: string, { columns }: { columns?: readonly string[] } = {}): Writable {
  return fileSink(path, csvFormat(columns))
}

/** A WARC 1.1 archive, gzipped by record unless its name ends in `.warc`. */
export function warcFile(path: string): Writable {
  return fileSink(path, formatOf({ format: 'warc', output: path }))
}
