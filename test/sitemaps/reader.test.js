import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import t from 'tap'
import { SITEMAP_MAX_BYTES, sitemapReader } from '../../dist/sitemaps/reader.js'

async function read(...chunks) {
  const entries = []
  await pipeline(
    Readable.from(chunks),
    sitemapReader(async (batch) => void entries.push(...batch)),
  )
  return entries
}

const page = (href) => ({ kind: 'page', href })
const url = (href) => `<url><loc>${href}</loc></url>`
const many = Array.from({ length: 20_000 }, (_, index) => `http://a.test/${index}`)
const large = Buffer.from(`<urlset>${many.map(url).join('')}</urlset>`)

const FORMATS = {
  urlset: [
    `\ufeff\n<?xml version="1.0"?><urlset>${url('\n <![CDATA[/a?b&c]]> ')}<!-- ${url('/no')} -->${url('/中?x&amp;y&#38;z&copy=1')}</urlset>`,
    [page('/a?b&c'), page('/中?x&y&z&copy=1')],
  ],
  extensions: [
    '<s:urlset><s:url><image:loc>/no</image:loc><image:image><image:loc>/no</image:loc></image:image><s:loc>/a</s:loc></s:url></s:urlset>',
    [page('/a')],
  ],
  index: ['<sitemapindex><sitemap><loc>/s.xml</loc></sitemap></sitemapindex>', [{ kind: 'sitemap', href: '/s.xml' }]],
  text: ['\ufeffhttp://a.test/1\r\n\r\nnote\r http://a.test/2', [page('http://a.test/1'), page('http://a.test/2')]],
  rss: [
    '<rss><channel><image><url>http://a.test/no</url></image><item><guid>http://a.test/no</guid><link>/a</link></item><item><guid>http://a.test/b</guid></item></channel></rss>',
    [page('/a'), page('http://a.test/b')],
  ],
  atom: [
    '<feed><link href="/no"/><entry><link rel="edit" href="/no"/><link href="/a?b&amp;c"/></entry></feed>',
    [page('/a?b&c')],
  ],
  'declared GB2312': [
    Buffer.from(`<?xml version="1.0" encoding="GB2312"?><urlset>${url('/\xd6\xd0')}</urlset>`, 'latin1'),
    [page('/中')],
  ],
  'UTF-16': [Buffer.from('\ufeffhttp://a.test/中', 'utf16le'), [page('http://a.test/中')]],
  'an error page': ['<!doctype html><link href="/no"><a href="/no">\nhttp://a.test/no\n</a>', []],
  empty: ['', []],
}

for (const [name, [text, expected]] of Object.entries(FORMATS)) {
  t.test(name, async (t) => {
    for (const body of [Buffer.from(text), gzipSync(text)]) {
      t.strictSame(await read(body), expected)
      t.strictSame(await read(...Array.from(body, (byte) => Buffer.of(byte))), expected, 'a byte at a time')
    }
  })
}

t.test('damage keeps what came before it, and no half URL', async (t) => {
  t.strictSame(await read(`<urlset>${url('/a')}<url><loc>/cut`), [page('/a')])
  t.strictSame(await read(`<urlset>${url('/a')}`, '<x>'.repeat(200_000), url('/b')), [page('/a')])
  t.strictSame(await read(`<urlset>${url('/a'.repeat(20_000))}${url('/b')}`), [page('/b')])
  t.strictSame(await read(Buffer.from([0x1f, 0x8b, 1, 2, 3]), 'more', 'and more'), [])
  t.strictSame(await read(Buffer.concat([gzipSync(`<urlset>${url('/a')}`), Buffer.from('\n<!-- cached -->')])), [
    page('/a'),
  ])

  const hrefs = (await read(gzipSync(many.join('\n')).subarray(0, 20_000))).map(({ href }) => href)
  t.ok(hrefs.length > 5000)
  t.equal(hrefs.join(), many.slice(0, hrefs.length).join())
})

t.test('reading stops at the size limit', async (t) => {
  const filler = Array(SITEMAP_MAX_BYTES / 2 ** 20).fill(gzipSync('x'.repeat(2 ** 20)))
  t.strictSame(await read(gzipSync('http://a.test/1\n'), ...filler, gzipSync('\nhttp://a.test/2\n')), [
    page('http://a.test/1'),
  ])
})

t.test('a slow consumer holds the body back', async (t) => {
  let sent = 0
  let sentAfterPause
  let count = 0
  function* body() {
    for (; sent < large.length; sent += 4096) yield large.subarray(sent, sent + 4096)
  }
  const reader = sitemapReader(async (batch) => {
    sentAfterPause ??= await sleep(50).then(() => sent)
    count += batch.length
  })
  await pipeline(body, reader)
  t.ok(sentAfterPause < large.length / 2)
  t.equal(count, many.length)
})

t.test('a rejection fails the stream', async (t) => {
  const error = new Error('the store is full')
  for (const body of [large, gzipSync(large), 'http://a.test/']) {
    await t.rejects(
      pipeline(
        Readable.from([body]),
        sitemapReader(() => Promise.reject(error)),
      ),
      error,
    )
  }
})
