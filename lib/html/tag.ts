import { Byte, hasWord, toLower } from './bytes.js'
import type { Source } from './source.js'

/** Finds the tags in a page, and nothing of what they mean. */
export type Parser = (source: Source, handler: TagHandler) => void

export interface TagHandler {
  /** A parser may pass over end tags and any start tag not named here, unless `needsEveryTag` is set. */
  readonly names: TagNames
  readonly needsEveryTag: boolean
  /** A shortcut, unless `needsEveryTag` is set: rather than report an `a`, a parser may add its `href` offsets here. */
  readonly anchors: number[] | undefined
  readonly allowsCdata: boolean
  /** Returns the offset at which markup goes on: the tag's end, or the end of the raw text that it opens. */
  startTag(tag: Tag): number
  endTag(tag: Tag): void
}

/** The tag that a parser has just read, as offsets. One object serves a whole page: copy what you keep. */
export class Tag {
  readonly source: Source
  /** In lower case. */
  name = ''
  /** The offset of `<`. */
  start = 0
  /** The offset after `>`. */
  end = 0
  selfClosing = false
  /** Four offsets an attribute: the start and end of its name, then of its value. */
  #offsets = new Int32Array(16)
  #used = 0

  constructor(source: Source) {
    this.source = source
  }

  begin(name: string, start: number): void {
    this.name = name
    this.start = start
    this.selfClosing = false
    this.#used = 0
  }

  addAttribute(nameStart: number, nameEnd: number, valueStart: number, valueEnd: number): void {
    const at = this.#used
    if (at === this.#offsets.length) {
      const larger = new Int32Array(at * 4)
      larger.set(this.#offsets)
      this.#offsets = larger
    }
    const offsets = this.#offsets
    offsets[at] = nameStart
    offsets[at + 1] = nameEnd
    offsets[at + 2] = valueStart
    offsets[at + 3] = valueEnd
    this.#used = at + 4
  }

  /** A handle on the first attribute of this lower-case name (browsers drop the others), or -1. */
  find(name: string): number {
    const offsets = this.#offsets
    for (let at = 0; at < this.#used; at += 4) {
      const start = offsets[at]!
      if (offsets[at + 1]! - start === name.length && hasWord(this.source.bytes, start, name)) return at
    }
    return -1
  }

  valueStart(attribute: number): number {
    return this.#offsets[attribute + 2]!
  }

  valueEnd(attribute: number): number {
    return this.#offsets[attribute + 3]!
  }

  /** Whether an attribute's value is this lower-case keyword, in any letter case. */
  is(name: string, keyword: string): boolean {
    const attribute = this.find(name)
    if (attribute < 0) return false
    const start = this.valueStart(attribute)
    const end = this.valueEnd(attribute)
    const { bytes } = this.source
    if (end - start === keyword.length) return hasWord(bytes, start, keyword)
    // Only a character reference can make a longer value the same; most are ruled out without decoding.
    const hasReference = end - start > keyword.length && this.source.find(Byte.Ampersand, start, end) < end
    return hasReference && this.source.attribute(start, end).toLowerCase() === keyword
  }

  /** An attribute's decoded value. */
  get(name: string): string | undefined {
    const attribute = this.find(name)
    return attribute < 0 ? undefined : this.source.attribute(this.valueStart(attribute), this.valueEnd(attribute))
  }
}

const MAX_LISTED_LENGTH = 15
const SHORT_NAME_BITS = 10
const NAME_ENDS = Buffer.from(' \t\n\f\r/>')

/** A set of short lower-case tag names that is asked about bytes, so that no string is made for a tag. */
export class TagNames {
  /** By the two bytes after a `<`, as a little-endian number: 1 if they may begin one of these, or a comment. */
  readonly openings = new Uint8Array(1 << 16)
  readonly #byShape: (string[] | undefined)[] = Array.from({ length: 32 * (MAX_LISTED_LENGTH + 1) })
  /** Names lately read that fit in 32 bits, as most do, and those bits. */
  readonly #shortNames = Array.from({ length: 1 << SHORT_NAME_BITS }, () => '')
  readonly #shortKeys = new Int32Array(1 << SHORT_NAME_BITS)

  constructor(names: Iterable<string>) {
    for (const name of new Set(names)) {
      ;(this.#byShape[shape(name.charCodeAt(0), name.length)] ??= []).push(name)
      for (const first of bothCases(name[0]!)) {
        for (const second of name.length > 1 ? bothCases(name[1]!) : NAME_ENDS) this.openings[first | (second << 8)] = 1
      }
    }
    for (let second = 0; second < 256; second++) this.openings[Byte.Bang | (second << 8)] = 1
  }

  find(bytes: Buffer, start: number, end: number): string | undefined {
    const candidates = end - start > MAX_LISTED_LENGTH ? undefined : this.#byShape[shape(bytes[start]!, end - start)]
    if (candidates === undefined) return undefined
    for (let i = 0; i < candidates.length; i++) if (hasWord(bytes, start, candidates[i]!)) return candidates[i]
    return undefined
  }

  /** The lower-case name of any tag, listed or not. */
  read(bytes: Buffer, start: number, end: number): string {
    if (end - start > 4) return this.#spell(bytes, start, end)
    let packed = 0
    for (let at = start; at < end; at++) packed = (packed << 8) | bytes[at]!
    const slot = Math.imul(packed, 0x9e3779b1) >>> (32 - SHORT_NAME_BITS)
    if (this.#shortKeys[slot] !== packed) {
      this.#shortKeys[slot] = packed
      this.#shortNames[slot] = this.#spell(bytes, start, end)
    }
    return this.#shortNames[slot]!
  }

  #spell(bytes: Buffer, start: number, end: number): string {
    if (end - start > MAX_LISTED_LENGTH) return bytes.toString('latin1', start, end).toLowerCase()
    let name = this.find(bytes, start, end)
    if (name !== undefined) return name
    for (name = ''; start < end; start++) name += String.fromCharCode(toLower(bytes[start]!))
    return name
  }
}

function bothCases(letter: string): Buffer {
  return Buffer.from(letter + letter.toUpperCase())
}

function shape(firstLetter: number, length: number): number {
  return (length << 5) | (firstLetter & 31)
}
