import { fileURLToPath } from 'node:url'
import { lazy } from '../lazy.js'

const selectors = lazy<typeof import('./selector.js')>(fileURLToPath(new URL('selector.js', import.meta.url)))

export interface SelectField {
  name: string
  all: boolean
  /** Empty for the `each` element itself. */
  css: string
  attribute?: string
}

export interface MatchField {
  name: string
  all: boolean
  pattern: RegExp
}

/** What to read from each page. It is plain data, so that it can be sent to a worker thread. */
export interface ExtractPlan {
  select: SelectField[]
  match: MatchField[]
  each?: string
  follow: string[]
  grep?: RegExp
  meta: boolean
  text: boolean
  markdown: boolean
}

export type Data = Record<string, string | string[] | null>

export interface Meta {
  description: string | null
  language: string | null
  canonical: string | null
  /** The first value of each `og:` property, by its name without that prefix. */
  openGraph: Record<string, string>
  jsonLd: unknown[]
}

export interface Extraction {
  /** When there are fields and no `each`. */
  data?: Data
  /** With `each`: the fields of each matching element. */
  items?: Data[]
  /** With `follow`: the distinct links at or inside the matching elements. */
  followed?: string[]
  matchesGrep?: boolean
  meta?: Meta
  text?: string
  markdown?: string
}

/** An `@` in quotes, brackets or an escape is always followed by something that an attribute's name cannot hold. */
const ATTRIBUTE_SUFFIX = /(?<!\\)@([^\s"'@()[\]\\,>]+)\s*$/

/** Throws, with a short reason, unless `css` is a usable selector. */
export function checkSelector(css: string): void {
  selectors().compileSelector(css)
}

/** Reads and checks `CSS[@ATTR]`. With no CSS, it means the `each` element itself. */
export function readSelect(spec: string): { css: string; attribute?: string } {
  const suffix = ATTRIBUTE_SUFFIX.exec(spec)
  const css = spec.slice(0, suffix?.index).trim()
  if (css !== '') checkSelector(css)
  return suffix ? { css, attribute: suffix[1]!.toLowerCase() } : { css }
}
