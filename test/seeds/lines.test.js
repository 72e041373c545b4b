import { PassThrough, Readable } from 'node:stream'
import fc from 'fast-check'
import t from 'tap'
import { MAX_LINE_LENGTH, seedItems } from '../../dist/seeds/lines.js'
import { SeedParser } from '../../dist/seeds/parse.js'

const items = async (seeds) => (await Readable.from(seedItems(seeds)).toArray()).flat()
const byteStream = (chunks) => Readable.from(chunks, { objectMode: false })

const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
]

t.test('lines survive any encoding, line ending and chunk size', async (t) => {
  const property = fc.asyncProperty(
    fc.array(fc.string({ unit: fc.constantFrom('a', ' ', '中', '😀', '\u0a0d') })),
    fc.constantFrom('\n', '\r\n', '\r'),
    fc.constantFrom(...ENCODINGS),
    fc.integer({ min: 1, max: 9 }),
    async (lines, ending, encode, size) => {
      const bytes = encode(lines.map((line) => line + ending).join(''))
      async function* chunks() {
        for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size)
      }
      return JSON.stringify(await items(chunks())) === JSON.stringify(lines)
    },
  )
  await t.resolves(fc.assert(property, { seed: 1, numRuns: 300 }))
})

t.test('kinds of source', async (t) => {
  const url = new URL('https://a.test/')
  t.strictSame(await items('a\n\nb'), ['a', '', 'b'])
  t.strictSame(await items(url), [url])
  t.strictSame(await items(Buffer.from('a')), ['a'])
  t.strictSame(await items(new Set(['a\r', '\nb\n', '', url, [1]])), ['a', '', 'b', '', url, [1]])
  t.strictSame(await items(Readable.from(['a', 'b', { url }])), ['a', 'b', { url }])
  t.strictSame(await items(byteStream(['a', 'b\nc']).setEncoding('utf8')), ['ab', 'c'])
  t.strictSame(await items(new Blob(['a\nb']).stream()), ['a', 'b'])
})

t.test('what has arrived is yielded at once, together', async (t) => {
  for (const objectMode of [false, true]) {
    const input = new PassThrough({ objectMode })
    const batches = seedItems(input)[Symbol.asyncIterator]()
    input.write('a\r')
    input.write('b\r')
    t.strictSame((await batches.next()).value, ['a', 'b'])
    input.end('c')
    t.strictSame((await batches.next()).value, ['c'])
  }
})

t.test('an overlong line is refused, and counts as one line', async (t) => {
  const half = 'x'.repeat(MAX_LINE_LENGTH / 2)
  const [first, ...rest] = await items(byteStream(['https://a.test/', half, half, half, '\nnext']))
  t.match(new SeedParser().parse(first), { problem: /longer than 4194304/ })
  t.strictSame(rest, ['next'])
})

t.test('a read error reaches the caller', async (t) => {
  await t.rejects(items(new PassThrough().destroy(new Error('unreadable'))), /unreadable/)
})
