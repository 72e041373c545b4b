import { lazy } from '../lazy.js'

export interface Row {
  cells: string[]
  /** The last cell's quotes are still open, so it goes on in the next line. */
  isOpen: boolean
}

const csv = lazy<typeof import('papaparse')>('papaparse')

/** In order of preference where they are equally frequent. */
const DELIMITERS = ['\t', ';', ',', '|', '；', '，']
const DELIMITER = /[\t;,|；，]/
const QUOTED = /"[^"]*"/g
const QUERY = /\?[^\s"]*/g
const CREDENTIALS = /^(https?:\/\/)?[^\s/:@,;]+:(?!\d+[,;|]|\/\/)[^\s/@]*@/i
const HOST_THEN_PATH = /^[<']?(?:https?:\/\/[^/?#]+|[^/?#.:]+[.:][^/?#]+)[/?#]/i
/** A delimiter at the end, before another URL, or after a slash or a page's ending; `;name=` is a path parameter. */
const CELL_BOUNDARY = /[,;|]$|[,;|；，](?:https?:\/\/|www\.)|(?:[/>']|\.html?|\.php)(?:[,|；，]|;(?![\w-]+=))/i

export function splitRow(line: string, delimiter: string): Row {
  if (!line.includes('"')) return { cells: line.split(delimiter), isOpen: false }
  // People put a space after the delimiter, which would hide the quote from a CSV parser.
  const text = line.replace(/(^|[,;\t]) +"/g, '$1"').trimEnd()
  const { data, errors } = csv().parse<string[]>(text, { delimiter, newline: '\n' })
  return { cells: data[0] ?? [], isOpen: errors.some(({ code }) => code === 'MissingQuotes') }
}

/** The delimiter that a line seems to use, if it has any outside quotes. */
export function guessDelimiter(line: string): string | undefined {
  if (!DELIMITER.test(line)) return undefined
  const unquoted = line.replace(QUOTED, '')
  if (unquoted.trim().includes('\t')) return '\t'
  // The character before a URL is the best witness, and one inside a query the worst.
  const outsideQueries = unquoted.replace(QUERY, '')
  return /([;,|；，]) *https?:\/\//i.exec(outsideQueries)?.[1] ?? mostFrequent(outsideQueries) ?? mostFrequent(unquoted)
}

function mostFrequent(text: string): string | undefined {
  const counts = DELIMITERS.map((delimiter) => text.split(delimiter).length - 1)
  const most = Math.max(...counts)
  return most > 0 ? DELIMITERS[counts.indexOf(most)] : undefined
}

/** Whether a line's commas and semicolons belong to one URL, as in `/wiki/Washington,_D.C.` or `?ids=1,2`. */
export function isOneUrl(line: string): boolean {
  if (/\s|^"|[,;]"/.test(line)) return false
  const url = line.replace(CREDENTIALS, '$1')
  const first = url.search(DELIMITER)
  if (first < 0) return true
  return HOST_THEN_PATH.test(url.slice(0, first)) && !CELL_BOUNDARY.test(url.replace(/\?.*/, '?'))
}
