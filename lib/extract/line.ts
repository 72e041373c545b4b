/** What goes around a run of text: emphasis or a link. */
export interface Mark {
  open: string
  close: string
}

const MAY_BE_SYNTAX = /[\\`*_[\]<&~|]/
const SYNTAX = /[\\`*[\]<~|]|&(?=#?\w{1,32};)|(?<![a-z\d])_|_(?![a-z\d])/gi
const BLOCK_SYNTAX = /^(?:[#>=:+-]|\d{1,9}[.)](?= |$))/
const SPACES = /[ \t\n\f\r\u00a0]{2,}|[\t\n\f\r\u00a0]/g

export function escapeText(text: string): string {
  return MAY_BE_SYNTAX.test(text) ? text.replace(SYNTAX, '\\$&') : text
}

/** More backticks than any run of them in `code`. */
export function fenceFor(code: string, least: number): string {
  for (const run of code.match(/`+/g) ?? []) least = Math.max(least, run.length + 1)
  return '`'.repeat(least)
}

/**
 * One line of output. Marks and spaces are written only when text follows them, so that no mark is empty or has a
 * space just inside it, and one that spans several blocks is repeated in each.
 */
export class Line {
  /** The marks around the text that comes next, outermost first. */
  readonly marks: Mark[] = []
  inCode = false
  inCell = false
  readonly #isPlain: boolean
  readonly #written: Mark[] = []
  #text = ''
  #code = ''
  #owesSpace = false
  #endsWithBang = false

  constructor(isPlain: boolean) {
    this.#isPlain = isPlain
  }

  addSpace(): void {
    this.#owesSpace = this.#text !== '' || this.#code !== ''
  }

  addText(raw: string): void {
    if (raw === '') return
    const text = raw.trim().replace(SPACES, ' ')
    if (text === '' || raw[0] !== text[0]) this.addSpace()
    if (text === '') return
    if (this.#isPlain) this.addSyntax(text)
    else if (!this.inCode) this.addSyntax(escapeText(text))
    else {
      if (this.#code === '' || !this.#marksAreWritten()) this.addSyntax('')
      this.#code += this.#owesSpace ? ` ${text}` : text
      this.#owesSpace = false
    }
    this.#owesSpace = raw.at(-1) !== text.at(-1)
  }

  /** Adds Markdown as it is. */
  addSyntax(markdown: string): void {
    const written = this.#written
    let shared = 0
    while (shared < written.length && written[shared] === this.marks[shared]) shared++
    this.#closeTo(shared)
    if (this.#owesSpace) this.#add(' ')
    this.#owesSpace = false
    for (; shared < this.marks.length; shared++) {
      const mark = this.marks[shared]!
      // `![` would begin an image.
      if (this.#endsWithBang && mark.open === '[') this.#add(' ')
      this.#add(mark.open)
      written.push(mark)
    }
    this.#add(markdown)
  }

  /** Ends the line and returns it. */
  take(): string {
    this.#closeTo(0)
    const text = this.#text
    this.#text = ''
    this.#owesSpace = this.#endsWithBang = false
    if (text === '' || this.#isPlain || this.inCell) return text
    return text.replace(BLOCK_SYNTAX, (start) => `${start.slice(0, -1)}\\${start.at(-1)}`)
  }

  #marksAreWritten(): boolean {
    return this.marks.length === this.#written.length && this.marks.every((mark, i) => mark === this.#written[i])
  }

  #closeTo(depth: number): void {
    if (this.#code !== '') this.#add(this.#codeSpan(this.#code))
    this.#code = ''
    while (this.#written.length > depth) this.#add(this.#written.pop()!.close)
  }

  #codeSpan(code: string): string {
    if (this.inCell) {
      // Renderers disagree on whether this ends the cell, which would let the rest out of the span.
      if (code.includes('\\|')) return escapeText(code)
      code = code.replaceAll('|', '\\|')
    }
    if (!code.includes('`')) return `\`${code}\``
    const fence = fenceFor(code, 1)
    return `${fence} ${code} ${fence}`
  }

  #add(text: string): void {
    this.#text += text
    if (text !== '') this.#endsWithBang = text.endsWith('!')
  }
}
