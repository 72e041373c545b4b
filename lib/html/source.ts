import { lazy } from '../lazy.js'
import * as ascii from './bytes.js'
import { decodeBytes, decodeText } from './encoding.js'

// Local constants are faster than imports in hot code.
const { firstMatch, matchBytes } = ascii

const entities = lazy<typeof import('entities/decode')>('entities/decode')

/** In these, a byte that looks like markup may be part of another character. */
const NOT_ASCII_COMPATIBLE = new Set(['utf-16le', 'utf-16be', 'iso-2022-jp', 'replacement'])
const REFERENCE_OTHER_THAN_AMP = /&(?!amp;)/

/** A page's bytes, in a form that the parsers can read, and the way from their offsets back to text. */
export class Source {
  readonly bytes: Buffer
  /** The same bytes, to be read four at a time. */
  readonly words: DataView
  /** Known to V8 as a small integer, unlike `bytes.length`. */
  readonly length: number = 0
  readonly #encoding: string

  constructor(body: Buffer, encoding: string) {
    const transcode = NOT_ASCII_COMPATIBLE.has(encoding)
    this.bytes = transcode ? Buffer.from(decodeText(body, encoding)) : body
    this.words = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length)
    this.length = this.bytes.length | 0
    this.#encoding = transcode ? 'utf-8' : encoding
  }

  /** The offset of the first `byte` from `at` on, or `end`. For a byte that is likely to be near. */
  find(byte: number, at: number, end: number): number {
    const { bytes, words } = this
    for (; at + 4 <= end; at += 4) {
      const mask = matchBytes(words.getInt32(at, true), byte)
      if (mask !== 0) return at + firstMatch(mask)
    }
    while (at < end && bytes[at] !== byte) at++
    return at
  }

  /** Text in which character references mean nothing, such as a style sheet. */
  raw(start: number, end: number): string {
    const text = decodeBytes(this.bytes, start, end, this.#encoding)
    return text.includes('\0') ? text.replaceAll('\0', '\ufffd') : text
  }

  text(start: number, end: number): string {
    return decodeReferences(this.raw(start, end), 'decodeHTML')
  }

  attribute(start: number, end: number): string {
    return decodeReferences(this.raw(start, end), 'decodeHTMLAttribute')
  }
}

function decodeReferences(text: string, decoder: 'decodeHTML' | 'decodeHTMLAttribute'): string {
  if (!text.includes('&')) return text
  // Most titles and links need no more than this, and so never load the table of names.
  return REFERENCE_OTHER_THAN_AMP.test(text) ? entities()[decoder](text) : text.replaceAll('&amp;', '&')
}
