import { Trait } from './traits.js'
import { childrenOf, type Node } from './tree.js'

/** Spans are honoured within this many columns, so that a few bytes cannot ask for a huge grid. */
const MAX_SPANNED_COLUMNS = 64
/** In bytes of markup. */
const MAX_CELL_SIZE = 4000

/** A row's cells by column, with a gap where another cell spans. */
export type Row = (Node | undefined)[]

/** Undefined if the table lays out a page, or holds what one line cannot. */
export function gridOf(table: Node, skips: (element: Node) => boolean): Row[] | undefined {
  if (table.attribute('role') === 'presentation' || !holdsOnlyLines(table)) return undefined
  const shown = (parent: Node): Node[] => childrenOf(parent).filter((node) => node.has(Trait.TablePart) && !skips(node))
  const rows = shown(table).flatMap((part) =>
    part.name === 'tr' ? [part] : shown(part).filter(({ name }) => name === 'tr'),
  )
  const spannedUntil: number[] = []
  const grid = rows.map((tr, y) => {
    const row: Row = []
    for (const cell of shown(tr)) {
      while ((spannedUntil[row.length] ?? 0) > y) row.push(undefined)
      const end = Math.min(row.length + span(cell, 'colspan'), MAX_SPANNED_COLUMNS)
      for (let x = row.length; x < end; x++) spannedUntil[x] = y + span(cell, 'rowspan')
      row.push(cell)
    }
    return row
  })
  // A note beside its icon.
  if (grid.length === 2 && grid[1]!.length === 2 && grid[1]![0] === undefined) return undefined
  const cells = grid.flat()
  const isData =
    cells.some((cell) => cell?.name === 'th') ||
    (grid.length > 1 && cells.every((cell) => !cell || cell.end - cell.start < MAX_CELL_SIZE))
  return isData && grid.some((row) => row.length > 1) ? grid.filter((row) => row.length > 0) : undefined
}

export function isHeaderRow(row: Row): boolean {
  return row.every((cell) => !cell?.first || cell.name === 'th' || cell.parent!.parent!.name === 'thead')
}

function holdsOnlyLines(table: Node): boolean {
  for (let node = table.first; node; node = node.following(table)) {
    if (node.name === 'table' || node.name === 'pre' || node.has(Trait.Heading)) return false
  }
  return true
}

function span(cell: Node, attribute: string): number {
  return Math.max(Number.parseInt(cell.attribute(attribute) ?? '1', 10) || 1, 1)
}
