import { Byte } from '../html/bytes.js'
import { type Element, type ElementListener, elementNames, ElementWalker } from '../html/elements.js'
import { decodeBytes } from '../html/encoding.js'
import { isXhtml, type PageFacts } from '../html/facts.js'
import { words } from '../html/words.js'
import { afterNonTag, scan } from '../html/scan.js'
import { Source } from '../html/source.js'
import type { Tag } from '../html/tag.js'
import { lazy } from '../lazy.js'

const entities = lazy<typeof import('entities/decode')>('entities/decode')

/** What a run of text is, as bits. */
export const Role = { StartsBlock: 1, Link: 2, Heading: 4, Title: 8, Navigation: 16 } as const
const { StartsBlock, Link, Heading, Title, Navigation } = Role
const { LessThan, Space } = Byte

/** Parts the runs in `Outline.text`. No character reference can stand for it. */
export const RUN_MARK = '\0'

/** A link, whose text is the runs from `firstRun` up to `endRun`. */
export interface Anchor {
  hrefStart: number
  hrefEnd: number
  firstRun: number
  endRun: number
  /** The `alt` of its image, or else its own `title`. */
  label: string | undefined
}

/** The text that a reader of the page sees, cut into runs wherever its role changes or a block begins. */
export interface Outline {
  source: Source
  text: string
  /** The offset in `text` of each run, and then of the end. */
  starts: number[]
  roles: number[]
  anchors: Anchor[]
}

type Kind = 'inline' | 'block' | 'heading' | 'title' | 'navigation' | 'hidden' | 'link' | 'image'

const KINDS = new Map(
  Object.entries({
    inline: 'b code em i small span strong sub sup tt wbr',
    block:
      'article blockquote body br button caption dd details div dl dt figcaption figure form header hr label li main ' +
      'ol p pre section summary table tbody td th tr ul',
    heading: 'h1 h2 h3 h4 h5 h6',
    title: 'title',
    navigation: 'aside footer menu nav select',
    hidden: 'iframe noembed noframes script style template textarea',
    link: 'a area',
    image: 'img',
  }).flatMap(([kind, names]) => names.split(' ').map((name) => [name, kind as Kind])),
)
const NAMES = elementNames([...KINDS.keys()])
const NAVIGATION_ROLES = words('navigation banner contentinfo complementary menu menubar search')

export function readOutline(body: Buffer, encoding: string, { contentType }: PageFacts): Outline {
  const source = new Source(body, encoding)
  const xhtml = isXhtml(contentType)
  const listener = new OutlineListener(source)
  scan(source, new ElementWalker([listener], { names: NAMES, everyTag: true, xhtml }))
  const bytes = listener.finish()
  // `Source` has turned some encodings into UTF-8.
  const text = entities().decodeHTML(decodeBytes(bytes, 0, bytes.length, source.bytes === body ? encoding : 'utf-8'))
  return { source, text, starts: runStarts(text), roles: listener.roles, anchors: listener.anchors }
}

export function plainOutline(body: Buffer, encoding: string): Outline {
  const text = decodeBytes(body, 0, body.length, encoding)
  return { source: new Source(body, encoding), text, starts: [0, text.length], roles: [StartsBlock], anchors: [] }
}

function runStarts(text: string): number[] {
  const starts = [0]
  for (let at = 0; (at = text.indexOf(RUN_MARK, at) + 1) > 0; ) starts.push(at)
  return starts
}

/** Gathers the text as bytes, so that it is decoded in one call and not in one for each tag. */
class OutlineListener implements ElementListener {
  readonly roles: number[] = [StartsBlock]
  readonly anchors: Anchor[] = []
  readonly #source: Source
  /** A mark takes the place of a tag, so the text is no longer than the page and its last marks. */
  readonly #text: Buffer
  #length = 0
  #runStart = 0
  #readTo = 0
  #isHidden = false
  #role = 0
  #anchor: Anchor | undefined
  /** The name of the element that began the navigation, and how many of that name are open. */
  #navigationName = ''
  #navigationDepth = 0

  constructor(source: Source) {
    this.#source = source
    this.#text = Buffer.allocUnsafe(source.length + 2)
  }

  open({ tag, namespace }: Element): void {
    this.#passTag(tag)
    const kind = KINDS.get(tag.name)
    if (kind === undefined || kind === 'inline') return
    if (kind === 'link') return this.#openAnchor(tag)
    if (kind === 'image') {
      if (this.#anchor) this.#anchor.label = tag.get('alt') || this.#anchor.label || tag.get('title')
    } else if (kind === 'hidden' || (kind === 'title' && namespace !== 'html')) this.#isHidden = true
    else this.#openBlock(tag, kind)
  }

  close(tag: Tag): void {
    this.#passTag(tag)
    const kind = KINDS.get(tag.name)
    if (kind === undefined || kind === 'inline') return
    if (kind === 'link') return this.#closeAnchor()
    if (kind === 'heading' || kind === 'title') this.#role &= ~(Heading | Title)
    if (this.#navigationDepth > 0 && tag.name === this.#navigationName && --this.#navigationDepth === 0) {
      this.#role &= ~Navigation
    }
    this.#startRun(StartsBlock)
  }

  finish(): Buffer {
    if (!this.#isHidden) this.#copyText(this.#readTo, this.#source.length)
    this.#closeAnchor()
    this.#text[this.#length++] = 0
    return this.#text.subarray(0, this.#length)
  }

  #openBlock(tag: Tag, kind: Kind): void {
    if (kind === 'heading') this.#role |= tag.name === 'h1' ? Heading | Title : Heading
    else if (kind === 'title') this.#role |= Title
    if (this.#navigationDepth > 0) {
      if (tag.name === this.#navigationName) this.#navigationDepth++
    } else if (kind === 'navigation' || NAVIGATION_ROLES.has(tag.get('role') ?? '')) {
      this.#navigationName = tag.name
      this.#navigationDepth = 1
      this.#role |= Navigation
    }
    this.#startRun(StartsBlock)
  }

  #openAnchor(tag: Tag): void {
    this.#closeAnchor()
    const href = tag.find('href')
    if (href < 0) return
    this.#role |= Link
    this.#startRun(0)
    const firstRun = this.roles.length - 1
    const label = tag.name === 'area' ? tag.get('alt') : undefined
    this.#anchor = { hrefStart: tag.valueStart(href), hrefEnd: tag.valueEnd(href), firstRun, endRun: firstRun, label }
    this.#anchor.label ??= tag.get('title')
    this.anchors.push(this.#anchor)
    if (tag.name === 'area') this.#closeAnchor()
  }

  #closeAnchor(): void {
    if (this.#anchor === undefined) return
    this.#role &= ~Link
    this.#startRun(0)
    this.#anchor.endRun = this.roles.length - 1
    this.#anchor = undefined
  }

  /** A run that is still empty is used again. */
  #startRun(flags: number): void {
    if (this.#length === this.#runStart) flags |= this.roles.pop()! & StartsBlock
    else this.#text[this.#length++] = 0
    this.#runStart = this.#length
    this.roles.push(this.#role | flags)
  }

  #passTag(tag: Tag): void {
    if (!this.#isHidden && tag.start > this.#readTo) this.#copyText(this.#readTo, tag.start)
    this.#isHidden = false
    this.#readTo = tag.end
  }

  /** Leaves out comments, and makes one space of many. */
  #copyText(at: number, end: number): void {
    const { bytes } = this.#source
    const text = this.#text
    let length = this.#length
    while (at < end) {
      const byte = bytes[at++]!
      if (byte <= Space) {
        if (length > 0 && text[length - 1] !== Space && (length > this.#runStart || !this.#startsBlock)) {
          text[length++] = Space
        }
      } else if (byte === LessThan) {
        const after = afterNonTag(bytes, at - 1, NO_CDATA)
        if (after === at) text[length++] = byte
        at = after
      } else text[length++] = byte
    }
    this.#length = length
  }

  get #startsBlock(): boolean {
    return (this.roles[this.roles.length - 1]! & StartsBlock) !== 0
  }
}

const NO_CDATA = { allowsCdata: false }
