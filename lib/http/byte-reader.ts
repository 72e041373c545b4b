/** Pulls bytes from a stream of chunks, and takes back those that a parser did not use. */
export class ByteReader {
  readonly #chunks: AsyncIterator<Buffer>
  #unread: Buffer | undefined

  constructor(chunks: AsyncIterable<Buffer>) {
    this.#chunks = chunks[Symbol.asyncIterator]()
  }

  /** The next bytes, `limit` at most; undefined at the end. */
  async read(limit = Infinity): Promise<Buffer | undefined> {
    const chunk: Buffer | undefined = this.#unread ?? (await this.#chunks.next()).value
    this.#unread = undefined
    if (!chunk || chunk.length <= limit) return chunk
    this.#unread = chunk.subarray(limit)
    return chunk.subarray(0, limit)
  }

  /** Exactly `count` bytes, or fewer at the end. */
  async take(count: number): Promise<Buffer> {
    const parts: Buffer[] = []
    for (let left = count; left > 0; ) {
      const part = await this.read(left)
      if (!part) break
      parts.push(part)
      left -= part.length
    }
    return Buffer.concat(parts)
  }

  async peek(count: number): Promise<Buffer> {
    const bytes = await this.take(count)
    this.unread(bytes)
    return bytes
  }

  /** The latin1 text before the next `terminator`, which is consumed; undefined at the end. Throws past `limit`. */
  async textUntil(terminator: number, limit: number): Promise<string | undefined> {
    let text = ''
    for (let chunk = await this.read(); chunk; chunk = await this.read()) {
      const end = chunk.indexOf(terminator)
      text += chunk.toString('latin1', 0, end === -1 ? chunk.length : end)
      if (text.length > limit) throw new RangeError('a line is too long')
      if (end === -1) continue
      this.unread(chunk.subarray(end + 1))
      return text
    }
    return undefined
  }

  unread(bytes: Buffer): void {
    if (bytes.length > 0) this.#unread = this.#unread ? Buffer.concat([bytes, this.#unread]) : bytes
  }
}
