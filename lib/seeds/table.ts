import { guessDelimiter, isOneUrl, type Row, splitRow } from './cells.js'
import { HTTP_SCHEME, NOT_UTF8, readUrl, type SeedOrProblem } from './seed-url.js'
import { tidy } from './tidy.js'
import { guessUrlColumn, isHostName, namedUrlColumn } from './url-column.js'

/** What a header row or the rows so far have shown. */
interface Layout {
  delimiter: string
  width: number
  column: number
  /** From a header row. Otherwise the list may be no table at all, and each line is judged on its own too. */
  isNamed: boolean
  /** A URL has been found in the column. */
  isConfirmed: boolean
}

const SEPARATOR_HINT = /^"?sep=(.)"?[,;\t]*$/i
const TRAILING_COMMENT = /\s#(?:\s.*)?$/

/** Finds the URL in each line of a list whose lines may be CSV rows. */
export class SeedTable {
  #layout: Layout | undefined
  #declaredDelimiter: string | undefined
  /** The column of a quoted cell that the last line left open. */
  #openColumn: number | undefined

  /** Whether the next line may be the rest of a cell, whatever it looks like. */
  get isInsideCell(): boolean {
    return this.#openColumn !== undefined
  }

  /** Gives nothing for a line that is not meant to hold a URL, such as a header row. */
  read(line: string): SeedOrProblem | undefined {
    const layout = this.#layout
    if (layout && this.isInsideCell && !isWholeRow(line, layout)) return this.#continueRow(line, layout)
    this.#openColumn = undefined

    const hint = SEPARATOR_HINT.exec(line)
    if (hint) {
      this.#declaredDelimiter = hint[1]
      this.#layout = undefined
      return undefined
    }
    if (!layout) return this.#readAlone(line)
    return layout.isNamed
      ? this.#readUnderHeader(line, layout)
      : (readLikeLastRow(line, layout) ?? this.#readAlone(line))
  }

  #readUnderHeader(line: string, layout: Layout): SeedOrProblem | undefined {
    const row = splitRow(line, layout.delimiter)
    const cells = row.cells.map(tidy)
    if (isBlankOrComment(cells)) return undefined
    if (row.isOpen) this.#openColumn = cells.length - 1
    if (row.isOpen && cells.length <= layout.column) return undefined
    const isLoneUrl = cells.length !== layout.width && cells[0]!.includes('?') && isOneUrl(line.trim())
    if (isLoneUrl || cells.length === 1) return this.#readAlone(line)

    const text = urlCell(row, layout)
    const result = readUrl(text)
    if ('seed' in result) layout.isConfirmed = true
    if ('seed' in result || HTTP_SCHEME.test(text)) return result
    // The header of another file may follow, or the first header may have misled.
    const isNewHeader = text !== '' && guessUrlColumn(cells) === undefined && namedUrlColumn(cells) !== undefined
    const isMisfit = cells.length !== layout.width || (!layout.isConfirmed && text !== '')
    if (isNewHeader || isMisfit || isOneUrl(line.trim())) return this.#readAlone(line)
    return { problem: `column ${layout.column + 1}: ${text === '' ? 'no URL' : result.problem}` }
  }

  #continueRow(line: string, layout: Layout): SeedOrProblem | undefined {
    const first = this.#openColumn!
    const { cells, isOpen } = splitRow(`"${line}`, layout.delimiter)
    this.#openColumn = isOpen ? first + cells.length - 1 : undefined
    const isUrlHere = layout.column >= first && layout.column < (this.#openColumn ?? Infinity)
    if (isUrlHere) return readUrl(tidy(cells[layout.column - first] ?? ''))
    // If the quote was a stray one, this is a seed, and must not vanish.
    return HTTP_SCHEME.test(line) ? { problem: 'a URL inside a quoted cell of an earlier line' } : undefined
  }

  #readAlone(line: string): SeedOrProblem | undefined {
    const text = line.trim().replace(TRAILING_COMMENT, '').trimEnd()
    const declared = this.#declaredDelimiter
    const delimiter = declared && line.includes(declared) ? declared : guessDelimiter(line)
    if (!delimiter || isOneUrl(text)) return readOneCell(tidy(text))

    const cells = splitRow(line, delimiter).cells.map(tidy)
    if (isBlankOrComment(cells)) return undefined
    const guessed = guessUrlColumn(cells)
    const column = guessed ?? namedUrlColumn(cells)
    if (column === undefined) return line.includes('\ufffd') ? NOT_UTF8 : { problem: 'no URL in this row' }
    const isNamed = guessed === undefined
    if (isNamed || !this.#layout?.isConfirmed || !this.#layout.isNamed) {
      this.#layout = { delimiter, width: cells.length, column, isNamed, isConfirmed: !isNamed }
    }
    return isNamed ? undefined : readUrl(cells[column]!)
  }
}

function readOneCell(text: string): SeedOrProblem | undefined {
  if (isBlankOrComment([text])) return undefined
  const result = readUrl(text)
  return 'problem' in result && namedUrlColumn([text]) !== undefined ? undefined : result
}

/** With no header, a line counts as another row of the same table only if it has the same shape. */
function readLikeLastRow(line: string, layout: Layout): SeedOrProblem | undefined {
  const cells = splitRow(line, layout.delimiter).cells.map(tidy)
  if (cells.length !== layout.width || (cells[0]!.includes('?') && isOneUrl(line.trim()))) return undefined
  const text = cells[layout.column]!
  const fits = HTTP_SCHEME.test(text) || (!cells.some((cell) => HTTP_SCHEME.test(cell)) && isHostName(text))
  return fits ? readUrl(text) : undefined
}

/** Cells beyond the header's are taken for the rest of a query whose delimiters were not quoted. */
function urlCell({ cells }: Row, { column, width, delimiter }: Layout): string {
  const cell = cells[column] ?? ''
  const surplus = cell.includes('?') ? Math.max(0, cells.length - width) : 0
  const joined = cells.slice(column, column + surplus + 1).join(delimiter)
  return tidy(/\s/.test(joined.trim()) ? cell : joined)
}

/** Tells a new row from the rest of a cell, so that one stray quote does not swallow the list. */
function isWholeRow(line: string, { delimiter, width, column }: Layout): boolean {
  const { cells } = splitRow(line, delimiter)
  const hasClosingQuote = line.split('"').length % 2 === 0
  return !hasClosingQuote && cells.length === width && 'seed' in readUrl(tidy(cells[column]!))
}

/** A spreadsheet pads such lines with delimiters, and may quote them. */
function isBlankOrComment(cells: string[]): boolean {
  return cells.every((cell, index) => cell === '' || (index === 0 && cell.startsWith('#')))
}
