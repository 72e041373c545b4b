/** Edits a body in its own encoding, so that every byte outside the edits stays as it was served. */

import { isAscii, isUtf8 } from 'node:buffer'
import { ResultType, Sniffer } from 'encoding-sniffer/sniffer'
import { Byte, hasWord } from '../html/bytes.js'
import { CSS_CHARSET, cssEncoding, sniffEncoding } from '../html/encoding.js'
import { isXhtml } from '../html/facts.js'
import type { Source } from '../html/source.js'
import { afterComment, CDATA_OPEN, isCdata } from '../html/text.js'

/** Puts ASCII text in the place of some of a source's bytes. */
export interface Edit {
  start: number
  end: number
  text: string
}

const XML_DECLARATION = /^<\?xml\s[^>]*>/
const XML_STANDALONE = /\sstandalone\s*=\s*["']\w+["']/
const CHARACTER_REFERENCE = /^&(?:#x[\da-f]+;?|#\d+;?|[a-z\d]*[;=]?)/i
const DECLARATION_WINDOW = 1024
const UTF8_BOM = Buffer.from('\ufeff')

/** The edit, if one is needed, that tells a browser the encoding when there is no header to do it. */
export function declareEncoding(body: Buffer, encoding: string, contentType: string, headStart: number): Edit[] {
  if (takesBom(encoding) || body.subarray(0, UTF8_BOM.length).equals(UTF8_BOM)) return []
  const opening = body.toString('latin1', 0, DECLARATION_WINDOW)
  if (contentType === 'text/css') {
    // A sheet that is not the UTF-8 we took it for is best left to inherit its page's encoding.
    if (isAscii(body) || cssEncoding(body) === encoding || (encoding === 'utf-8' && !isUtf8(body))) return []
    return [{ start: 0, end: CSS_CHARSET.exec(opening)?.[0].length ?? 0, text: `@charset "${encoding}";` }]
  }
  if (isXhtml(contentType)) {
    if (sniffEncoding(body, undefined, contentType) === encoding) return []
    const old = XML_DECLARATION.exec(opening)?.[0] ?? ''
    const text = `<?xml version="1.0" encoding="${encoding}"${XML_STANDALONE.exec(old)?.[0] ?? ''}?>`
    return [{ start: 0, end: old.length, text }]
  }
  const sniffer = new Sniffer({ maxBytes: DECLARATION_WINDOW })
  sniffer.write(body.subarray(0, DECLARATION_WINDOW))
  if (sniffer.resultType === ResultType.META_TAG && sniffer.encoding.toLowerCase() === encoding) return []
  return [{ start: headStart, end: headStart, text: `<meta charset="${encoding}">` }]
}

/** The edits must not overlap. ISO-2022-JP, whose bytes mean nothing out of context, comes out as UTF-8. */
export function applyEdits(body: Buffer, source: Source, encoding: string, edits: Edit[]): Buffer {
  edits.sort((a, b) => a.start - b.start || a.end - b.end)
  if (encoding.startsWith('utf-16')) return applyToUtf16(body, source, encoding, edits)
  const pieces: Buffer[] = takesBom(encoding) ? [UTF8_BOM] : []
  let at = 0
  for (const { start, end, text } of edits) {
    pieces.push(source.bytes.subarray(at, start), Buffer.from(text))
    at = end
  }
  pieces.push(source.bytes.subarray(at))
  return Buffer.concat(pieces)
}

/** The source is a UTF-8 copy of the body, without its byte order mark. */
function applyToUtf16(body: Buffer, source: Source, encoding: string, edits: Edit[]): Buffer {
  const encode = (text: string): Buffer =>
    encoding === 'utf-16le' ? Buffer.from(text, 'utf16le') : Buffer.from(text, 'utf16le').swap16()
  const bom = encode('\ufeff')
  const pieces = [bom]
  let inBody = body.subarray(0, bom.length).equals(bom) ? bom.length : 0
  let inSource = 0
  for (const { start, end, text } of edits) {
    const keptEnd = inBody + 2 * source.raw(inSource, start).length
    pieces.push(body.subarray(inBody, keptEnd), encode(text))
    inBody = keptEnd + 2 * source.raw(start, end).length
    inSource = end
  }
  pieces.push(body.subarray(inBody))
  return Buffer.concat(pieces)
}

function takesBom(encoding: string): boolean {
  return encoding.startsWith('utf-16') || encoding === 'iso-2022-jp'
}

/** Turns rising offsets in a decoded text into offsets in its source. Each must lie next to a space or punctuation. */
export class ByteOffsets {
  readonly #source: Source
  readonly #kind: 'raw' | 'attribute' | 'xml'
  #byte: number
  #character = 0
  #inCdata = false

  constructor(source: Source, start: number, kind: 'raw' | 'attribute' | 'xml') {
    this.#source = source
    this.#byte = start
    this.#kind = kind
  }

  of(character: number): number {
    const { bytes, length } = this.#source
    while (this.#character < character && this.#byte < length) {
      const byte = bytes[this.#byte]!
      if (byte >= 0x80) this.#passWord()
      else if (byte === Byte.Ampersand && this.#kind !== 'raw' && !this.#inCdata) this.#passReference()
      else if (this.#kind !== 'xml' || !this.#passXmlMarkup()) this.#pass(this.#byte + 1, 1)
    }
    return this.#byte
  }

  #pass(end: number, characters: number): void {
    this.#byte = end
    this.#character += characters
  }

  #passWord(): void {
    const source = this.#source
    const end = this.#wordEnd(this.#byte)
    // How a broken sequence decodes depends on whether anything follows it, and XML text is decoded piece by piece.
    const endsPiece = this.#kind === 'xml' && hasWord(source.bytes, end, this.#inCdata ? ']]>' : '<')
    const following = end < source.length && !endsPiece ? 1 : 0
    this.#pass(end, source.raw(this.#byte, end + following).length - following)
  }

  #passReference(): void {
    const source = this.#source
    const start = this.#byte
    const word = source.bytes.toString('latin1', start, this.#wordEnd(start + '&#'.length) + 1)
    const end = start + CHARACTER_REFERENCE.exec(word)![0].length
    this.#pass(end, (this.#kind === 'xml' ? source.text(start, end) : source.attribute(start, end)).length)
  }

  #passXmlMarkup(): boolean {
    const { bytes } = this.#source
    const at = this.#byte
    if (this.#inCdata ? hasWord(bytes, at, ']]>') : bytes[at] === Byte.LessThan && isCdata(bytes, at)) {
      this.#byte += (this.#inCdata ? ']]>' : CDATA_OPEN).length
      this.#inCdata = !this.#inCdata
    } else if (!this.#inCdata && hasWord(bytes, at, '<!--')) this.#byte = afterComment(bytes, at)
    return this.#byte > at
  }

  /** The next byte that no encoding uses within another character, or the `]]>` that ends a CDATA section. */
  #wordEnd(at: number): number {
    const { bytes, length } = this.#source
    for (; at < length; at++) {
      const byte = bytes[at]!
      if (byte <= Byte.Slash || (byte > 0x39 && byte <= Byte.Question)) break
      if (this.#inCdata && hasWord(bytes, at, ']]>')) break
    }
    return at
  }
}
