import { cssHrefs } from './css.js'
import type { Element, ElementListener } from './elements.js'
import type { Tag } from './tag.js'

const HTML_SOURCES = new Map([
  ['img', ['src']],
  ['image', ['src']],
  ['source', ['src']],
  ['script', ['src']],
  ['video', ['src', 'poster']],
  ['audio', ['src']],
  ['track', ['src']],
  ['embed', ['src']],
  ['object', ['data']],
  ...['body', 'table', 'tr', 'td', 'th'].map((name): [string, string[]] => [name, ['background']]),
])
const SVG_SOURCES = new Set(['image', 'use', 'script', 'feimage'])
const ASSET_REL =
  /(?:^|\s)(?:stylesheet|icon|apple-touch-icon(?:-precomposed)?|mask-icon|manifest|preload|modulepreload)(?:$|\s)/i

/** What a page loads in order to show itself. It needs every tag, since any may have a `style`. */
export class AssetListener implements ElementListener {
  readonly hrefs = new Set<string>()

  open(element: Element): void {
    const { tag, namespace } = element
    if (namespace === 'html') this.#readHtml(tag)
    else if (namespace === 'svg' && SVG_SOURCES.has(tag.name)) this.#add(tag.get('href') ?? tag.get('xlink:href'))
    this.#addCss(tag.get('style'))
    if (tag.name === 'style' && namespace !== 'math') this.#addCss(element.text())
  }

  #readHtml(tag: Tag): void {
    for (const attribute of HTML_SOURCES.get(tag.name) ?? []) this.#add(tag.get(attribute))
    if (tag.name === 'img' || tag.name === 'source') this.#addSrcset(tag.get('srcset'))
    else if (tag.name === 'input' && tag.is('type', 'image')) this.#add(tag.get('src'))
    else if (tag.name === 'link' && ASSET_REL.test(tag.get('rel') ?? '')) {
      this.#add(tag.get('href'))
      this.#addSrcset(tag.get('imagesrcset'))
    }
  }

  #add(href: string | undefined): void {
    // An empty reference loads nothing, and a bare fragment points into the page itself.
    if (href !== undefined && !/^\s*(?:#|$)/.test(href)) this.hrefs.add(href)
  }

  #addCss(css: string | undefined): void {
    if (css !== undefined) for (const href of cssHrefs(css)) this.#add(href)
  }

  #addSrcset(srcset: string | undefined): void {
    if (srcset !== undefined) for (const href of srcsetHrefs(srcset)) this.#add(href)
  }
}

/** A candidate's URL runs to the next space, so it may hold commas; its descriptors run to the next bare comma. */
function* srcsetHrefs(srcset: string): Generator<string> {
  const candidate = /[^, \t\n\f\r][^ \t\n\f\r]*/g
  for (let match; (match = candidate.exec(srcset)); ) {
    let at = candidate.lastIndex
    let end = at
    while (srcset[end - 1] === ',') end--
    yield srcset.slice(match.index, end)
    if (end < at) continue
    for (let inParentheses = false; at < srcset.length && (inParentheses || srcset[at] !== ','); at++) {
      inParentheses = srcset[at] === '(' || (inParentheses && srcset[at] !== ')')
    }
    candidate.lastIndex = at
  }
}
