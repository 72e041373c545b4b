/** Where the stretches of a page that are not markup end: raw text, comments and CDATA sections. */

import { Byte, endsName, hasWord, seek } from './bytes.js'
import type { Source } from './source.js'
import { words } from './words.js'

export const CDATA_OPEN = '<![CDATA['
const CDATA_CLOSE = ']]>'

/** Elements whose content is text, whatever it looks like. With scripts off, `noscript` is not one. */
export const RAW_TEXT_ELEMENTS: ReadonlySet<string> = words(
  'script style textarea title xmp iframe noembed noframes plaintext',
)

/** The offset of the end tag that closes a raw-text element, or of the page's end. */
export function rawTextEnd(bytes: Buffer, at: number, name: string): number {
  if (name === 'plaintext') return bytes.length
  if (name === 'script') return scriptEnd(bytes, at)
  while ((at = seek(bytes, at, Byte.LessThan)) < bytes.length && !isEndTag(bytes, at, name)) at++
  return at
}

/** Between `<!--` and `-->`, a script may hold a `<script>` whose end tag does not close the outer one. */
function scriptEnd(bytes: Buffer, at: number): number {
  let escaped = false
  let nested = false
  for (; at < bytes.length; at++) {
    if (!escaped && (at = seek(bytes, at, Byte.LessThan)) === bytes.length) break
    if (bytes[at] === Byte.GreaterThan) {
      if (followsTwoDashes(bytes, at)) escaped = nested = false
    } else if (bytes[at] === Byte.LessThan) {
      if (isEndTag(bytes, at, 'script')) {
        if (!nested) break
        nested = false
      } else if (!escaped) escaped = hasWord(bytes, at, '<!--')
      else if (isName(bytes, at + 1, 'script')) nested = true
    }
  }
  return at
}

/** The offset after the comment whose `<!--` is at `start`. `<!-->`, `<!--->` and `--!>` close one too. */
export function afterComment(bytes: Buffer, start: number): number {
  for (let at = start + 4; (at = seek(bytes, at, Byte.GreaterThan)) < bytes.length; at++) {
    if (followsTwoDashes(bytes, at)) return at + 1
    if (bytes[at - 1] === Byte.Bang && at >= start + 7 && followsTwoDashes(bytes, at - 1)) return at + 1
  }
  return bytes.length
}

export function isCdata(bytes: Buffer, start: number): boolean {
  return bytes.toString('latin1', start, start + CDATA_OPEN.length) === CDATA_OPEN
}

export function afterCdata(bytes: Buffer, start: number): number {
  return Math.min(cdataEnd(bytes, start) + CDATA_CLOSE.length, bytes.length)
}

/** The text from `at` to the next tag where no element is raw text, as in SVG and XHTML. */
export function xmlText(source: Source, at: number): string {
  const { bytes } = source
  let text = ''
  while (at < bytes.length) {
    const stop = seek(bytes, at, Byte.LessThan)
    text += source.text(at, stop)
    if (hasWord(bytes, stop, '<!--')) at = afterComment(bytes, stop)
    else if (isCdata(bytes, stop)) {
      text += source.raw(stop + CDATA_OPEN.length, cdataEnd(bytes, stop))
      at = afterCdata(bytes, stop)
    } else break
  }
  return text
}

export function cdataEnd(bytes: Buffer, start: number): number {
  const end = bytes.indexOf(CDATA_CLOSE, start + CDATA_OPEN.length)
  return end < 0 ? bytes.length : end
}

function followsTwoDashes(bytes: Buffer, at: number): boolean {
  return bytes[at - 1] === Byte.Dash && bytes[at - 2] === Byte.Dash
}

function isEndTag(bytes: Buffer, at: number, name: string): boolean {
  return isName(bytes, at + 2, name) && bytes[at + 1] === Byte.Slash
}

function isName(bytes: Buffer, at: number, name: string): boolean {
  return at + name.length < bytes.length && hasWord(bytes, at, name) && endsName(bytes[at + name.length]!)
}
