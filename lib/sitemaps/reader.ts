import { PassThrough, Writable } from 'node:stream'
import { pieceDecoder, sniffEncoding } from '../html/encoding.js'
import { ByteReader } from '../http/byte-reader.js'
import { decodeStream } from '../http/decode-stream.js'
import { type SitemapEntry, type SitemapFormat, textFormat, xmlFormat } from './formats.js'

/** How much of a sitemap is read, uncompressed: the protocol's 50 MiB, and some slack. */
export const SITEMAP_MAX_BYTES: number = 64 * 1024 * 1024

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b])
/** The most that is parsed for one batch, however large the chunks written. */
const BATCH_BYTES = 64 * 1024
const DECLARATION_BYTES = 128

type OnEntries = (entries: SitemapEntry[]) => Promise<void>
type Callback = (error?: Error | null) => void

/**
 * Takes the body of a sitemap (XML, text, RSS or Atom, gzipped or not) and hands over its entries a batch at a time.
 * After damage or `SITEMAP_MAX_BYTES`, the rest is discarded. It fails only if `onEntries` rejects.
 */
export function sitemapReader(onEntries: OnEntries): Writable {
  return new SitemapReader(onEntries)
}

class SitemapReader extends Writable {
  readonly #body = new PassThrough()
  #isDone = false
  /** The write or the end that is waiting on `#body`. */
  #waiting: Callback | undefined

  constructor(onEntries: OnEntries) {
    super()
    this.#deliver(onEntries).catch((error: Error) => this.destroy(error))
  }

  override _write(chunk: Buffer, _encoding: BufferEncoding, callback: Callback): void {
    if (this.#isDone) return callback()
    this.#waiting = callback
    this.#body.write(chunk, () => this.#release())
  }

  override _final(callback: Callback): void {
    if (this.#isDone) return callback()
    this.#waiting = callback
    this.#body.end()
  }

  override _destroy(error: Error | null, callback: Callback): void {
    this.#body.destroy()
    callback(error)
  }

  async #deliver(onEntries: OnEntries): Promise<void> {
    for await (const entries of entryBatches(gunzipIfNeeded(this.#body))) {
      if (this.destroyed) return
      await onEntries(entries)
    }
    this.#isDone = true
    this.#release()
  }

  #release(): void {
    const callback = this.#waiting
    this.#waiting = undefined
    callback?.()
  }
}

async function* gunzipIfNeeded(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const input = new ByteReader(body)
  const isGzip = GZIP_MAGIC.equals(await input.peek(GZIP_MAGIC.length))
  yield* isGzip ? decodeStream(remainder(input), ['gzip'], false) : remainder(input)
}

async function* remainder(input: ByteReader): AsyncGenerator<Buffer> {
  for (let chunk = await input.read(); chunk; chunk = await input.read()) yield chunk
}

async function* entryBatches(content: AsyncIterable<Buffer>): AsyncGenerator<SitemapEntry[]> {
  const entries: SitemapEntry[] = []
  let format: SitemapFormat | undefined
  try {
    const input = new ByteReader(content)
    const decode = pieceDecoder(sniffEncoding(await input.peek(DECLARATION_BYTES), undefined, 'text/xml'))
    for await (const bytes of boundedPieces(remainder(input))) {
      const text = decode(bytes)
      // Servers label sitemaps with any type at all, so the first character decides.
      const first = format ? undefined : text.trimStart()[0]
      if (first) format = (first === '<' ? xmlFormat : textFormat)((entry) => entries.push(entry))
      format?.write(text)
      if (entries.length > 0) yield entries.splice(0)
    }
    format?.end()
  } catch {
    // Damaged or too large: what was read until then is still good.
  }
  if (entries.length > 0) yield entries
}

async function* boundedPieces(content: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let size = 0
  for await (const chunk of content) {
    for (let start = 0; start < chunk.length; start += BATCH_BYTES) {
      const piece = chunk.subarray(start, start + BATCH_BYTES)
      yield piece.subarray(0, SITEMAP_MAX_BYTES - size)
      size += piece.length
      if (size > SITEMAP_MAX_BYTES) throw new RangeError('The sitemap is too large')
    }
  }
}
