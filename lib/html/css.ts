import { resolveAll } from './link-list.js'
import type { Href } from './links.js'

/** The start of any token that matters here. A name is matched whole, so that `blurl(` is not `url(`. */
const TOKEN = /\/\*|["'();{}]|[@#]?[-\w\u0080-\uffff\\]+/g
const ESCAPE = /\\(?:([\da-f]{1,6})(?:\r\n|[ \t\n\f\r])?|\r\n|[\n\f\r]|([^])|$)/gi
const STRING_STOP = /\\(?:[\da-f]{1,6}(?:\r\n|[ \t\n\f\r])?|\r\n|[^])|["'\n\f\r]/gi
const URL_STOP = /\\[^]|\)/g
const SPACES = /[ \t\n\f\r]*/y
const NOT_IN_BARE_URL = /["'( \t\n\f\r]/
const IMAGE_SET = /^(?:-webkit-)?image-set$/
/** Far longer than any name or any URL that a crawl takes. Longer tokens, mostly `data:` URLs, are passed over. */
const MAX_TOKEN_LENGTH = 65_536

/** The distinct http(s) URLs that a style sheet loads through `url()`, `@import` and `image-set()`. */
export function cssLinks(css: string, base: string): string[] {
  return resolveAll(new Set(cssHrefs(css).map(({ href }) => href)), base, 'utf-8')
}

/** The same references, unescaped but not resolved. An empty one or a bare fragment loads nothing. */
export function cssHrefs(css: string): Href[] {
  const hrefs: Href[] = []
  let previous = ''
  let depth = 0
  let imageSetDepth = -1
  let inNamespaceRule = false
  const add = (start: number, end: number): void => {
    if (end - start > MAX_TOKEN_LENGTH) return
    const href = unescape(css.slice(start, end)).trim()
    if (href !== '' && !href.startsWith('#') && !inNamespaceRule) hrefs.push({ href, start, end })
  }

  for (let at = 0, match; (match = matchFrom(TOKEN, css, at)); ) {
    let token = match[0]
    at = match.index + token.length
    if (token === '/*') {
      at = css.indexOf('*/', at) + 2
      if (at === 1) break
      continue
    }
    if (token === '"' || token === "'") {
      const end = stringEnd(css, at, token)
      const isUrl = previous === '@import' || previous === 'url(' || depth === imageSetDepth
      if (isUrl && (css[end] ?? token) === token) add(at, end)
      at = end + 1
    } else if (token === '(') {
      depth++
    } else if (token === ')') {
      if (depth-- === imageSetDepth) imageSetDepth = -1
      depth = Math.max(depth, 0)
    } else if (token === ';' || token === '{' || token === '}') {
      inNamespaceRule = false
      imageSetDepth = -1
    } else if (token.length <= MAX_TOKEN_LENGTH) {
      token = unescape(token).toLowerCase()
      if (token === '@namespace') inNamespaceRule = true
      else if (css[at] === '(' && IMAGE_SET.test(token)) imageSetDepth = depth + 1
      else if (css[at] === '(' && token === 'url') {
        at += 1 + matchFrom(SPACES, css, at + 1)![0].length
        if (css[at] === '"' || css[at] === "'") {
          token = 'url('
          depth++
        } else {
          const end = bareUrlEnd(css, at)
          if (isBareUrl(css.slice(at, end))) add(at, end)
          at = end + 1
        }
      }
    }
    previous = token
  }
  return hrefs
}

function matchFrom(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

/** Where a string stops: at its quote, at the end, or at a line break, which spoils it. */
function stringEnd(css: string, at: number, quote: string): number {
  for (let stop; (stop = matchFrom(STRING_STOP, css, at)); at = STRING_STOP.lastIndex) {
    if (stop[0] === quote || '\n\f\r'.includes(stop[0])) return stop.index
  }
  return css.length
}

function bareUrlEnd(css: string, at: number): number {
  for (let stop; (stop = matchFrom(URL_STOP, css, at)); at = URL_STOP.lastIndex) {
    if (stop[0] === ')') return stop.index
  }
  return css.length
}

function isBareUrl(written: string): boolean {
  return written.length <= MAX_TOKEN_LENGTH && !NOT_IN_BARE_URL.test(written.replace(ESCAPE, '').trimEnd())
}

function unescape(text: string): string {
  if (!text.includes('\\')) return text
  return text.replace(ESCAPE, (_, hex?: string, literal?: string) => {
    if (hex === undefined) return literal ?? ''
    const code = Number.parseInt(hex, 16)
    return code === 0 || code > 0x10ffff ? '\ufffd' : String.fromCodePoint(code)
  })
}
