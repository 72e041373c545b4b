const EMPTY = Buffer.alloc(0)

/** Joins chunks as they come, so that a million tiny ones cost no more memory than their bytes. One is not copied. */
export class ByteCollector {
  length = 0
  #buffer: Buffer = EMPTY
  readonly #expected: number

  constructor(expected = 0) {
    this.#expected = expected
  }

  add(chunk: Buffer): void {
    const length = this.length + chunk.length
    if (this.length === 0) this.#buffer = chunk
    else {
      if (length > this.#buffer.length) {
        const larger = Buffer.allocUnsafe(length <= this.#expected ? this.#expected : length * 2)
        larger.set(this.bytes())
        this.#buffer = larger
      }
      this.#buffer.set(chunk, this.length)
    }
    this.length = length
  }

  bytes(): Buffer {
    return this.length === this.#buffer.length ? this.#buffer : this.#buffer.subarray(0, this.length)
  }
}
