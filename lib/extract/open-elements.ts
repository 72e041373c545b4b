import { MAX_DEPTH } from '../html/nesting.js'
import { Trait } from './traits.js'
import type { Node } from './tree.js'

const { Scope, Special } = Trait

interface Entry {
  node: Node
  /** The depth of the next open element of the same kind, or -1. */
  shadows: number
  /** The depths of the nearest elements, from this one outwards, that stop each sort of search. */
  scope: number
  special: number
  itemScope: number
}

/** The standard's stack of open elements, arranged so that no question about it needs a search. */
export class OpenElements {
  readonly #entries: Entry[]
  top: Entry

  constructor(document: Node) {
    this.top = { node: document, shadows: -1, scope: 0, special: 0, itemScope: 0 }
    this.#entries = [this.top]
  }

  get depth(): number {
    return this.#entries.length - 1
  }

  /** Where a new element goes. Past the greatest depth, browsers make siblings of what would be children. */
  get parent(): Node {
    return this.#entries.length > MAX_DEPTH ? this.at(MAX_DEPTH - 1) : this.top.node
  }

  at(depth: number): Node {
    return this.#entries[depth]!.node
  }

  push(node: Node): void {
    const { kind } = node
    const { top } = this
    const depth = this.#entries.length
    const isSpecial = (kind.traits & Special) !== 0
    const stopsItems = isSpecial && kind.name !== 'div' && kind.name !== 'p' && kind.name !== 'address'
    this.top = {
      node,
      shadows: kind.openAt,
      scope: kind.traits & Scope ? depth : top.scope,
      special: isSpecial ? depth : top.special,
      itemScope: stopsItems ? depth : top.itemScope,
    }
    this.#entries.push(this.top)
    kind.openAt = depth
  }

  /** Closes the innermost element, whose source ends at `end`. */
  pop(end: number): Node {
    const { node, shadows } = this.#entries.pop()!
    this.top = this.#entries[this.#entries.length - 1]!
    node.kind.openAt = shadows
    node.end = end
    return node
  }
}
