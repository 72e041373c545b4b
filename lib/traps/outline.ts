import { type Element, type ElementListener, elementNames, ElementWalker } from '../html/elements.js'
import { scan } from '../html/scan.js'
import type { Source } from '../html/source.js'
import type { Tag } from '../html/tag.js'
import { RAW_TEXT_ELEMENTS } from '../html/text.js'

export interface Reference {
  href: string
  /** Its text is `runs.slice(from, to)`. */
  from: number
  to: number
}

/** What a page shows: the runs of text between its tags, and its links and pictures. */
export interface Outline {
  runs: string[]
  references: Reference[]
}

const NAMES = elementNames([])
const COMMENT = /<[!?](?:--[^]*?(?:-->|$)|[^>]*>?)/g
/** The query of a picture's file is there to defeat caches. */
const CACHE_BUSTER = /(?<=\.(?:png|gif|jpe?g|svg|webp))\?.*/s

export function outlineOf(source: Source, xhtml: boolean): Outline {
  const reader = new OutlineReader(source)
  scan(source, new ElementWalker([reader], { names: NAMES, everyTag: true, xhtml }))
  reader.readText(source.length)
  return reader
}

class OutlineReader implements ElementListener, Outline {
  readonly runs: string[] = []
  readonly references: Reference[] = []
  readonly #source: Source
  #textStart = 0
  #isHidden = false
  #anchor: Reference | undefined

  constructor(source: Source) {
    this.#source = source
  }

  open({ tag }: Element): void {
    this.#pass(tag)
    const { name } = tag
    if (name === 'a' || name === 'area') this.#anchor = this.#refer(tag.get('href'))
    else if (name === 'img' || name === 'frame' || name === 'iframe') {
      this.#refer(tag.get('src')?.replace(CACHE_BUSTER, ''))
    }
    this.#isHidden = name !== 'title' && RAW_TEXT_ELEMENTS.has(name)
  }

  close(tag: Tag): void {
    this.#pass(tag)
    this.#isHidden = false
    if (tag.name !== 'a' || this.#anchor === undefined) return
    this.#anchor.to = this.runs.length
    this.#anchor = undefined
  }

  readText(end: number): void {
    const source = this.#source
    let start = this.#textStart
    while (start < end && source.bytes[start]! <= 0x20) start++
    if (start >= end || this.#isHidden) return
    const text = source.raw(start, end)
    const shown = text.includes('<') ? text.replace(COMMENT, '').trim() : text
    if (shown !== '') this.runs.push(shown)
  }

  #pass(tag: Tag): void {
    this.readText(tag.start)
    this.#textStart = tag.end
  }

  #refer(href: string | undefined): Reference | undefined {
    if (!href || href.startsWith('#')) return undefined
    const reference = { href, from: this.runs.length, to: this.runs.length }
    this.references.push(reference)
    return reference
  }
}
