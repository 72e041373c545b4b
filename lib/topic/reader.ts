import { unescape } from 'node:querystring'
import { BoundedCache } from '../bounded-cache.js'
import { sniffEncoding } from '../html/encoding.js'
import { isHtml, isText, type PageFacts } from '../html/facts.js'
import { pathStart } from '../url/parts.js'
import { PageLinks } from './anchors.js'
import { AnchorScorer, coverage, pageScore } from './evidence.js'
import { type Outline, plainOutline, readOutline } from './outline.js'
import { Terms, topicWords } from './terms.js'

export interface TopicReading {
  /** How much the page's own content is about the topic: from 0 to 1, rounded to three places. */
  score: number
  /** The links that there is any evidence for. */
  links: string[]
  /** From 0 to 1 for each of `links`, by its anchor text, the text near it and the words in its URL. */
  linkScores: Float32Array
}

const URL_WEIGHT = 0.9
const URL_CACHE_BYTES = 4 * 1024 * 1024
const MAX_URL_READ = 2048

/** False for a topic that nothing could match, such as one of punctuation alone. */
export function hasTerms(topic: string): boolean {
  return topicWords(topic).length > 0
}

/** The function returned reads HTML or other text. Anything else scores 0. */
export function createTopicReader(topic: string): (body: Buffer, page: PageFacts) => TopicReading {
  const terms = new Terms(topic)
  const urlScores = new BoundedCache<number>(URL_CACHE_BYTES, (url) => url.length + 80)

  function urlScore(url: string): number {
    url = url.slice(0, MAX_URL_READ)
    let score = urlScores.get(url)
    if (score === undefined) {
      const path = unescape(url.slice(pathStart(url)))
      urlScores.set(url, (score = coverage(terms, path)))
    }
    return score
  }

  return (body, page) => {
    const { contentType = 'text/html' } = page
    if (!isText(contentType)) return withoutLinks(0)
    const encoding = sniffEncoding(body, page.charset, contentType)
    const outline = isHtml(contentType) ? readOutline(body, encoding, page) : plainOutline(body, encoding)
    const hits = terms.find(outline.text)
    const score = Math.round(1000 * pageScore(outline, hits, terms.count)) / 1000
    if (!isHtml(contentType)) return withoutLinks(score)

    const links = new PageLinks(body, encoding, page)
    const byText = bestAnchors(outline, links, new AnchorScorer(outline, hits, terms))
    const scores = links.urls.map((url, place) => 1 - (1 - byText[place]!) * (1 - URL_WEIGHT * urlScore(url)))
    return {
      score,
      links: links.urls.filter((_, place) => scores[place]! > 0),
      linkScores: new Float32Array(scores.filter((evidence) => evidence > 0)),
    }
  }
}

function bestAnchors(outline: Outline, links: PageLinks, scorer: AnchorScorer): Float64Array {
  const best = new Float64Array(links.urls.length)
  for (const anchor of outline.anchors) {
    const score = scorer.next(anchor)
    const place = score > 0 ? links.placeOf(outline, anchor) : undefined
    if (place !== undefined) best[place] = Math.max(best[place]!, score)
  }
  return best
}

function withoutLinks(score: number): TopicReading {
  return { score, links: [], linkScores: new Float32Array() }
}
