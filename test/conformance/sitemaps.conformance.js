// The sample sitemaps and feeds of crawler-commons (Apache-2.0). They are parsed only: nothing is fetched.
import { createReadStream, readdirSync, readFileSync } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { gunzipSync } from 'node:zlib'
import t from 'tap'
import { sitemapReader } from '../../dist/sitemaps/reader.js'

const FOLDER = new URL('../../../shared/data/sitemaps/', import.meta.url)

/** The samples come without answers, so these are found another way: by a pattern over the whole text. */
const matching = (pattern) => (text) => Array.from(text.matchAll(pattern), (match) => match[1].replaceAll('&amp;', '&'))
const locs = matching(/<(?:sit:)?loc>\s*(\S+?)\s*<\//g)
const lines = matching(/^\ufeff?(http\S+)/gm)

const EXPECTED = {
  'atom.xml': matching(/href="([^"]+atom03(?:\.html)?)"/g),
  'rss/feed.rss': () =>
    ['blog/post/1', 'guid.html', 'foo?q=a&l=en', 'foo?q=a&l=fr'].map((path) => `https://www.example.com/${path}`),
  'rss/xmlRss_pubDate.xml': matching(/<link>(\S+article_\d)</g),
  'sitemap.index.xml': lines,
  'sitemap.txt': lines,
  'sitemap.txt.gz': lines,
  'sitemap-with-bom.txt': lines,
}

const files = readdirSync(FOLDER, { recursive: true }).filter((file) => file.includes('.'))
t.equal(files.length, 17)

for (const file of files) {
  t.test(file, async (t) => {
    const path = new URL(file, FOLDER)
    const text = String(file.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path))
    const kind = file.includes('index') ? 'sitemap' : 'page'
    const expected = (EXPECTED[file] ?? locs)(text).map((href) => ({ kind, href }))
    const entries = []
    await pipeline(
      createReadStream(path, { highWaterMark: 97 }),
      sitemapReader(async (batch) => void entries.push(...batch)),
    )
    t.ok(expected.length > 0)
    t.strictSame(entries, expected)
  })
}
