import { isSpace } from '../html/bytes.js'
import { words } from '../html/words.js'
import { Trait } from './traits.js'
import { after, type Node, type Tree } from './tree.js'

const NOT_PROSE = words('head title svg select datalist input annotation annotation-xml rp video audio canvas')
const CONTAINERS = words('div section ul ol dl table td p form center')
const NAVIGATION_ROLES = words('navigation search menu menubar toolbar tablist dialog alertdialog')
const SURROUNDS = words('header aside banner complementary')
const HIDING_STYLE = /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i
/** Classes and ids. These are enough by themselves; the next only on a block that is mostly links. */
const FURNITURE = /(?:nav(?:header|footer|bar)|bread-?crumbs?|cookie[-_]?(?:banner|bar|consent|notice))(?:\s|$)/i
const LINK_BLOCK =
  /(?:nav|navigation|menu|side-?bar|header|top-?bar|toolbar|pagination|pager|share|social|crumbs?|daohang)(?:\s|$)/i
const PAGE_FOOTER = /(?:^|\s)(?:(?:site|page|global)[-_]?)?(?:footer|foot)(?:\s|$)/i
/** As in `has-sidebar`, which is on what holds the content too. */
const LAYOUT_STATE = /(?:^|[\s_-])(?:has|with|no)[-_]/i
/** In bytes. Less than this is never taken for a page's content in spite of its markup. */
const ARTICLE_SIZE = 500
/** A block with more than this share of the text stands for the whole page. */
const PAGE_SHARE = 0.6

/**
 * Tells a page's content from what surrounds it. It removes what is marked as something else and never guesses at the
 * best block, since losing content is far worse than keeping a menu.
 */
export class MainContent {
  /** What to write, in order. */
  readonly roots: Node[]
  /** By node: the bytes of text in it, and of those outside links. */
  readonly #text: Int32Array
  readonly #prose: Int32Array
  readonly #mains: Node[] = []
  readonly #page: Node
  /** The first `h1`, each `main`, and all that is around them. */
  readonly #essential = new Set<Node>()
  #heading: Node | undefined

  constructor(tree: Tree) {
    this.#page = tree.document
    this.#text = new Int32Array(tree.size)
    this.#prose = new Int32Array(tree.size)
    this.#measure(tree.document)
    for (const marked of [this.#heading, ...this.#mains]) {
      for (let node = marked; node && !this.#essential.has(node); node = node.parent) this.#essential.add(node)
    }
    this.roots = this.#findRoots()
  }

  /** Whether an element is left out, with all that it holds. */
  readonly skips = (element: Node): boolean => {
    if (isNeverProse(element)) return true
    if (!isHidden(element) && !this.#isFurniture(element)) return false
    // Such a block is shown by a script, or lacks its end tag.
    return this.#prose[element.id]! < Math.max(ARTICLE_SIZE, this.#text[this.#page.id]! / 2)
  }

  #measure(parent: Node): void {
    let text = 0
    let prose = 0
    for (let node = parent.first; node; node = node.next) {
      if (node.isText) this.#text[node.id] = this.#prose[node.id] = trimmedSize(node)
      else if (!isNeverProse(node)) {
        if (node.name === 'h1') this.#heading ??= node
        if (isMain(node) && !isHidden(node)) this.#mains.push(node)
        this.#measure(node)
      }
      text += this.#text[node.id]!
      prose += this.#prose[node.id]!
    }
    this.#text[parent.id] = text
    this.#prose[parent.id] = parent.name === 'a' && parent.kind.tree.tagOf(parent).find('href') >= 0 ? 0 : prose
  }

  /** `main` is believed if it holds more than is left around it. */
  #findRoots(): Node[] {
    const [main] = this.#mains
    const page = this.#page
    if (!main || !this.#mains.every((other) => isWithin(other, main))) return [page]
    let outside = 0
    for (let node = page.first; node; ) {
      if (node.isText) outside += this.#prose[node.id]!
      const passes = node === main || this.#prose[node.id] === 0 || (!node.isText && this.skips(node))
      node = passes ? after(node, page) : node.following(page)
    }
    if (this.#text[main.id]! <= outside) return [page]
    const heading = this.#heading
    if (!heading || isWithin(heading, main) || isWithin(main, heading) || heading.start > main.start) return [main]
    for (let node = main.first; node; node = node.following(main)) if (node.name === 'h1') return [main]
    return [heading, main]
  }

  #isFurniture(element: Node): boolean {
    const { name } = element
    // A button may be the heading of a section that folds.
    if (name === 'button')
      return !element.parent!.has(Trait.Heading) && element.attribute('aria-expanded') === undefined
    if (!element.has(Trait.Block) || this.#essential.has(element)) return false
    const role = element.attribute('role') ?? ''
    if (name === 'nav' || name === 'search' || name === 'dialog' || NAVIGATION_ROLES.has(role)) return true
    if (name === 'footer' || role === 'contentinfo') return this.#framesPage(element)
    if (SURROUNDS.has(name) || SURROUNDS.has(role)) return this.#isLinks(element) && this.#framesPage(element)
    if (!CONTAINERS.has(name)) return false
    // A section's id is usually made from its heading.
    const names = `${element.attribute('class') ?? ''} ${name === 'section' ? '' : (element.attribute('id') ?? '')}`
    if (names === ' ' || LAYOUT_STATE.test(names)) return false
    if (FURNITURE.test(names)) return true
    if (PAGE_FOOTER.test(names)) return this.#framesPage(element)
    return LINK_BLOCK.test(names) && this.#isLinks(element) && this.#framesPage(element)
  }

  /** As against the header or footer of one post or product. */
  #framesPage(element: Node): boolean {
    const text = this.#text
    let parent = element.parent!
    while (parent.parent && text[parent.id] === text[element.id]) parent = parent.parent
    return text[parent.id]! > text[this.#page.id]! * PAGE_SHARE && !isInArticle(element)
  }

  #isLinks({ id }: Node): boolean {
    return this.#prose[id]! < Math.min(this.#text[id]! / 2, ARTICLE_SIZE)
  }
}

export function isNeverProse(element: Node): boolean {
  return element.has(Trait.Unseen) || NOT_PROSE.has(element.name)
}

function hasAttributes({ tagAt, name, kind }: Node): boolean {
  return tagAt >= 0 && isSpace(kind.tree.source.bytes[tagAt + 1 + name.length]!)
}

function isHidden(element: Node): boolean {
  if (!hasAttributes(element) || element.name === 'body' || element.name === 'html') return false
  const tag = element.kind.tree.tagOf(element)
  const hides = tag.find('hidden') >= 0 || tag.is('aria-hidden', 'true') || HIDING_STYLE.test(tag.get('style') ?? '')
  // A reader can open these.
  return hides && !tag.is('role', 'tabpanel') && !tag.is('role', 'region') && !tag.is('hidden', 'until-found')
}

function isMain(element: Node): boolean {
  if (element.name === 'main') return true
  return element.has(Trait.Block) && hasAttributes(element) && element.kind.tree.tagOf(element).is('role', 'main')
}

/** There, a header or an aside belongs to the content. */
function isInArticle(element: Node): boolean {
  for (let node = element.parent; node; node = node.parent) {
    if (node.name === 'article' || node.name === 'section' || node.name === 'blockquote' || isMain(node)) return true
  }
  return false
}

function isWithin(inner: Node, outer: Node): boolean {
  let node: Node | undefined = inner
  while (node && node !== outer) node = node.parent
  return node !== undefined
}

function trimmedSize({ start, end, kind }: Node): number {
  const { bytes } = kind.tree.source
  while (start < end && isSpace(bytes[start]!)) start++
  while (start < end && isSpace(bytes[end - 1]!)) end--
  return end - start
}
