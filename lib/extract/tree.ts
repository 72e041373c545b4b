import { Byte, endsName } from '../html/bytes.js'
import { baseUrl } from '../html/document.js'
import type { Namespace } from '../html/nesting.js'
import { afterNonTag, readAttributes } from '../html/scan.js'
import type { Source } from '../html/source.js'
import { Tag } from '../html/tag.js'
import { CDATA_OPEN, cdataEnd, isCdata, RAW_TEXT_ELEMENTS } from '../html/text.js'
import { parseUrl } from '../url/resolve.js'
import { Trait } from './traits.js'

export type Syntax = 'html' | 'xhtml' | 'xml'

/** What the elements of one name in one page share. */
export class Kind {
  /** While the tree is built: the depth of the innermost open one, or -1. */
  openAt = -1

  constructor(
    readonly tree: Tree,
    /** In lower case; empty for text. */
    readonly name: string,
    readonly namespace: Namespace,
    readonly traits: number,
  ) {}
}

/** About 500 MB. A page of ordinary markup would have to be near 100 MB to reach it. */
const MAX_NODES = 5_000_000

/** An element or a run of text. It holds only offsets: nothing is decoded until it is asked for. */
export class Node {
  parent: Node | undefined = undefined
  first: Node | undefined = undefined
  last: Node | undefined = undefined
  previous: Node | undefined = undefined
  next: Node | undefined = undefined
  readonly id: number = 0
  readonly kind: Kind
  readonly start: number = 0
  end = 0
  /** The offset of the start tag that has its attributes, or -1. */
  tagAt = -1

  constructor(kind: Kind, start: number, end: number) {
    this.kind = kind
    this.start = start
    this.end = end
    this.id = kind.tree.size++
    if (this.id > MAX_NODES) throw new RangeError(`the page has more than ${MAX_NODES} elements and texts`)
  }

  get name(): string {
    return this.kind.name
  }

  get isText(): boolean {
    return this.kind.name === ''
  }

  /** Whether it has any of these `Trait` bits. */
  has(traits: number): boolean {
    return (this.kind.traits & traits) !== 0
  }

  attribute(name: string): string | undefined {
    return this.kind.tree.tagOf(this).get(name)
  }

  /** The node after this one in document order, while that is inside `root`. */
  following(root: Node): Node | undefined {
    return this.first ?? after(this, root)
  }

  /** Adds a child, at the end unless `before` is given. */
  insert(child: Node, before?: Node): void {
    const previous = before ? before.previous : this.last
    child.parent = this
    child.previous = previous
    child.next = before
    if (previous) previous.next = child
    else this.first = child
    if (before) before.previous = child
    else this.last = child
  }

  remove(): void {
    if (this.previous) this.previous.next = this.next
    else this.parent!.first = this.next
    if (this.next) this.next.previous = this.previous
    else this.parent!.last = this.previous
  }
}

/** The first node inside `root` that comes after `node` and all that it holds. */
export function after(node: Node, root: Node): Node | undefined {
  for (; node !== root; node = node.parent!) if (node.next) return node.next
  return undefined
}

export function childrenOf(parent: Node): Node[] {
  const children = []
  for (let child = parent.first; child; child = child.next) children.push(child)
  return children
}

/** A parsed page. */
export class Tree {
  size = 0
  readonly document = new Node(new Kind(this, '#document', 'html', 0), 0, 0)
  /** The element that `:scope` means. */
  scope = this.document
  baseHref: string | undefined
  #base: string | undefined
  readonly #tag: Tag
  readonly #notes = new Map<unknown, Int32Array>()

  constructor(
    readonly source: Source,
    readonly syntax: Syntax,
    readonly url: string,
    /** The encoding that the page was served in, which its URLs' queries use. */
    readonly encoding: string,
  ) {
    this.#tag = new Tag(source)
    this.#tag.begin('', -1)
  }

  get base(): string {
    return (this.#base ??= baseUrl(this.baseHref, this.url, this.encoding))
  }

  resolve(href: string): string | undefined {
    return parseUrl(href, this.base, this.encoding)?.href
  }

  /** An element's start tag, valid until the next call. */
  tagOf({ tagAt, kind }: Node): Tag {
    const tag = this.#tag
    if (tag.start === tagAt) return tag
    tag.begin(kind.name, tagAt)
    if (tagAt < 0) return tag
    let nameEnd = tagAt + 2
    while (!endsName(this.source.bytes[nameEnd]!)) nameEnd++
    readAttributes(this.source, nameEnd, tag)
    return tag
  }

  /** The characters of a text node, without the comments that lie in it. */
  textOf({ start, end, parent }: Node): string {
    const { source } = this
    if (end - start === 1 && source.bytes[start] === 0x0a) return '\n'
    const isHtml = this.syntax === 'html' && parent!.kind.namespace === 'html'
    if (isHtml && parent!.has(Trait.Literal)) return source.raw(start, end)
    if (isHtml && RAW_TEXT_ELEMENTS.has(parent!.name)) return source.text(start, end)
    let text = ''
    for (let at = start; (at = source.find(Byte.LessThan, at, end)) < end; ) {
      const next = afterNonTag(source.bytes, at, { allowsCdata: !isHtml })
      if (next > at + 1) {
        text += source.text(start, at)
        if (!isHtml && isCdata(source.bytes, at)) text += source.raw(at + CDATA_OPEN.length, cdataEnd(source.bytes, at))
        start = next
      }
      at = next
    }
    return start < end ? text + source.text(start, end) : text
  }

  /** A number for each node, by its id, in which the owner of `key` may remember what it has worked out. */
  notes(key: unknown): Int32Array {
    let notes = this.#notes.get(key)
    if (notes === undefined) this.#notes.set(key, (notes = new Int32Array(this.size)))
    return notes
  }
}
