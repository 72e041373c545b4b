import type { Budget } from './fields.js'

/** Deeper lists and quotations are written at this depth, or each line would grow with the nesting. */
const MAX_INDENT = 40

/** Lines of output, with the blank lines between them and the markers of the lists and quotations around them. */
export class Blocks {
  text = ''
  lines = 0
  readonly #budget: Budget
  #indent = ''
  /** What begins the next line: the indent, or the markers of items that have no line yet. */
  #lead = ''
  /** The indent of the blank line that is owed, if one is. */
  #gap: string | undefined

  constructor(budget: Budget) {
    this.#budget = budget
  }

  separate(): void {
    if (this.#gap === undefined || this.#indent.length < this.#gap.length) this.#gap = this.#indent
  }

  /** Takes back the blank line that is owed. */
  join(): void {
    this.#gap = undefined
  }

  add(line: string): void {
    const before = this.lines++ === 0 ? '' : this.#gap === undefined ? '\n' : `\n${this.#gap.trimEnd()}\n`
    const text = before + (line === '' ? this.#lead.trimEnd() : this.#lead + line)
    this.#budget.spend(text.length)
    this.text += text
    this.#lead = this.#indent
    this.#gap = undefined
  }

  /** Has `write` add its lines behind `marker` for the first, and `indent` for the rest. */
  nest(marker: string, indent: string, write: () => void): void {
    if (this.#indent.length >= MAX_INDENT) return write()
    const { lines } = this
    const outerIndent = this.#indent
    const outerLead = this.#lead
    this.#indent += indent
    this.#lead += marker
    write()
    this.#indent = outerIndent
    this.#lead = this.lines === lines ? outerLead : outerIndent
    if (this.#gap !== undefined) this.separate()
  }
}
