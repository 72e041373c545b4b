import { type Namespace, Nesting, NESTING_ROOTS } from './nesting.js'
import { type Tag, type TagHandler, TagNames } from './tag.js'
import { RAW_TEXT_ELEMENTS, rawTextEnd, xmlText } from './text.js'

/** An element of the document, valid only during the call that hands it over. */
export interface Element {
  readonly tag: Tag
  readonly namespace: Namespace
  /** The decoded content of an element that holds only text, such as `title` or `style`. */
  text(): string
}

/** One reader of a page's meaning. The page's text lies between the offsets of the tags that it is given. */
export interface ElementListener {
  open(element: Element): void
  close?(tag: Tag): void
}

export interface WalkOptions {
  /** The elements that the listeners must hear of, from `elementNames`; they may hear of others. */
  names: TagNames
  /** Report every start and end tag, which is several times slower. */
  everyTag: boolean
  xhtml: boolean
  /** Where an `a` may leave the start and end of its `href` without being reported, if no listener needs more of it. */
  anchors?: number[]
}

export function elementNames(names: readonly string[]): TagNames {
  return new TagNames([...names, ...RAW_TEXT_ELEMENTS, ...NESTING_ROOTS])
}

/** Turns either parser's tags into the elements that a browser would put in the document. */
export class ElementWalker implements TagHandler, Element {
  readonly names: TagNames
  readonly anchors: number[] | undefined
  needsEveryTag: boolean
  tag!: Tag
  namespace: Namespace = 'html'
  readonly #listeners: readonly ElementListener[]
  readonly #options: WalkOptions
  readonly #nesting: Nesting
  /** Where the current element's raw text ends, or -1 if it has none. */
  #rawTextEnd = -1

  constructor(listeners: readonly ElementListener[], options: WalkOptions) {
    this.names = options.names
    this.anchors = options.anchors
    this.needsEveryTag = options.everyTag
    this.#listeners = listeners
    this.#options = options
    this.#nesting = new Nesting(options.xhtml)
  }

  get allowsCdata(): boolean {
    return this.#options.xhtml || this.#nesting.inForeignContent
  }

  startTag(tag: Tag): number {
    const nesting = this.#nesting
    const isInert = nesting.inTemplate
    this.tag = tag
    this.namespace = nesting.enter(tag)
    this.needsEveryTag = this.#options.everyTag || !nesting.isEmpty
    const isRaw = this.namespace === 'html' && !this.#options.xhtml && RAW_TEXT_ELEMENTS.has(tag.name)
    this.#rawTextEnd = isRaw ? rawTextEnd(tag.source.bytes, tag.end, tag.name) : -1
    if (!isInert) for (let i = 0; i < this.#listeners.length; i++) this.#listeners[i]!.open(this)
    return isRaw ? this.#rawTextEnd : tag.end
  }

  endTag(tag: Tag): void {
    const nesting = this.#nesting
    nesting.leave(tag.name)
    this.needsEveryTag = this.#options.everyTag || !nesting.isEmpty
    if (this.#options.everyTag && !nesting.inTemplate) for (const listener of this.#listeners) listener.close?.(tag)
  }

  text(): string {
    const { source, name, end, selfClosing } = this.tag
    if (this.#rawTextEnd < 0) return selfClosing ? '' : xmlText(source, end)
    const hasReferences = name === 'title' || name === 'textarea'
    return hasReferences ? source.text(end, this.#rawTextEnd) : source.raw(end, this.#rawTextEnd)
  }
}
