import type { Readable } from 'node:stream'
import { LineReader } from './line-reader.js'

/** In characters. Roomy, because a crawl's own records, links and all, are valid seeds. */
export const MAX_LINE_LENGTH: number = 4 * 1024 * 1024

const MAX_BATCH_ITEMS = 1024

/**
 * Yields the items of a seed list in batches, as they arrive. Bytes and text are split into lines, blank ones
 * included, so the n-th item is line n. A line past `MAX_LINE_LENGTH` becomes a marker that `SeedParser` refuses.
 */
export async function* seedItems(seeds: string | Iterable<unknown> | AsyncIterable<unknown>): AsyncIterable<unknown[]> {
  const lines = new LineReader(MAX_LINE_LENGTH)
  // In a stream with `setEncoding`, a string is an arbitrary piece of the text, not an item.
  const isTextStream = (seeds as Partial<Readable>).readableObjectMode === false
  for await (const values of arrivals(seeds)) {
    const items = values.flatMap((value): unknown => {
      if (value instanceof Uint8Array) return lines.writeBytes(value)
      if (typeof value !== 'string') return [value]
      if (isTextStream) return lines.write(value)
      return /[\r\n]/.test(value) ? [...lines.write(value), ...lines.end()] : value
    })
    if (items.length > 0) yield items
  }
  const last = lines.end()
  if (last.length > 0) yield last
}

/** Groups the values that are at hand together. */
async function* arrivals(seeds: string | Iterable<unknown> | AsyncIterable<unknown>): AsyncGenerator<unknown[]> {
  if (typeof seeds === 'string' || seeds instanceof Uint8Array || seeds instanceof URL) {
    yield [seeds]
  } else if (Symbol.asyncIterator in seeds) {
    const stream = seeds as Readable
    for await (const value of seeds) {
      const values = [value]
      while (stream.readableObjectMode && stream.readableLength > 0 && values.length < MAX_BATCH_ITEMS) {
        const next: unknown = stream.read()
        if (next === null) break
        values.push(next)
      }
      yield values
    }
  } else {
    const values: unknown[] = []
    for (const value of seeds) if (values.push(value) === MAX_BATCH_ITEMS) yield values.splice(0)
    yield values
  }
}
