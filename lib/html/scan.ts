import { Byte, endsName, hasWord, isLetter, isSpace, seek } from './bytes.js'
import { Skipper } from './skip.js'
import type { Source } from './source.js'
import { Tag, type TagHandler } from './tag.js'
import { afterCdata, afterComment, isCdata } from './text.js'

/** The fast parser: the HTML standard's tokenizer, on bytes, with no work for tags that nobody asked for. */
export function scan(source: Source, handler: TagHandler): void {
  const { bytes } = source
  const tag = new Tag(source)
  const skipper = new Skipper(source, handler.names)
  // No tag fits in the last two bytes.
  const end = bytes.length - 2
  let at = 0
  let candidate = -1
  while (at < end) {
    if (at > candidate && !handler.needsEveryTag) {
      candidate = skipper.nextCandidate(at)
      if (candidate >= end) return
      if (skipper.isBetweenTags(at, candidate)) at = candidate
    }
    at = bytes[at] === Byte.LessThan ? readMarkup(bytes, at, tag, handler) : source.find(Byte.LessThan, at, end)
  }
}

/** Reads whatever the `<` at `start` opens, and returns the offset after it. */
function readMarkup(bytes: Buffer, start: number, tag: Tag, handler: TagHandler): number {
  const isEndTag = bytes[start + 1] === Byte.Slash
  const nameStart = start + (isEndTag ? 2 : 1)
  if (!isLetter(bytes[nameStart]!)) return afterNonTag(bytes, start, handler)

  let nameEnd = nameStart + 1
  while (nameEnd < bytes.length && !endsName(bytes[nameEnd]!)) nameEnd++
  const { names } = handler
  const name = handler.needsEveryTag ? names.read(bytes, nameStart, nameEnd) : names.find(bytes, nameStart, nameEnd)
  tag.begin(name ?? '', start)
  if (!readAttributes(bytes, nameEnd, tag)) return bytes.length
  if (name === undefined) return tag.end
  if (!isEndTag) return handler.startTag(tag)
  handler.endTag(tag)
  return tag.end
}

/** Passes over a comment, a doctype, a CDATA section, or a `<` that is only text. */
function afterNonTag(bytes: Buffer, start: number, handler: TagHandler): number {
  const next = bytes[start + 1]
  if (next !== Byte.Bang && next !== Byte.Question && next !== Byte.Slash) return start + 1
  if (hasWord(bytes, start, '<!--')) return afterComment(bytes, start)
  if (handler.allowsCdata && isCdata(bytes, start)) return afterCdata(bytes, start)
  return seek(bytes, start + 2, Byte.GreaterThan)
}

/** Fills in the rest of `tag`. False if the page ends first: browsers drop such a tag. */
function readAttributes(bytes: Buffer, at: number, tag: Tag): boolean {
  const length = bytes.length
  while (at < length) {
    const byte = bytes[at]!
    if (byte === Byte.GreaterThan) {
      tag.end = at + 1
      return true
    }
    if (endsName(byte)) {
      at++
      if (byte === Byte.Slash && at < length) tag.selfClosing = bytes[at] === Byte.GreaterThan
      continue
    }

    const nameStart = at++
    while (at < length && bytes[at] !== Byte.Equals && !endsName(bytes[at]!)) at++
    const nameEnd = at
    while (at < length && isSpace(bytes[at]!)) at++
    if (at === length || bytes[at] !== Byte.Equals) {
      tag.addAttribute(nameStart, nameEnd, nameEnd, nameEnd)
      continue
    }

    at++
    while (at < length && isSpace(bytes[at]!)) at++
    if (at === length) break
    const valueStart = at
    const quote = bytes[at]!
    if (quote === Byte.DoubleQuote || quote === Byte.SingleQuote) {
      at = tag.source.find(quote, at + 1, length)
      tag.addAttribute(nameStart, nameEnd, valueStart + 1, at++)
    } else {
      while (at < length && bytes[at] !== Byte.GreaterThan && !isSpace(bytes[at]!)) at++
      tag.addAttribute(nameStart, nameEnd, valueStart, at)
    }
  }
  return false
}
