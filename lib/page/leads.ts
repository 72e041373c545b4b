// What a crawl that steers reads from a page, beyond its links. It runs on other threads, and gives plain data.
import { decodeText, sniffEncoding } from '../html/encoding.js'
import { isHtml, type PageFacts } from '../html/facts.js'
import { anchorTexts } from '../topic/anchors.js'
import { createTopicReader, type TopicReading } from '../topic/reader.js'
import { type Signature, signatureOf } from '../traps/signature.js'
import { resolveUrl } from '../url/resolve.js'

export interface LeadPlan {
  topic: string | undefined
  linkPatterns: RegExp[]
  anchors: boolean
  signature: boolean
}

export interface Leads {
  topic?: TopicReading | undefined
  patternLinks?: string[]
  anchors?: Map<string, string>
  signature?: Signature | undefined
}

export function createLeadReader(plan: LeadPlan): (body: Buffer, page: PageFacts) => Leads {
  const readTopic = plan.topic === undefined ? undefined : createTopicReader(plan.topic)
  const patterns = plan.linkPatterns.map(({ source, flags }) => new RegExp(source, `${flags}g`))
  return (body, page) => ({
    topic: readTopic?.(body, page),
    patternLinks: patterns.length > 0 ? linksMatching(patterns, body, page) : undefined,
    anchors: plan.anchors && isHtml(page.contentType) ? anchorTexts(body, page) : undefined,
    signature: plan.signature ? signatureOf(body, page) : undefined,
  })
}

function linksMatching(patterns: RegExp[], body: Buffer, { url, charset, contentType }: PageFacts): string[] {
  const text = decodeText(body, sniffEncoding(body, charset, contentType))
  const hrefs = new Set(
    patterns.flatMap((pattern) => Array.from(text.matchAll(pattern), (match) => match[1] ?? match[0])),
  )
  return [...hrefs].flatMap((href) => resolveUrl(unescaped(href), url) ?? [])
}

/** A match comes straight from the source, where JSON, scripts and markup have each escaped it their own way. */
function unescaped(href: string): string {
  return href.replace(/\\u([\da-f]{4})|\\\/|&amp;/gi, (escape, hex?: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : escape === '\\/' ? '/' : '&',
  )
}
