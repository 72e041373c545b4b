import { PathMatcher, type PathRule } from './path-matcher.js'

/** How much of a robots.txt is read. RFC 9309 asks for at least 500 KiB. */
export const ROBOTS_MAX_BYTES: number = 512 * 1024

/** What one robots.txt says to one crawler. */
export interface RobotsRules {
  allows: (pathAndQuery: string) => boolean
  /** In milliseconds, however long the site asks for. */
  crawlDelay: number | undefined
  /** As written, so possibly relative. */
  sitemaps: string[]
  /** Rough bytes held, for a bounded cache. */
  size: number
}

type Field = 'agent' | 'allow' | 'disallow' | 'delay' | 'sitemap'

/** All the groups for one agent, merged. */
interface Group {
  rules: PathRule[]
  crawlDelay?: number
}

/** Field names without their hyphens, with the misspellings that are common. */
const FIELDS = new Map<string, Field>([
  ['useragent', 'agent'],
  ['allow', 'allow'],
  ['disallow', 'disallow'],
  ['dissallow', 'disallow'],
  ['dissalow', 'disallow'],
  ['disalow', 'disallow'],
  ['diasllow', 'disallow'],
  ['disallaw', 'disallow'],
  ['crawldelay', 'delay'],
  ['sitemap', 'sitemap'],
])

// Name, colon (often forgotten), value. Not `\s` or `trim`: to them, the byte A0 of a UTF-8 character is a space.
const RECORD = /^[ \t]*((?:user|crawl|site)[ _-]?[a-z]+|[a-z]+)(?:[ \t]*:|[ \t])[ \t]*([^# \t](?:[^#]*[^# \t])?)?/i
const BYTE_ORDER_MARK = /^\xEF\xBB?\xBF?/
const ANY_AGENT = /^\*(?:\s|$)/
const BASE_SIZE = 500

/** The name that robots.txt knows a crawler by: `ExampleBot/2.1 (+info)` is `examplebot`. */
export function agentToken(userAgent: string): string {
  return /^[^\s/;,(*]*/.exec(userAgent.trim())![0].toLowerCase()
}

/** Reads a robots.txt by RFC 9309. Lines that mean nothing are passed over, so it never fails. */
export function parseRobots(body: Buffer, token: string): RobotsRules {
  const ours: Group = { rules: [] }
  const anyone: Group = { rules: [] }
  const sitemaps = new Set<string>()
  let isNamed = false
  let current: Group | undefined
  // Only a rule ends a run of User-agent lines: other records must not affect grouping (2.2.4).
  let afterRule = false

  for (const [field, value] of records(body)) {
    if (field === 'agent') {
      if (afterRule) current = undefined
      afterRule = false
      if (token !== '' && agentToken(value) === token) current = ours
      else if (ANY_AGENT.test(value)) current ??= anyone
      isNamed ||= current === ours
    } else if (field === 'sitemap') {
      if (value) sitemaps.add(copy(value, 'utf8'))
    } else if (field === 'delay') {
      const seconds = Number.parseFloat(value.replace(',', '.'))
      if (current && seconds >= 0 && Number.isFinite(seconds)) {
        current.crawlDelay = Math.max(current.crawlDelay ?? 0, Math.round(seconds * 1000))
      }
    } else {
      afterRule = true
      if (current && value) current.rules.push({ allow: field === 'allow', pattern: copy(value, 'latin1') })
    }
  }
  return compile(isNamed ? ours : anyone, [...sitemaps])
}

function compile({ rules, crawlDelay }: Group, sitemaps: string[]): RobotsRules {
  const matcher = new PathMatcher(rules)
  return {
    allows: (pathAndQuery) => pathAndQuery === '/robots.txt' || matcher.allows(pathAndQuery || '/'),
    crawlDelay,
    sitemaps,
    size: sitemaps.reduce((sum, sitemap) => sum + 32 + sitemap.length, BASE_SIZE + matcher.size),
  }
}

/** Values hold one character a byte, so that a path in any encoding keeps its bytes. */
function* records(body: Buffer): Generator<[Field, string]> {
  const lines = body
    .toString('latin1', 0, ROBOTS_MAX_BYTES)
    .replace(BYTE_ORDER_MARK, '')
    .split(/[\r\n]+/)
  // A rule cut short by the limit would cover more than its author meant.
  if (body.length >= ROBOTS_MAX_BYTES) lines.pop()
  for (const line of lines) {
    const [, name = '', value = ''] = RECORD.exec(line) ?? []
    const field = FIELDS.get(name.toLowerCase().replace(/[ _-]/, ''))
    if (field) yield [field, value]
  }
}

/** A slice of a string keeps the whole string alive; a copy does not. */
function copy(bytes: string, encoding: 'latin1' | 'utf8'): string {
  return Buffer.from(bytes, 'latin1').toString(encoding)
}
