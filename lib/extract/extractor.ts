import { fileURLToPath } from 'node:url'
import { decodeText, sniffEncoding } from '../html/encoding.js'
import { isText, isXhtml, type PageFacts } from '../html/facts.js'
import { lazy } from '../lazy.js'
import { Budget, matchReader, type Region, selectReader } from './fields.js'
import { followedLinks } from './follow.js'
import { readMeta } from './meta.js'
import { parseTree } from './parse.js'
import type { Data, Extraction, ExtractPlan } from './plan.js'
import type { Selector } from './selector.js'
import type { Node, Syntax } from './tree.js'

const beside = (file: string): string => fileURLToPath(new URL(file, import.meta.url))
const selectors = lazy<typeof import('./selector.js')>(beside('selector.js'))
const prose = lazy<typeof import('./prose.js')>(beside('prose.js'))

/** The function returned throws a `RangeError` for a page that passes a limit on its nodes or on what it yields. */
export function createExtractor(plan: ExtractPlan): (body: Buffer, page: PageFacts) => Extraction {
  const compile = (css: string): Selector => selectors().compileSelector(css || ':scope')
  const readers = [
    ...plan.select.map((field) => selectReader(field, compile(field.css))),
    ...plan.match.map(matchReader),
  ]
  const each = plan.each === undefined ? undefined : compile(plan.each)
  const follow = plan.follow.length > 0 ? compile(plan.follow.join(',')) : undefined
  const selects = plan.select.length > 0 || each !== undefined || follow !== undefined
  const describes = plan.meta || plan.text || plan.markdown

  return (body, { url, contentType, charset }) => {
    const encoding = sniffEncoding(body, charset, contentType)
    const syntax = syntaxOf(contentType)
    const needsTree = syntax !== undefined && (selects || (describes && syntax !== 'xml'))
    const tree = needsTree ? parseTree(body, syntax, url, encoding) : undefined
    let decoded: string | undefined
    const source = (): string | undefined =>
      isText(contentType ?? 'text/plain') ? (decoded ??= decodeText(body, encoding)) : undefined
    const budget = new Budget()
    // Unlike assignment, this makes `__proto__` a field like any other.
    const read = (region: Region): Data => Object.fromEntries(readers.map((reader) => reader(region, budget)))

    const result: Extraction = {}
    if (each) result.items = tree ? each(tree.document).map((element) => read(regionOf(element, budget))) : []
    else if (readers.length > 0) result.data = read({ element: tree?.document, source })
    if (follow) result.followed = tree ? followedLinks(tree, follow) : []
    if (plan.grep) result.matchesGrep = (source()?.search(plan.grep) ?? -1) >= 0
    if (tree && syntax !== 'xml') {
      if (plan.meta) result.meta = readMeta(tree)
      const write = plan.text || plan.markdown ? prose().proseOf(tree, budget) : undefined
      if (plan.text) result.text = write!('text')
      if (plan.markdown) result.markdown = write!('markdown')
    } else if (contentType === 'text/plain' || contentType === 'text/markdown') {
      if (plan.text) result.text = source()
      if (plan.markdown) result.markdown = prose().fenced(source()!.trimEnd())
    }
    return result
  }
}

function syntaxOf(contentType = 'text/html'): Syntax | undefined {
  if (contentType === 'text/html') return 'html'
  if (isXhtml(contentType)) return 'xhtml'
  return /[/+]xml$/.test(contentType) ? 'xml' : undefined
}

function regionOf(element: Node, budget: Budget): Region {
  const { start, end, kind } = element
  let html: string | undefined
  const source = (): string => {
    if (html === undefined) budget.spend(end - start)
    return (html ??= kind.tree.source.raw(start, end))
  }
  return { element, source }
}
