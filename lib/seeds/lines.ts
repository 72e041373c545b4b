import type { Readable } from 'node:stream'
import { lazy } from '../lazy.js'
import { LineSplitter } from './line-splitter.js'

/** In characters. Roomy, because a crawl's own records, links and all, are valid seeds. */
export const MAX_LINE_LENGTH: number = 4 * 1024 * 1024

const MAX_BATCH_ITEMS = 1024
const UTF16_BOM_BYTES = 2

const encodings = lazy<typeof import('@exodus/bytes/encoding-lite.js')>('@exodus/bytes/encoding-lite.js')

/**
 * Yields the items of a seed list in batches, as they arrive. Bytes and text are split into lines, blank ones
 * included, so the n-th item is line n. A line past `MAX_LINE_LENGTH` becomes a marker that `SeedParser` refuses.
 */
export async function* seedItems(seeds: string | Iterable<unknown> | AsyncIterable<unknown>): AsyncIterable<unknown[]> {
  const lines = new LineReader()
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

/** Turns pieces of text, or of bytes in UTF-8 or the encoding that a byte order mark names, into lines. */
class LineReader {
  #splitter = new LineSplitter(MAX_LINE_LENGTH)
  #decoder: InstanceType<typeof TextDecoder> | undefined
  #head: Uint8Array = new Uint8Array()

  write(text: string): unknown[] {
    return this.#splitter.write(text)
  }

  writeBytes(bytes: Uint8Array): unknown[] {
    if (!this.#decoder) {
      bytes = Buffer.concat([this.#head, bytes])
      if (bytes.length < UTF16_BOM_BYTES) {
        this.#head = bytes
        return []
      }
      this.#decoder = new TextDecoder(encodings().getBOMEncoding(bytes) ?? 'utf-8')
    }
    return this.write(this.#decoder.decode(bytes, { stream: true }))
  }

  end(): unknown[] {
    const rest = this.#decoder ? this.#decoder.decode() : Buffer.from(this.#head).toString()
    const lines = [...this.write(rest), ...this.#splitter.end()]
    this.#splitter = new LineSplitter(MAX_LINE_LENGTH)
    return lines
  }
}
