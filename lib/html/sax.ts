import type { Tokenizer, TokenizerCallbacks } from 'htmlparser2'
import { lazy } from '../lazy.js'
import { Byte } from './bytes.js'
import type { Source } from './source.js'
import { Tag, type TagHandler } from './tag.js'
import { afterCdata, CDATA_OPEN, isCdata } from './text.js'

const htmlparser2 = lazy<typeof import('htmlparser2')>('htmlparser2')

/** The parser built on htmlparser2's `Tokenizer`, which unlike its `Parser` is linear however deep the nesting. */
export function sax(source: Source, handler: TagHandler): void {
  new SaxReader(source, handler).read()
}

/**
 * The tokenizer departs from the standard on script escapes, on CDATA outside foreign content and on attributes in end
 * tags. At each of these it is stopped, and started again where a browser would go on.
 */
class SaxReader implements TokenizerCallbacks {
  readonly #bytes: Buffer
  readonly #handler: TagHandler
  readonly #tag: Tag
  readonly #tokenizer: Tokenizer
  /** The offset in the page of the tokenizer's offset 0. */
  #origin = 0
  #restartAt: number | undefined = 0
  #inEndTag = false
  #nameStart = 0
  #nameEnd = 0
  #valueStart = 0
  #valueEnd = 0

  constructor(source: Source, handler: TagHandler) {
    this.#bytes = source.bytes
    this.#handler = handler
    this.#tag = new Tag(source)
    this.#tokenizer = new (htmlparser2().Tokenizer)({ decodeEntities: false }, this)
  }

  read(): void {
    // One character a byte keeps the offsets. A disguised CDATA section comes back as the bogus comment it is in HTML.
    const text = this.#bytes.toString('latin1').replaceAll(CDATA_OPEN, '<!?CDATA[')
    while (this.#restartAt !== undefined) {
      const at = this.#restartAt
      this.#restartAt = undefined
      this.#origin = this.#inEndTag ? at - 1 : at
      this.#tokenizer.reset()
      if (this.#inEndTag) this.#tokenizer.write('<')
      this.#tokenizer.write(text.slice(at))
    }
  }

  /** Turns off the tokenizer's own idea of raw text: the handler says where that is. */
  isInForeignContext(): boolean {
    return true
  }

  onopentagname(start: number, end: number): void {
    this.#begin(this.#origin + start, this.#origin + end, this.#inEndTag)
  }

  onattribname(start: number, end: number): void {
    this.#nameStart = this.#origin + start
    this.#nameEnd = this.#valueStart = this.#valueEnd = this.#origin + end
  }

  onattribdata(start: number, end: number): void {
    this.#valueStart = this.#origin + start
    this.#valueEnd = this.#origin + end
  }

  onattribend(): void {
    this.#tag.addAttribute(this.#nameStart, this.#nameEnd, this.#valueStart, this.#valueEnd)
  }

  onselfclosingtag(end: number): void {
    this.#tag.selfClosing = this.#bytes[this.#origin + end - 1] === Byte.Slash
    this.onopentagend(end)
  }

  onopentagend(end: number): void {
    const tag = this.#tag
    tag.end = this.#origin + end + 1
    if (this.#inEndTag) {
      this.#inEndTag = false
      this.#handler.endTag(tag)
    } else {
      const next = this.#handler.startTag(tag)
      if (next !== tag.end) this.#restart(next)
    }
  }

  onclosetag(start: number, end: number): void {
    this.#inEndTag = true
    if (this.#bytes[this.#origin + end] === Byte.GreaterThan) {
      this.#begin(this.#origin + start, this.#origin + end, true)
      this.onopentagend(end)
    } else {
      // Read it again as a start tag, where a quoted `>` is understood.
      this.#restart(this.#origin + start)
    }
  }

  oncomment(start: number): void {
    const open = this.#origin + start - '<!'.length
    if (this.#handler.allowsCdata && isCdata(this.#bytes, open)) this.#restart(afterCdata(this.#bytes, open))
  }

  onattribentity(): void {}
  oncdata(): void {}
  ondeclaration(): void {}
  onend(): void {}
  onprocessinginstruction(): void {}
  ontext(): void {}
  ontextentity(): void {}

  #begin(nameStart: number, nameEnd: number, isEndTag: boolean): void {
    this.#tag.begin(this.#handler.names.read(this.#bytes, nameStart, nameEnd), nameStart - (isEndTag ? 2 : 1))
  }

  #restart(at: number): void {
    this.#restartAt = at
    this.#tokenizer.pause()
  }
}
