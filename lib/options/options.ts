// Every option, declared once. Flags, help, config keys, types, defaults and validation all come from here.
import type { Dispatcher } from 'undici'
import type { Page } from '../page/page.js'
import { VERSION } from '../version.js'
import { matchFields, selectFields, selector, topic } from './fields.js'
import * as kinds from './values.js'

export interface Option {
  kind: kinds.Kind<never, unknown>
  default?: unknown
  /** Options with no `help` have no flag: only code can give them. */
  help?: string
  /** The name of the flag's value in the help. */
  value?: string
  short?: string
  /** Its value is never repeated in a message. */
  secret?: boolean
  /** It names a file, so it is stored as an absolute path. */
  path?: boolean
  /**
   * What a stored crawl does with it. `fixed`: a change would make the output inconsistent, and is refused.
   * `selects`: after a change, skipped URLs are considered again. `agreed`: workers that share
   * a crawl must have the same, as they must with the other two. `once`: it is not remembered.
   */
  resume?: 'fixed' | 'selects' | 'agreed' | 'once'
}

export interface Link {
  url: string
  /** Its anchor text. */
  text: string
  depth: number
}

export type LinkJudge<Verdict> = (link: Link, page: Page) => Verdict

const { code, count, flag, limit, list, many, oneOf, path, pattern, text, time } = kinds

const output = {
  output: {
    kind: path,
    short: 'o',
    value: 'FILE',
    path: true,
    help: 'write records to FILE and keep the crawl in FILE.state, so that the same command resumes',
  },
  format: {
    kind: oneOf('ndjson', 'csv', 'urls', 'warc'),
    value: 'NAME',
    help: 'ndjson, csv, urls or warc (default: from the ending of FILE, else ndjson)',
  },
  with: {
    kind: list(oneOf('links', 'html', 'headers', 'meta', 'text', 'markdown')),
    default: [],
    value: 'LIST',
    resume: 'fixed',
    help: 'more fields: links, html, headers, meta, text, markdown',
  },
  skipped: { kind: flag, default: false, help: 'at the end, also write a record for each URL passed over' },
  mirror: {
    kind: path,
    value: 'DIR',
    path: true,
    resume: 'fixed',
    help: 'save each successful body under DIR, as served',
  },
  convertLinks: { kind: flag, default: false, help: 'make the mirror readable offline (implies --assets)' },
} as const

const data = {
  select: {
    kind: selectFields,
    default: [],
    value: 'NAME=CSS[@ATTR]',
    resume: 'fixed',
    help: 'a field, by selector; NAME[] takes all matches (repeatable)',
  },
  match: {
    kind: matchFields,
    default: [],
    value: 'NAME=RE',
    resume: 'fixed',
    help: "a field, by a pattern's first group (repeatable)",
  },
  each: {
    kind: selector,
    value: 'CSS',
    resume: 'fixed',
    help: 'write a record for each such element, with fields read inside it',
  },
  grep: {
    kind: pattern,
    value: 'RE',
    resume: 'fixed',
    help: 'write only pages whose content matches; still follow the others',
  },
} as const

const resuming = {
  state: { kind: path, value: 'DIR', resume: 'once', help: 'keep the crawl in DIR' },
  fresh: { kind: flag, default: false, resume: 'once', help: "start over, and empty this crawl's output" },
  retryFailed: {
    kind: flag,
    default: false,
    resume: 'once',
    help: 'fetch again what ended in an error, 429 or 5xx',
  },
  refresh: {
    kind: flag,
    default: false,
    resume: 'once',
    help: 'revisit every page, and write only those added, changed or gone',
  },
} as const

const limits = {
  depth: {
    kind: limit(count(0)),
    default: 'none',
    short: 'd',
    value: 'N',
    resume: 'selects',
    help: 'follow links at most N steps from a seed',
  },
  maxPages: {
    kind: limit(count(0)),
    default: 'none',
    short: 'n',
    value: 'N',
    resume: 'agreed',
    help: 'stop after N pages in all',
  },
  maxPagesPerHost: {
    kind: limit(count(1)),
    default: 'none',
    value: 'N',
    resume: 'selects',
    help: 'fetch at most N pages of a host',
  },
  maxTime: { kind: limit(time), default: 'none', value: 'T', resume: 'once', help: 'stop this run after T' },
} as const

const following = {
  scope: {
    kind: oneOf('prefix', 'host', 'domain', 'any'),
    default: 'host',
    value: 'NAME',
    resume: 'selects',
    help: "prefix (the seed's folder), host, domain or any",
  },
  include: {
    kind: many(pattern),
    default: [],
    value: 'RE',
    resume: 'selects',
    help: 'follow only URLs that match (repeatable)',
  },
  exclude: {
    kind: many(pattern),
    default: [],
    value: 'RE',
    resume: 'selects',
    help: 'do not follow URLs that match (repeatable)',
  },
  /** In code it may instead be a function, which says whether to follow a link. */
  follow: {
    kind: many(selector) as kinds.Kind<string | readonly string[] | LinkJudge<boolean>, string[]>,
    default: [],
    value: 'CSS',
    resume: 'fixed',
    help: 'follow only links in such elements (repeatable)',
  },
  seedsOnly: { kind: flag, default: false, resume: 'fixed', help: 'follow no links: one record a seed' },
  checkExternal: { kind: flag, default: false, resume: 'selects', help: 'fetch links out of scope, for their status' },
  sitemaps: { kind: flag, default: false, resume: 'fixed', help: 'also read sitemaps' },
  assets: { kind: flag, default: false, resume: 'fixed', help: 'also fetch images, scripts and styles' },
  linkPattern: {
    kind: many(pattern),
    default: [],
    value: 'RE',
    resume: 'fixed',
    help: 'more links from any text, by the first group (repeatable)',
  },
  stripParams: {
    kind: list(text),
    default: [],
    value: 'LIST',
    resume: 'agreed',
    help: 'query parameters to drop from links, such as sid,utm_*',
  },
  skipSimilar: {
    kind: flag,
    default: false,
    resume: 'selects',
    help: 'do not follow pages that nearly repeat an earlier one',
  },
  parser: { kind: oneOf('scan', 'sax'), default: 'scan', value: 'NAME', help: 'find links with scan or sax' },
} as const

const steering = {
  order: {
    kind: oneOf('breadth', 'depth', 'best'),
    value: 'NAME',
    resume: 'fixed',
    help: 'breadth, depth or best (default: breadth, or best with --topic)',
  },
  topic: {
    kind: topic,
    value: 'WORDS',
    resume: 'fixed',
    help: 'score pages and links by these words, and give up branches that stray',
  },
  minScore: {
    kind: kinds.fraction,
    value: 'X',
    resume: 'fixed',
    help: 'write only pages that score X or more, from 0 to 1',
  },
} as const

const pace = {
  concurrency: { kind: count(1, 10_000), default: 64, short: 'c', value: 'N', help: 'requests in flight in all' },
  perHost: { kind: count(1, 10_000), value: 'N', resume: 'agreed', help: 'requests in flight to a host (default: 2)' },
  delay: {
    kind: kinds.pause,
    value: 'T',
    resume: 'agreed',
    help: "least time between a host's requests (default: 200ms for a public host, unless --per-host is given)",
  },
  connectTimeout: { kind: time, default: '10s', value: 'T', help: 'time to connect' },
  readTimeout: { kind: time, default: '30s', value: 'T', help: 'time that a server may stay silent' },
  timeout: { kind: time, default: '2m', value: 'T', help: 'time for one whole attempt' },
  retries: { kind: count(0, 100), default: 2, value: 'N', help: 'further attempts after a passing failure' },
  maxBytes: { kind: kinds.size, default: '32MB', value: 'SIZE', help: 'largest body to hold in memory' },
} as const

const access = {
  userAgent: {
    kind: kinds.headerValue,
    default: `crawlpipe/${VERSION}`,
    value: 'TEXT',
    resume: 'agreed',
    help: 'its first word is our name in robots.txt',
  },
  header: {
    kind: kinds.headers,
    default: {},
    short: 'H',
    value: 'LINE',
    secret: true,
    help: 'send a header, such as "Cookie: id=1", to the sites that seeds name (repeatable)',
  },
  cookies: { kind: path, value: 'FILE', path: true, help: 'start with the cookies of a Netscape cookies.txt' },
  proxy: {
    kind: kinds.proxyUrl,
    value: 'URL',
    secret: true,
    help: 'go through a proxy (default: HTTP_PROXY, HTTPS_PROXY and NO_PROXY)',
  },
  ignoreRobots: { kind: flag, default: false, resume: 'selects', help: 'do not obey robots.txt or nofollow' },
  allowPrivate: { kind: flag, default: false, help: 'reach private addresses that no seed names' },
} as const

const beyond = {
  render: {
    kind: flag,
    default: false,
    resume: 'fixed',
    help: 'read each page as Chromium shows it, after its scripts have run',
  },
  waitFor: { kind: selector, value: 'CSS', help: 'with --render, wait for this element' },
  chromium: { kind: text, value: 'FILE', help: 'the browser for --render (default: Chromium on PATH)' },
  redis: {
    kind: kinds.redisUrl,
    value: 'URL',
    secret: true,
    resume: 'once',
    help: 'share the crawl with other workers, through this Redis',
  },
  name: { kind: kinds.name, value: 'NAME', resume: 'once', help: "the shared crawl's name" },
} as const

const inCode = {
  /** Take the options that this call leaves out from the stored crawl. */
  inherit: { kind: flag, default: false, resume: 'once' },
  /** Scores a link; the highest is fetched first. It implies best-first order. */
  priority: { kind: code<LinkJudge<number>>('a function'), resume: 'once' },
  /** The same as giving `follow` a function, which leaves `follow` free for selectors. */
  followLink: { kind: code<LinkJudge<boolean>>('a function'), resume: 'once' },
  /** Hold every body in `page.body`, not only text. */
  keepBodies: { kind: flag, default: false, resume: 'once' },
  /** Aborting it fails the pipeline with an AbortError; `crawl.stop()` is the gentle way. */
  signal: { kind: code<AbortSignal>('an AbortSignal', 'throwIfAborted'), resume: 'once' },
  /** Hears of lines that are not seeds. The default is `process.emitWarning`. */
  onWarning: { kind: code<(message: string) => void>('a function'), resume: 'once' },
  /** An undici dispatcher to use in place of our own connections. */
  dispatcher: { kind: code<Dispatcher>('an undici dispatcher', 'dispatch'), resume: 'once' },
  /** Gives a name's addresses, in place of DNS. */
  lookup: { kind: code<(hostname: string) => Promise<string[]>>('a function'), resume: 'once' },
} as const

/** The options that have flags, under the headings of the help. */
export const OPTION_GROUPS: Record<string, Record<string, Option>> = {
  Output: output,
  Fields: data,
  'Stopping and resuming': resuming,
  Limits: limits,
  'Which links': following,
  'Which first': steering,
  'Speed and patience': pace,
  Access: access,
  'Browsers and workers': beyond,
}

export const OPTIONS = {
  ...output,
  ...data,
  ...resuming,
  ...limits,
  ...following,
  ...steering,
  ...pace,
  ...access,
  ...beyond,
  ...inCode,
}

type Table = typeof OPTIONS
type KindOf<Name extends keyof Table> = Table[Name]['kind']['parse']

/** What a user gives. Times and sizes take units, as in '500ms' and '1MB'; a bare time is seconds. */
export type CrawlOptions = { -readonly [Name in keyof Table]?: Parameters<KindOf<Name>>[0] | undefined }

/** Options as checked, with their defaults. Times are in milliseconds. */
export type Settings = {
  [Name in keyof Table]: ReturnType<KindOf<Name>> | (Table[Name] extends { default: unknown } ? never : undefined)
}
