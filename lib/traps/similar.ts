import type { Table } from '../frontier/frontier.js'
import { crypto } from '../lazy.js'
import type { Signature } from './signature.js'

interface Group {
  /** What its pages have shown, the latest first. */
  marks: number[]
  /** How many of its pages added something. */
  fruitful: number
  /** How many have added nothing since the last that did. */
  barren: number
}

/** Forgetting a mark can only make a page look new. */
const MAX_GROUP_MARKS = 1024

/** Decides which pages repeat earlier ones, in two reads and two writes of the table for each. */
export class SimilarPages {
  readonly #table: Table<unknown>

  constructor(table: Table<unknown>) {
    this.#table = table
  }

  /** Also remembers the page. One that was not a duplicate never becomes one by being fetched again. */
  async isDuplicate(url: string, signature: Signature): Promise<boolean> {
    const pageKey = keyOf('page', url)
    if (await this.#table.get(pageKey)) return false
    const groupKey = keyOf('group', signature.group)
    const known = (await this.#table.get(groupKey)) as Group | undefined
    const group = known ?? { marks: [], fruitful: 0, barren: 0 }
    const marks = new Set(group.marks)
    const added = signature.marks.filter((mark) => !marks.has(mark)).length
    // A copy of a whole text often has one link of its own, such as that to its printable form.
    const isFruitful = known === undefined || added > (signature.kind === 'single' ? 1 : 0)
    if (!isFruitful && group.barren >= patience(signature, group)) return true

    this.#table.put(pageKey, true)
    this.#table.put(groupKey, {
      marks: [...new Set(signature.marks.concat(group.marks))].slice(0, MAX_GROUP_MARKS),
      fruitful: group.fruitful + Number(isFruitful),
      barren: isFruitful ? 0 : group.barren + 1,
    } satisfies Group)
    return false
  }
}

/** How many pages in a row may add nothing. A real calendar has gaps, and earns longer ones by having events. */
function patience({ kind }: Signature, { fruitful }: Group): number {
  if (kind === 'calendar') return Math.min(24 * fruitful, 400)
  return kind === 'series' ? Math.min(2 * fruitful, 10) : 0
}

function keyOf(kind: string, name: string): string {
  return `${kind} ${crypto().hash('sha1', name, 'base64url')}`
}
