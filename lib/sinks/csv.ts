import { CrawlError } from '../errors.js'
import { lazy } from '../lazy.js'
import { contentOf } from '../page/page.js'
import type { Format } from './format.js'

const papa = lazy<typeof import('papaparse')>('papaparse')

const PAGE_COLUMNS = [
  'url',
  'status',
  'depth',
  'parent',
  'seed',
  'contentType',
  'bytes',
  'title',
  'fetchedAt',
  'ms',
  'location',
  'error',
  'errorMessage',
  'change',
]
/** What a spreadsheet would run, other than a plain number. East Asian versions take the full-width signs too. */
const FORMULA = /^(?![-+]?\d+(\.\d+)?$)(\s*[=+\-@＝＋－＠]|[\t\r])/
/** Without it Excel reads UTF-8 in the machine's own code page. */
const BYTE_ORDER_MARK = '\ufeff'

/** The columns are those given, or of the file so far, or of the first record. */
export function csvFormat(given?: readonly string[]): Format {
  let columns = given
  const line = (cells: readonly unknown[]): string =>
    `${papa().unparse([cells.map(cellOf)], { escapeFormulae: FORMULA })}\r\n`
  const columnsFor = (record: unknown): readonly string[] => {
    const names = [...cellsOf(record).keys()]
    const isPage = contentOf(record) !== undefined && names.includes('fetchedAt')
    return (columns ??= [...new Set([...(isPage ? PAGE_COLUMNS : []), ...names])])
  }
  return {
    name: 'csv',
    header: (first) => BYTE_ORDER_MARK + line(columnsFor([first].flat()[0])),
    resume(start) {
      const [names] = papa().parse<string[]>(start.toString(), { delimiter: ',', preview: 1 }).data
      columns ??= names?.map((name) => (FORMULA.test(name.slice(1)) ? name.replace(/^'/, '') : name))
    },
    encode(batch) {
      const rows = [batch].flat().map((record) => {
        const names = columns ?? columnsFor(record)
        const cells = cellsOf(record)
        const row = names.map((name) => cells.get(name))
        const extra = given
          ? undefined
          : [...cells].find(([name, value]) => value !== undefined && !names.includes(name))
        if (!extra) return line(row)
        throw new CrawlError(
          'BAD_PIPELINE',
          `A record has the field "${extra[0]}", and the table has no such column. Give csvFile() its columns.`,
        )
      })
      return rows.join('')
    },
  }
}

/** Each field of `data` is a column, named `data.NAME` only where the plain name is taken. */
function cellsOf(record: unknown): Map<string, unknown> {
  const { data, error, ...fields } =
    typeof record === 'object' ? (record as Record<string, unknown>) : { value: record }
  const cells = new Map(Object.entries(fields))
  if (isObject(error)) cells.set('error', error.code).set('errorMessage', error.message)
  else if (error !== undefined) cells.set('error', error)
  if (!isObject(data)) return data === undefined ? cells : cells.set('data', data)
  for (const [name, value] of Object.entries(data)) {
    cells.set(cells.has(name) || PAGE_COLUMNS.includes(name) ? `data.${name}` : name, value)
  }
  return cells
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

function cellOf(value: unknown): unknown {
  const cell = typeof value === 'object' && value !== null && !(value instanceof Date) ? JSON.stringify(value) : value
  // CSV has no escapes, and a terminal would obey these.
  return typeof cell === 'string' ? cell.replace(/[^\P{Cc}\t\r\n]/gu, '\ufffd') : cell
}
