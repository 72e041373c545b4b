import { lazy } from '../lazy.js'
import { type Line, LineSplitter } from '../line-splitter.js'

const UTF16_BOM_BYTES = 2

const encodings = lazy<typeof import('@exodus/bytes/encoding-lite.js')>('@exodus/bytes/encoding-lite.js')

/** Turns pieces of text, or of bytes in UTF-8 or the encoding that a byte order mark names, into lines. */
export class LineReader {
  #splitter: LineSplitter
  #decoder: InstanceType<typeof TextDecoder> | undefined
  #head: Uint8Array = new Uint8Array()

  constructor(private readonly maxLength: number) {
    this.#splitter = new LineSplitter(maxLength)
  }

  write(text: string): Line[] {
    return this.#splitter.write(text)
  }

  writeBytes(bytes: Uint8Array): Line[] {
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

  end(): Line[] {
    const rest = this.#decoder ? this.#decoder.decode() : Buffer.from(this.#head).toString()
    const lines = [...this.write(rest), ...this.#splitter.end()]
    this.#splitter = new LineSplitter(this.maxLength)
    return lines
  }
}
