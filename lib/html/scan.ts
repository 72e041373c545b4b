import * as ascii from './bytes.js'
import { Skipper } from './skip.js'
import type { Source } from './source.js'
import { Tag, type TagHandler } from './tag.js'
import { afterCdata, afterComment, isCdata } from './text.js'

// V8 folds a module's own constants into hot code, but looks an import up at each use.
const { endsName, hasWord, isLetter, isSpace, seek } = ascii
const { Bang, Dash, DoubleQuote, Equals, GreaterThan, LessThan, Question, SingleQuote, Slash, Space } = ascii.Byte

const USUAL_ANCHOR = Buffer.from('<a href="')
const ANCHOR_LENGTH = USUAL_ANCHOR.length
const ANCHOR_WORD_1 = USUAL_ANCHOR.readInt32LE(1)
const ANCHOR_WORD_2 = USUAL_ANCHOR.readInt32LE(5)

/** The fast parser: the HTML standard's tokenizer, on bytes, with no work for tags that nobody asked for. */
export function scan(source: Source, handler: TagHandler): void {
  const tag = new Tag(source)
  const skipper = new Skipper(source, handler.names)
  let at = 0
  while (at < source.length) {
    let until = at
    if (!handler.needsEveryTag) {
      at = leap(source, skipper, at, handler.anchors)
      until = skipper.nextCandidate(at)
    }
    // Usually just the candidate; where the leap fell short, every tag up to it too.
    do at = readMarkup(source, source.find(LessThan, at, source.length), tag, handler)
    while (at <= until && at < source.length)
  }
}

/** Goes as far as skipping and usual anchors can take it, and returns an offset that is between tags. */
function leap(source: Source, skipper: Skipper, at: number, anchors: number[] | undefined): number {
  const { words, length } = source
  for (;;) {
    const start = skipper.nextCandidate(at)
    if (!skipper.isBetweenTags(at, start)) return at
    const hrefStart = start + ANCHOR_LENGTH
    if (anchors === undefined || hrefStart >= length) return start
    if (words.getInt32(start + 1, true) !== ANCHOR_WORD_1 || words.getInt32(start + 5, true) !== ANCHOR_WORD_2) {
      return start
    }
    const hrefEnd = source.find(DoubleQuote, hrefStart, length)
    at = afterUsualAttributes(source, hrefEnd + 1)
    if (at < 0) return start
    anchors.push(hrefStart, hrefEnd)
  }
}

/** The offset after a tag's `>` if only attributes written as ` name="value"` come before it; otherwise -1. */
function afterUsualAttributes(source: Source, at: number): number {
  const { bytes, length } = source
  while (at < length && bytes[at] === Space) {
    const nameStart = ++at
    while (at < length && (bytes[at]! > GreaterThan || bytes[at] === Dash)) at++
    if (at === nameStart || at + 1 >= length || bytes[at] !== Equals || bytes[at + 1] !== DoubleQuote) return -1
    at = source.find(DoubleQuote, at + 2, length) + 1
  }
  return at < length && bytes[at] === GreaterThan ? at + 1 : -1
}

/** Reads whatever the `<` at `start` opens, and returns the offset after it. */
function readMarkup(source: Source, start: number, tag: Tag, handler: TagHandler): number {
  const { bytes, length } = source
  if (start + '<a>'.length > length) return length
  const isEndTag = bytes[start + 1] === Slash
  const nameStart = start + (isEndTag ? 2 : 1)
  if (!isLetter(bytes[nameStart]!)) return afterNonTag(bytes, start, handler)

  let nameEnd = nameStart + 1
  while (nameEnd < length && !endsName(bytes[nameEnd]!)) nameEnd++
  const { names } = handler
  const name = handler.needsEveryTag ? names.read(bytes, nameStart, nameEnd) : names.find(bytes, nameStart, nameEnd)
  tag.begin(name ?? '', start)
  if (!readAttributes(source, nameEnd, tag)) return length
  if (name === undefined) return tag.end
  if (!isEndTag) return handler.startTag(tag)
  handler.endTag(tag)
  return tag.end
}

/** Passes over a comment, a doctype, a CDATA section, or a `<` that is only text. */
export function afterNonTag(bytes: Buffer, start: number, handler: Pick<TagHandler, 'allowsCdata'>): number {
  const next = bytes[start + 1]
  if (next !== Bang && next !== Question && next !== Slash) return start + 1
  if (hasWord(bytes, start, '<!--')) return afterComment(bytes, start)
  if (handler.allowsCdata && isCdata(bytes, start)) return afterCdata(bytes, start)
  return seek(bytes, start + 2, GreaterThan) + 1
}

/** Fills in the rest of `tag`. False if the page ends first: browsers drop such a tag. */
export function readAttributes(source: Source, at: number, tag: Tag): boolean {
  const { bytes, length } = source
  while (at < length) {
    const byte = bytes[at]!
    if (byte === GreaterThan) {
      tag.end = at + 1
      return true
    }
    if (endsName(byte)) {
      at++
      if (byte === Slash && at < length) tag.selfClosing = bytes[at] === GreaterThan
      continue
    }

    const nameStart = at++
    while (at < length && bytes[at] !== Equals && !endsName(bytes[at]!)) at++
    const nameEnd = at
    while (at < length && isSpace(bytes[at]!)) at++
    if (at === length || bytes[at] !== Equals) {
      tag.addAttribute(nameStart, nameEnd, nameEnd, nameEnd)
      continue
    }

    at++
    while (at < length && isSpace(bytes[at]!)) at++
    if (at === length) break
    const valueStart = at
    const quote = bytes[at]!
    if (quote === DoubleQuote || quote === SingleQuote) {
      at = source.find(quote, at + 1, length)
      tag.addAttribute(nameStart, nameEnd, valueStart + 1, at++)
    } else {
      while (at < length && bytes[at] !== GreaterThan && !isSpace(bytes[at]!)) at++
      tag.addAttribute(nameStart, nameEnd, valueStart, at)
    }
  }
  return false
}
