import { pathStart } from '../url/parts.js'

export interface Shape {
  /** Such as `example.com/calendar/{n}/{n}?sid&view`. */
  shape: string
  /** An estimate, from a sample. */
  urls: number
  /** Of all the URLs noted. */
  share: number
  /** A regular expression for `--exclude`, with no single quote in it. */
  exclude: string
}

interface Saved {
  noted: number
  counts: [shape: string, urls: number][]
}

const MAX_SHAPES = 64
const MAX_SHAPE_LENGTH = 300
const MAX_WARNINGS = 3
const MIN_URLS = 200
const MIN_SHARE = 0.2
/** One URL in 8 is sampled at first, and fewer as the crawl grows. */
const MIN_STRIDE = 8
const MAX_STRIDE = 64

const ID = /^(?=[\w-]{8,128}$)(?:.*\d[a-z]{1,6}\d|[\da-f-]*[a-f][\da-f-]*$)/i
const ANY_PATH = '{any}'
const PATTERNS: Record<string, string> = {
  [ANY_PATH]: '[^?]*',
  '{n}': '-?\\d+',
  '{id}': '[\\w-]{8,}',
  '{value}': '[^/?;]*',
}

/** Counts URLs by shape, in a Misra-Gries sketch: a count may be short by a 32nd of the total. */
export class UrlShapes {
  readonly #counts: Map<string, number>
  #noted: number
  #stride = 1
  #untilSample = 1

  constructor(saved?: unknown) {
    const { noted = 0, counts = [] } = (saved ?? {}) as Partial<Saved>
    this.#noted = noted
    this.#counts = new Map(counts)
  }

  note(url: string): void {
    this.#noted++
    if (--this.#untilSample === 0) this.#sample(url)
  }

  toJSON(): unknown {
    return { noted: this.#noted, counts: [...this.#counts] } satisfies Saved
  }

  /** The generated-looking shapes that hold many URLs and a large share, largest first. */
  eating(): Shape[] {
    const large = [...this.#counts].filter(([, urls]) => urls >= MIN_URLS && urls >= MIN_SHARE * this.#noted)
    const explained = new Set(large.map(([shape]) => (shape.includes(ANY_PATH) ? '' : onAnyPath(shape))))
    return large
      .filter(([shape]) => !explained.has(shape))
      .toSorted((a, b) => b[1] - a[1])
      .slice(0, MAX_WARNINGS)
      .map(([shape, urls]) => ({ shape, urls, share: urls / this.#noted, exclude: patternOf(shape) }))
  }

  /** The URL stands for those since the last sample. Uneven gaps keep clear of the rhythm of a page's links. */
  #sample(url: string): void {
    const shape = shapeOf(url)
    if (shape !== undefined) {
      this.#count(shape, this.#stride)
      // A session id is spread over all of a site's paths.
      if (shape.includes('?')) this.#count(onAnyPath(shape), this.#stride)
    }
    const mean = Math.min(MIN_STRIDE + Math.floor(this.#noted / 512), MAX_STRIDE)
    const scattered = Math.imul(this.#noted ^ (Math.imul(this.#noted, this.#noted) >>> 3), 0x9e3779b1) >>> 16
    this.#untilSample = this.#stride = 1 + (scattered % (2 * mean - 1))
  }

  #count(shape: string, urls: number): void {
    const counts = this.#counts
    counts.set(shape, (counts.get(shape) ?? 0) + urls)
    if (counts.size <= MAX_SHAPES) return
    const least = Math.min(...counts.values())
    for (const [other, count] of counts) {
      if (count === least) counts.delete(other)
      else counts.set(other, count - least)
    }
  }
}

/** Undefined for a URL that does not look generated. */
function shapeOf(url: string): string | undefined {
  const queryStart = url.indexOf('?')
  const pathAt = pathStart(url)
  const path = url.slice(pathAt, queryStart < 0 ? url.length : queryStart)
  if (queryStart < 0 && !/[\d;]/.test(path)) return undefined
  let shape = path.replace(/(?<=;\w{1,20}=)[^/;]*/g, '{value}').replace(/%[\da-f]{2}|[\w-]+/gi, generalise)
  if (queryStart >= 0) {
    const pairs = url.slice(queryStart + 1).split('&')
    const names = new Set(pairs.map((pair) => pair.split('=', 1)[0]!.replace(/%[\da-f]{2}|[\w-]+/gi, generalise)))
    shape += `?${[...names].toSorted().join('&')}`
  } else if (shape === path) return undefined
  return shape.length > MAX_SHAPE_LENGTH ? undefined : url.slice(url.indexOf('//') + 2, pathAt) + shape
}

const onAnyPath = (shape: string): string => shape.replace(/\/[^?]*/, `/${ANY_PATH}`)

function generalise(word: string): string {
  if (word.startsWith('%') || !/\d/.test(word)) return word
  return ID.test(word) ? '{id}' : word.replace(/^-\d+|\d+/g, '{n}')
}

/** Matches the shape's path with exactly its parameters, in any order. */
function patternOf(shape: string): string {
  const queryStart = shape.indexOf('?')
  if (queryStart < 0) return `^https?://${escape(shape)}$`
  const names = shape
    .slice(queryStart + 1)
    .split('&')
    .map(escape)
  const path = `^https?://${escape(shape.slice(0, queryStart))}`
  const required = names.length > 1 ? names.map((name) => `(?=.*[?&]${name}(?:[=&]|$))`).join('') : ''
  return `${path}${required}(?:[?&](?:${names.join('|')})(?:=[^&]*)?(?=&|$))+$`
}

function escape(text: string): string {
  return text.replace(/\{(?:n|id|value|any)\}|[$()*+.?[\\\]^{|}']/g, (part) =>
    part === "'" ? '\\x27' : (PATTERNS[part] ?? `\\${part}`),
  )
}
