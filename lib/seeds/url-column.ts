import { lazy } from '../lazy.js'
import { HTTP_SCHEME, readUrl } from './seed-url.js'

const domains = lazy<typeof import('tldts')>('tldts')

/** What people call the column of URLs, the surest names first. */
const COLUMN_NAMES = [
  /^(?:(?:seed|start|page) ?)?ur[li]s?$|^(?:网址|網址)$/,
  /^(?:links?|href|loc|seeds?|(?:web ?sites?|home ?page)(?: url)?|web address|链接|連結|网站|網站|官网)$/,
  /^(?:domains?(?: names?)?|host(?: ?name)?s?|域名)$/,
  /^(?:\S+ ){0,2}(?:urls?|links?|website|domain)(?: \S+)?$|^\S{0,6}(?:网址|链接|url)\S{0,4}$/,
  /^(?:sites?|web|pages?|address|地址)$/,
]
const MAX_NAME_LENGTH = 40

/** Top-level domains that are better known as the endings of files. */
const FILE_NAME = /^[^./]+\.(?:md|mov|py|sh|zip)$/i
const PLAINLY_A_HOST =
  /^(?:www\.|localhost(?:[:/]|$)|\d+\.\d+\.\d+\.\d+(?:[:/]|$)|\[[\da-f:]+\]|[a-z][^/]*:\d+(?:\/|$))/i

/** If the cells are a header row, the column that it names as holding URLs. */
export function namedUrlColumn(cells: string[]): number | undefined {
  const names = cells.map((cell) =>
    cell.length > MAX_NAME_LENGTH || cell.includes('.')
      ? ''
      : cell
          .toLowerCase()
          .replace(/[\s_:：*()-]+/g, ' ')
          .trim(),
  )
  for (const pattern of COLUMN_NAMES) {
    const column = names.findIndex((name) => pattern.test(name))
    if (column >= 0) return column
  }
  return undefined
}

/** The first cell with a URL, or else with a host name. */
export function guessUrlColumn(cells: string[]): number | undefined {
  const withScheme = cells.findIndex((cell) => HTTP_SCHEME.test(cell))
  const column = withScheme >= 0 ? withScheme : cells.findIndex((cell) => !FILE_NAME.test(cell) && isHostName(cell))
  return column >= 0 ? column : undefined
}

/** Whether a cell with no scheme starts with a host, and is not an e-mail address, a number or `report.pdf`. */
export function isHostName(cell: string): boolean {
  const result = readUrl(cell)
  return 'seed' in result && (PLAINLY_A_HOST.test(cell) || domains().parse(result.seed.url).isIcann === true)
}
