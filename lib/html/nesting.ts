import type { Tag } from './tag.js'
import { words } from './words.js'

export type Namespace = 'html' | 'svg' | 'math'

interface OpenElement {
  name: string
  namespace: Namespace
  /** The namespace of its children: HTML again inside an integration point. */
  content: Namespace
  /** The depth at which its unbroken run of foreign elements, or of HTML ones, begins. */
  runStart: number
  /** The depth of the next open element of the same name, or -1. */
  shadows: number
}

const BREAKOUT = words(
  'b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing menu meta ' +
    'nobr ol p pre ruby s small span strong strike sub sup table tt u ul var',
)
/** Such an end tag, if it matches nothing that we track, is taken to close an element around the foreign content. */
const CONTAINERS = words(
  'a article aside b blockquote button center code dd details div dl dt em figure footer h1 h2 h3 h4 h5 h6 header i ' +
    'label li main nav ol pre section small span strong summary table td th tr u ul',
)
/** Void elements, and those whose end tag may be left out. */
const NEVER_LEFT_OPEN = words(
  'area base basefont bgsound body br col embed frame head hr html image img input keygen link meta param source ' +
    'track wbr caption colgroup dd dt li optgroup option p rp rt tbody td tfoot th thead tr',
)
const SVG_INTEGRATION_POINTS = words('foreignobject desc title')
const MATH_INTEGRATION_POINTS = words('mi mo mn ms mtext')
const HTML_ANNOTATION = /^(?:text\/html|application\/xhtml\+xml)$/i
/** Browsers stop nesting here too. */
export const MAX_DEPTH = 512

/** The tags that start to matter to `Nesting`; once one is open, every tag does. */
export const NESTING_ROOTS = ['svg', 'math', 'template']

/**
 * As much of tree construction as changes what a tag means: the open elements inside `svg`, `math` and `template`.
 * Ordinary HTML is not tracked, which is what lets a parser pass over most tags.
 */
export class Nesting {
  readonly #open: OpenElement[] = []
  readonly #innermost = new Map<string, number>()
  readonly #xhtml: boolean
  #templates = 0

  constructor(xhtml: boolean) {
    this.#xhtml = xhtml
  }

  get isEmpty(): boolean {
    return this.#open.length === 0
  }

  get inTemplate(): boolean {
    return this.#templates > 0
  }

  get inForeignContent(): boolean {
    return !this.isEmpty && this.#open.at(-1)!.content !== 'html'
  }

  /** Takes a start tag, and returns the namespace of its element. */
  enter(tag: Tag): Namespace {
    const { name } = tag
    if (this.isEmpty && name !== 'svg' && name !== 'math' && name !== 'template') return 'html'
    if (this.inForeignContent && breaksOut(tag)) this.#leaveForeignContent()
    const namespace = this.#namespaceOf(name)
    const staysOpen =
      namespace === 'html'
        ? !(this.#xhtml && tag.selfClosing) && (name === 'template' || !(this.isEmpty || NEVER_LEFT_OPEN.has(name)))
        : !tag.selfClosing
    if (staysOpen) this.#push(tag, namespace)
    return namespace
  }

  /** Takes an end tag. */
  leave(name: string): void {
    const current = this.#open.at(-1)
    if (current === undefined) return
    if (name === 'p' || name === 'br') return this.#leaveForeignContent()
    const depth = this.#innermost.get(name) ?? -1
    // From foreign content an end tag also reaches the HTML just around it; from HTML, never past its own run.
    const outer = current.namespace === 'html' || current.runStart === 0 ? current : this.#open[current.runStart - 1]!
    if (depth >= 0 && (name === 'template' || depth >= outer.runStart)) this.#closeFrom(depth)
    else if (CONTAINERS.has(name) && current.runStart === 0) this.#leaveForeignContent()
  }

  #namespaceOf(name: string): Namespace {
    const parent = this.#open.at(-1)
    if (parent === undefined || parent.content === 'html') {
      if (name === 'svg' || name === 'math') return name
      const inMathText = parent?.namespace === 'math' && MATH_INTEGRATION_POINTS.has(parent.name)
      return inMathText && (name === 'mglyph' || name === 'malignmark') ? 'math' : 'html'
    }
    return name === 'svg' && parent.name === 'annotation-xml' ? 'svg' : parent.content
  }

  #push(tag: Tag, namespace: Namespace): void {
    const { name } = tag
    const depth = this.#open.length
    if (depth === MAX_DEPTH) return
    const parent = this.#open.at(-1)
    const isTemplate = namespace === 'html' && name === 'template'
    const continuesRun = parent !== undefined && !isTemplate && (parent.namespace === 'html') === (namespace === 'html')
    this.#open.push({
      name,
      namespace,
      content: isIntegrationPoint(tag, namespace) ? 'html' : namespace,
      runStart: continuesRun ? parent.runStart : depth,
      shadows: this.#innermost.get(name) ?? -1,
    })
    this.#innermost.set(name, depth)
    if (isTemplate) this.#templates++
  }

  #leaveForeignContent(): void {
    while (this.inForeignContent) this.#closeFrom(this.#open.length - 1)
  }

  #closeFrom(depth: number): void {
    while (this.#open.length > depth) {
      const { name, namespace, shadows } = this.#open.pop()!
      if (shadows < 0) this.#innermost.delete(name)
      else this.#innermost.set(name, shadows)
      if (namespace === 'html' && name === 'template') this.#templates--
    }
  }
}

function breaksOut(tag: Tag): boolean {
  return tag.name === 'font' ? ['color', 'face', 'size'].some((name) => tag.find(name) >= 0) : BREAKOUT.has(tag.name)
}

function isIntegrationPoint(tag: Tag, namespace: Namespace): boolean {
  if (namespace !== 'math') return SVG_INTEGRATION_POINTS.has(tag.name)
  if (tag.name === 'annotation-xml') return HTML_ANNOTATION.test(tag.get('encoding') ?? '')
  return MATH_INTEGRATION_POINTS.has(tag.name)
}
