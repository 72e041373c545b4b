import { isSpace } from '../html/bytes.js'
import { type Element, type ElementListener, elementNames, ElementWalker } from '../html/elements.js'
import { decodeText } from '../html/encoding.js'
import { MAX_DEPTH, type Namespace } from '../html/nesting.js'
import { scan } from '../html/scan.js'
import { Source } from '../html/source.js'
import type { Tag } from '../html/tag.js'
import { OpenElements } from './open-elements.js'
import { Trait, TRAITS } from './traits.js'
import { Kind, Node, type Syntax, Tree } from './tree.js'

const { ClosesParagraph, Formatting, Heading, Metadata, Scope, Special, TableFrame, TablePart, Unseen, Void } = Trait

const NAMES = elementNames([...TRAITS.keys()])
const HEADINGS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6']
const CELL_PARENTS = ['tbody', 'tr']
const ROW_PARENTS = ['tbody']
const COLUMN_PARENTS = ['colgroup']
const HOLDS_HTML = /^(?:foreignobject|desc|title|m[ions]|mtext|annotation-xml)$/
const BYTE_ORDER_MARK = Buffer.from('\ufeff')
/** Bounds the work of mending misnested formatting, as the standard's own counters do. */
const MAX_MENDED = 8
/** Each copy of an element reads its tag again. */
const MAX_RESUMED_TAG_SIZE = 2048

/** Builds the tree that a browser with scripts off would. */
export function parseTree(body: Buffer, syntax: Syntax, url: string, encoding: string): Tree {
  let bytes = encoding === 'utf-8' ? body : Buffer.from(decodeText(body, encoding))
  if (BYTE_ORDER_MARK.equals(bytes.subarray(0, 3))) bytes = bytes.subarray(3)
  const tree = new Tree(new Source(bytes, 'utf-8'), syntax, url, encoding)
  const builder = new TreeBuilder(tree)
  scan(tree.source, new ElementWalker([builder], { names: NAMES, everyTag: true, xhtml: syntax !== 'html' }))
  builder.finish()
  return tree
}

class TreeBuilder implements ElementListener {
  readonly #tree: Tree
  readonly #isHtml: boolean
  readonly #open: OpenElements
  readonly #kinds = new Map<string, Kind>()
  readonly #text: Kind
  readonly #paragraph: Kind
  /** Formatting elements that were closed by something else's tag, outermost first. */
  #interrupted: Node[] = []
  #head: Node | undefined
  #body: Node | undefined
  /** The offset up to which the page is in the tree. */
  #at = 0

  constructor(tree: Tree) {
    this.#tree = tree
    this.#isHtml = tree.syntax === 'html'
    this.#open = new OpenElements(tree.document)
    this.#text = this.#kind('')
    this.#paragraph = this.#kind('p')
    if (!this.#isHtml) return
    this.#imply('html')
    this.#head = this.#imply('head')
  }

  open({ tag, namespace }: Element): void {
    this.#addText(tag.start)
    const kind = this.#kind(tag.name, namespace)
    if (kind.name === 'base' && namespace === 'html') this.#tree.baseHref ??= tag.get('href')
    if (!this.#isHtml || this.#prepareFor(kind, tag)) {
      const node = new Node(kind, tag.start, tag.end)
      node.tagAt = tag.start
      const isEmptyForm = kind.name === 'form' && this.#open.top.node.has(TableFrame)
      const closesItself = tag.selfClosing && (!this.#isHtml || namespace !== 'html')
      this.#place(
        node,
        isEmptyForm || node.has(TablePart | Unseen) || (kind.name === 'input' && tag.is('type', 'hidden')),
      )
      if (!(kind.traits & Void || closesItself || isEmptyForm)) this.#open.push(node)
    }
    this.#at = tag.end
  }

  close(tag: Tag): void {
    this.#addText(tag.start)
    const open = this.#open
    const { kind } = open.top.node
    const isOuter = this.#isHtml && (tag.name === 'body' || tag.name === 'html' || tag.name === 'head')
    if (kind.name === tag.name && !isOuter && this.#interrupted.length === 0) open.pop(tag.end)
    else if (!isOuter) this.#closeOther(tag)
    this.#at = tag.end
  }

  finish(): void {
    this.#addText(this.#tree.source.length)
    if (this.#isHtml && !this.#body) this.#beginBody()
    while (this.#open.depth > 0) this.#open.pop(this.#at)
    this.#tree.document.end = this.#at
  }

  #kind(name: string, namespace: Namespace = 'html'): Kind {
    const key = namespace === 'html' ? name : `${namespace} ${name}`
    let kind = this.#kinds.get(key)
    if (kind === undefined) {
      const traits = this.#tree.syntax === 'xml' ? 0 : (TRAITS.get(name) ?? 0)
      kind = new Kind(this.#tree, name, namespace, namespace === 'html' ? traits : traits & Unseen)
      this.#kinds.set(key, kind)
    }
    return kind
  }

  #imply(name: string): Node {
    const node = new Node(this.#kind(name), this.#at, this.#at)
    this.#place(node, node.has(TablePart))
    this.#open.push(node)
    return node
  }

  #place(node: Node, fitsTable: boolean): void {
    const { parent } = this.#open
    if (fitsTable || !parent.has(TableFrame) || !this.#isHtml || this.#open.depth >= MAX_DEPTH)
      return parent.insert(node)
    const table = this.#open.at(this.#kind('table').openAt)
    table.parent!.insert(node, table)
  }

  #addText(end: number): void {
    const start = this.#at
    if (start === end) return
    const current = this.#open.top.node
    if (current.name !== 'template') {
      const text = new Node(this.#text, start, end)
      const isOutsideBody = this.#isHtml && !this.#body && (current === this.#head || current.name === 'noscript')
      if (!isOutsideBody && !current.has(TableFrame) && this.#interrupted.length === 0) {
        // An element past the greatest depth has its children beside it, and its later text must follow them.
        ;(current.next && this.#open.depth >= MAX_DEPTH ? this.#open.parent : current).insert(text)
      } else if (current.has(Metadata) && !isOutsideBody) current.insert(text)
      else if (!(isOutsideBody || current.has(TableFrame)) || !this.#isBlank(text, current)) {
        if (isOutsideBody) this.#beginBody()
        this.#resumeFormatting()
        this.#place(text, false)
      }
    }
    this.#at = end
  }

  #isBlank(text: Node, parent: Node): boolean {
    let at = text.start
    while (at < text.end && isSpace(this.#tree.source.bytes[at]!)) at++
    text.parent = parent
    return at === text.end || !/[^ \t\n\f\r]/.test(this.#tree.textOf(text))
  }

  #beginBody(): Node {
    this.#closeFrom(2)
    return (this.#body = this.#imply('body'))
  }

  /** Closes and opens what a start tag implies. False if the tag makes no element of its own. */
  #prepareFor({ name, traits, namespace, openAt }: Kind, tag: Tag): boolean {
    const open = this.#open
    if (name === 'html' || name === 'head' || name === 'body') {
      const node = name === 'body' ? (this.#body ?? this.#beginBody()) : name === 'html' ? open.at(1) : this.#head!
      if (node.tagAt < 0) node.tagAt = tag.start
      return false
    }
    if (!this.#body && !(traits & Metadata)) this.#beginBody()
    if (namespace === 'html' && traits & (Special | Formatting)) this.#leaveForeignContent()
    if (traits & TablePart) return this.#prepareTable(name)
    if (traits & ClosesParagraph) return this.#prepareBlock(name, traits)

    if (name === 'a' || name === 'nobr') this.#closeFormatting(this.#kind(name, namespace), this.#at)
    else if (name === 'button' && openAt >= open.top.scope) this.#closeFrom(openAt)
    else if (name === 'option' || name === 'optgroup') {
      if (open.top.node.name === 'option') open.pop(this.#at)
      if (open.top.node.name === name) open.pop(this.#at)
    } else if ((name === 'rt' || name === 'rp') && /^r[btp]$/.test(open.top.node.name)) open.pop(this.#at)
    if (!(traits & Metadata)) this.#resumeFormatting()
    return true
  }

  #leaveForeignContent(): void {
    const open = this.#open
    while (open.top.node.kind.namespace !== 'html' && !HOLDS_HTML.test(open.top.node.name)) open.pop(this.#at)
  }

  #prepareBlock(name: string, traits: number): boolean {
    const open = this.#open
    if (name === 'form' && this.#kind(name).openAt >= 0) return false
    if (name === 'li' || name === 'dd' || name === 'dt') {
      const outer = open.at(open.top.itemScope).name
      if (name === 'li' ? outer === name : outer === 'dd' || outer === 'dt') this.#closeFrom(open.top.itemScope)
    } else if (name === 'table' && open.at(open.top.scope).name === name) this.#closeFrom(open.top.scope)
    const paragraph = this.#paragraph.openAt
    if (paragraph > open.top.scope && paragraph > this.#kind('button').openAt) {
      // With no doctype, a paragraph may hold a table.
      if (name !== 'table' || /<!doctype/i.test(this.#tree.source.bytes.toString('latin1', 0, 1024))) {
        this.#closeFrom(paragraph)
      }
    }
    if (traits & Heading && open.top.node.has(Heading)) open.pop(this.#at)
    return true
  }

  #prepareTable(name: string): boolean {
    const open = this.#open
    const table = this.#kind('table').openAt
    if (table < 0) return false
    const isCell = name === 'td' || name === 'th'
    let depth = table + 1
    for (const parent of isCell ? CELL_PARENTS : name === 'tr' ? ROW_PARENTS : name === 'col' ? COLUMN_PARENTS : []) {
      const found = depth <= open.depth ? open.at(depth).name : ''
      if (found !== parent && !(parent === 'tbody' && (found === 'thead' || found === 'tfoot'))) {
        this.#closeFrom(depth)
        this.#imply(parent)
      }
      depth++
    }
    this.#closeFrom(depth)
    if (this.#interrupted.length > 0) this.#interrupted = []
    return true
  }

  /** Takes an end tag that does not simply close the innermost element. */
  #closeOther({ name, end }: Tag): void {
    const open = this.#open
    const kind = this.#kind(name)
    const { traits } = kind
    let depth = Math.max(kind.openAt, this.#kind(name, 'svg').openAt, this.#kind(name, 'math').openAt)
    let limit = traits & Special ? open.top.scope : open.top.special
    if (!this.#isHtml) limit = 0
    else if (traits & Formatting && depth === kind.openAt) return this.#closeFormatting(kind, end)
    else if (traits & TablePart || name === 'table') limit = this.#kind('table').openAt
    else if (name === 'li') limit = Math.max(limit, this.#kind('ul').openAt, this.#kind('ol').openAt)
    else if (traits & Heading) depth = Math.max(...HEADINGS.map((heading) => this.#kind(heading).openAt))

    if (depth > 0 && depth >= limit) {
      // What is open inside a form stays open.
      if (name === 'form' && open.top.itemScope === depth && open.at(open.top.special).name === 'div') return
      this.#closeFrom(depth + 1)
      if (open.pop(end).has(Scope)) this.#interrupted = []
    } else if (this.#body && (name === 'p' || name === 'br')) this.#place(new Node(kind, this.#at, end), false)
  }

  #closeFrom(depth: number): void {
    while (this.#open.depth >= depth) {
      const node = this.#open.pop(this.#at)
      if (!this.#isHtml) continue
      if (node.has(Formatting) && this.#mayResume(node)) this.#interrupted.unshift(node)
      else if (node.has(Scope) && this.#interrupted.length > 0) this.#interrupted = []
    }
  }

  #mayResume(node: Node): boolean {
    return this.#interrupted.length < MAX_MENDED && this.#tree.tagOf(node).end - node.tagAt <= MAX_RESUMED_TAG_SIZE
  }

  #resumeFormatting(): void {
    if (this.#interrupted.length === 0) return
    for (const { name, tagAt } of this.#interrupted) this.#imply(name).tagAt = tagAt
    this.#interrupted = []
  }

  /** The standard's adoption agency: blocks left open in the element move out of it, each with a copy of it inside. */
  #closeFormatting(kind: Kind, end: number): void {
    const open = this.#open
    const waiting = this.#interrupted.findLastIndex((node) => node.kind === kind)
    if (waiting >= 0) return void this.#interrupted.splice(waiting, 1)
    const depth = kind.openAt
    if (depth < open.top.scope || depth < 0) return
    const inner: Node[] = []
    if (open.top.special > depth) {
      if (open.depth - depth > MAX_MENDED || open.depth >= MAX_DEPTH) return
      this.#closeFrom(open.top.special + 1)
      while (open.depth > depth) inner.unshift(open.pop(this.#at))
    }
    this.#closeFrom(depth + 1)
    const { tagAt } = open.pop(end)
    for (const node of inner) {
      if (node.has(Formatting)) this.#imply(node.name).tagAt = node.tagAt
      if (!node.has(Special)) continue
      node.remove()
      const copy = new Node(kind, node.start, end)
      copy.tagAt = tagAt
      for (let child; (child = node.first); copy.insert(child)) child.remove()
      node.insert(copy)
      this.#place(node, false)
      open.push(node)
    }
  }
}
