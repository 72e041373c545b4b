import { collapse, words } from '../html/words.js'
import { Blocks } from './blocks.js'
import { preformattedText } from './element-text.js'
import type { Budget } from './fields.js'
import { escapeText, fenceFor, Line, type Mark } from './line.js'
import { isNeverProse, MainContent } from './main-content.js'
import { gridOf, isHeaderRow, type Row } from './table.js'
import { Trait } from './traits.js'
import { childrenOf, type Node, type Tree } from './tree.js'

type Format = 'text' | 'markdown'

const STRONG: Mark = { open: '**', close: '**' }
const EMPHASIS: Mark = { open: '*', close: '*' }
const STRUCK: Mark = { open: '~~', close: '~~' }
const MARKS = new Map(
  Object.entries({ b: STRONG, strong: STRONG, i: EMPHASIS, em: EMPHASIS, s: STRUCK, del: STRUCK, strike: STRUCK }),
)
const CODE = words('code kbd samp tt')
const SAFE_URL = /^(?:https?|ftp|mailto|tel):/
/** The text of a link that only marks its own place, or leaps over the menus. */
const PLACE_LINK = /^\s*(?:[¶§#⚓]|🔗|permalink|(?:skip|jump) to .*|back to top)?[\s\u200b]*$/iu
const MAX_PLACE_LINK_SIZE = 400
const LANGUAGE = /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)(?!default|none|text)([\w+#-]+)/

/** Returns a writer of the page's main content. */
export function proseOf(tree: Tree, budget: Budget): (format: Format) => string {
  const { roots, skips } = new MainContent(tree)
  // A page of nothing but navigation has that for its content.
  return (format) =>
    new Writer(tree, format, skips, budget).write(roots) ||
    new Writer(tree, format, isNeverProse, budget).write([tree.document])
}

/** Plain text as Markdown that shows just that text. */
export function fenced(code: string, language = ''): string {
  const fence = fenceFor(code, 3)
  return `${fence}${language}\n${code}\n${fence}`
}

class Writer {
  readonly #tree: Tree
  readonly #isPlain: boolean
  readonly #skips: (element: Node) => boolean
  readonly #budget: Budget
  readonly #line: Line
  readonly #blocks: Blocks
  readonly #destinations = new Map<string, string | undefined>()
  /** In a heading or a cell, where all must go on one line. */
  #isFlat = false
  #inLink = false
  #inItem = false
  /** The number of the next item of a numbered list. */
  #number: number | undefined
  /** Whether a definition has a term to stand under. */
  #hasTerm = false

  constructor(tree: Tree, format: Format, skips: (element: Node) => boolean, budget: Budget) {
    this.#tree = tree
    this.#isPlain = format === 'text'
    this.#skips = skips
    this.#budget = budget
    this.#line = new Line(this.#isPlain)
    this.#blocks = new Blocks(budget)
  }

  write(roots: Node[]): string {
    for (const root of roots) this.#block(root)
    return this.#blocks.text
  }

  #children(parent: Node): void {
    for (let node = parent.first; node; node = node.next) {
      if (node.isText) this.#line.addText(this.#tree.textOf(node))
      else if (this.#skips(node)) continue
      else if (!node.has(Trait.Block)) this.#inline(node)
      else if (!this.#isFlat) this.#block(node)
      else {
        this.#line.addSpace()
        this.#children(node)
        this.#line.addSpace()
      }
    }
  }

  #inline(element: Node): void {
    const { name } = element
    const line = this.#line
    if (name === 'a') return this.#link(element)
    if (name === 'img') return this.#image(element)
    // Or 2³¹ would read as 231.
    if (name === 'sup' && element.first?.isText && /^[-−+]?\w$|^[-−+]?\d+$/.test(this.#tree.textOf(element.first)))
      line.addText('^')
    if (line.inCode || !CODE.has(name)) return this.#marked(element, line.inCode ? undefined : MARKS.get(name))
    line.inCode = true
    this.#children(element)
    line.inCode = false
  }

  #marked(element: Node, mark: Mark | undefined): void {
    const { marks } = this.#line
    if (!mark || this.#isPlain || marks.includes(mark)) return this.#children(element)
    marks.push(mark)
    this.#children(element)
    marks.pop()
  }

  #link(element: Node): void {
    const href = element.attribute('href')
    if (href === undefined || this.#inLink) return this.#children(element)
    const { first, start, end } = element
    if (href.includes('#') && first && end - start < MAX_PLACE_LINK_SIZE && !this.#line.inCode) {
      const text = preformattedText(element)
      if (text.trim() !== '' && PLACE_LINK.test(text)) return
    }
    // A heading that links to itself needs no link.
    const url =
      this.#isPlain || (href.startsWith('#') && element.parent!.has(Trait.Heading))
        ? undefined
        : this.#destination(href)
    this.#inLink = true
    this.#marked(element, url === undefined ? undefined : { open: '[', close: `](${url})` })
    this.#inLink = false
  }

  #image(element: Node): void {
    if (this.#isPlain || element.attribute('width') === '1') return
    // Where a script loads the image, `src` is only a placeholder.
    const href = element.attribute('data-src') || element.attribute('data-original') || element.attribute('src')
    const url = href ? this.#destination(href) : undefined
    const alt = collapse(element.attribute('alt') ?? '').trim()
    if (url !== undefined) this.#line.addSyntax(`![${escapeText(alt)}](${url})`)
    else if (alt !== '') this.#line.addText(alt)
  }

  #destination(href: string): string | undefined {
    let url = this.#destinations.get(href)
    if (url === undefined) {
      url = this.#tree.resolve(href)
      if (url === undefined || !SAFE_URL.test(url)) return undefined
      url = url.replace(/[ <>`|\\]/g, encodeURIComponent).replace(/[()]|&(?=#?\w{1,32};)/g, '\\$&')
      this.#destinations.set(href, url)
    }
    this.#budget.spend(url.length)
    return url
  }

  #block(element: Node): void {
    const { name } = element
    if (name === 'br') return this.#lineBreak()
    if (name === 'li') return this.#item(element, this.#number === undefined ? '- ' : `${this.#number++}. `)
    if (name === 'ul' || name === 'ol' || name === 'menu') return this.#list(element)
    this.#endParagraph()
    if (element.has(Trait.Heading)) this.#heading(element)
    else if (element.has(Trait.KeepsSpace)) this.#code(element)
    else if (name === 'table') this.#table(element)
    else if (name === 'dl' || name === 'dt' || name === 'dd') this.#definition(element)
    else if (name === 'blockquote' && !this.#isPlain) this.#nested(element, '> ', '> ')
    else if (name === 'hr' && !this.#isPlain && this.#blocks.lines > 0) this.#blocks.add('***')
    else this.#children(element)
    this.#endParagraph()
  }

  #endLine(ending = ''): boolean {
    const text = this.#line.take()
    if (text !== '') this.#blocks.add(text + ending)
    return text !== ''
  }

  #endParagraph(): void {
    this.#endLine()
    this.#blocks.separate()
  }

  #lineBreak(): void {
    if (!this.#endLine(this.#isPlain ? '' : '  ')) this.#blocks.separate()
  }

  #nested(element: Node, marker: string, indent: string): void {
    this.#blocks.nest(marker, indent, () => {
      this.#children(element)
      this.#endLine()
    })
  }

  #list(element: Node): void {
    const outerNumber = this.#number
    const start = element.attribute('start') ?? ''
    this.#number = element.name === 'ol' ? (/^\d{1,8}$/.test(start) ? Number(start) : 1) : undefined
    // Only a list that begins at 1 may follow a line of text directly.
    if (!this.#endLine() || !this.#inItem || (this.#number ?? 1) !== 1) this.#blocks.separate()
    this.#children(element)
    this.#number = outerNumber
    this.#endParagraph()
  }

  #item(element: Node, marker: string): void {
    const wasInItem = this.#inItem
    const { lines } = this.#blocks
    if (this.#endLine()) this.#blocks.separate()
    this.#inItem = true
    this.#nested(element, marker, ' '.repeat(marker.length))
    this.#inItem = wasInItem
    if (this.#blocks.lines > lines) this.#blocks.join()
  }

  /** Markdown has no definition list: a term is an item, and its definitions are that item's later paragraphs. */
  #definition(element: Node): void {
    const { lines } = this.#blocks
    const hadTerm = this.#hasTerm
    this.#hasTerm = false
    if (element.name === 'dt') this.#nested(element, this.#isPlain ? '' : '- ', this.#isPlain ? '' : '  ')
    else if (element.name === 'dd' && hadTerm) this.#nested(element, '  ', '  ')
    else this.#children(element)
    this.#hasTerm = element.name === 'dt' ? this.#blocks.lines > lines : hadTerm
  }

  #oneLine(element: Node): string {
    this.#isFlat = true
    this.#children(element)
    this.#isFlat = false
    return this.#line.take()
  }

  #heading(element: Node): void {
    const text = this.#oneLine(element)
    if (text === '') return
    if (this.#isPlain) return this.#blocks.add(text)
    // A number needs no escape here, but a closing `#` does.
    const title = text.replace(/^(\d+)\\/, '$1').replace(/ (#+)$/, ' \\$1')
    this.#blocks.add(`${'#'.repeat(Number(element.name[1]))} ${title}`)
  }

  #code(element: Node): void {
    const code = preformattedText(element, this.#skips).replace(/^\n+/, '').trimEnd()
    if (code === '') return
    for (const line of (this.#isPlain ? code : fenced(code, languageOf(element))).split('\n')) this.#blocks.add(line)
  }

  #table(table: Node): void {
    const grid = gridOf(table, this.#skips)
    if (!grid) return this.#children(table)
    for (const child of childrenOf(table)) if (child.name === 'caption') this.#block(child)
    const addRow = (cells: string[]): void =>
      this.#blocks.add(this.#isPlain ? cells.join('\t') : `| ${cells.join(' | ')} |`)
    if (!this.#isPlain) {
      const width = grid.reduce((widest, row) => Math.max(widest, row.length), 0)
      const header = isHeaderRow(grid[0]!) ? this.#cells(grid.shift()!) : []
      addRow(Array.from({ length: width }, (_, x) => header[x] ?? ''))
      addRow(Array.from({ length: width }, () => '---'))
    }
    for (const row of grid) addRow(this.#cells(row))
  }

  #cells(row: Row): string[] {
    this.#line.inCell = true
    const cells = row.map((cell) => (cell ? this.#oneLine(cell) : ''))
    this.#line.inCell = false
    return cells
  }
}

/** Highlighters name the language on the `code`, on the `pre`, or on one of two wrappers. */
function languageOf(pre: Node): string | undefined {
  const code = childrenOf(pre).find(({ name }) => name === 'code')
  for (const node of [code, pre, pre.parent, pre.parent?.parent]) {
    const given = node?.attribute('data-language') ?? node?.attribute('data-lang')
    const language = LANGUAGE.exec(given ? `lang-${given}` : (node?.attribute('class') ?? ''))?.[1]
    if (language) return language
  }
  return undefined
}
