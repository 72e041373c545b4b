import { createHash } from 'node:crypto'
import { Readable } from 'node:stream'
import { selectAll, selectOne } from 'css-select'
import { textContent } from 'domutils'
import { parseDocument } from 'htmlparser2'
import t from 'tap'
import { buildReport } from '../../dist/report/build.js'
import { crawlAll, sorted } from '../support/run.js'
import { links, redirect, serve } from '../support/site.js'

const url = (path) => `https://site.example/${path}`
const page = (path, fields) => ({ url: url(path), status: 200, depth: 1, bytes: 100, ms: 5, ...fields })
const moved = (path, to, fields) => page(path, { status: 301, location: url(to), ...fields })
const many = (length, make) => Array.from({ length }, (_, i) => make(i))
const ndjson = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')
const reportOfChunks = (...chunks) => buildReport(() => Readable.from(chunks.map((chunk) => Buffer.from(chunk))))

async function reportOf(records) {
  const report = await reportOfChunks(ndjson(records))
  const root = parseDocument(report.html)
  const texts = (selector, within = root) => selectAll(selector, within).map(textContent)
  const paths = (selector, within) => texts(selector, within).map((text) => new URL(text).pathname)
  const rows = (id) => selectAll(`#${id} tbody tr`, root)
  const bars = (chart) => selectAll('tr', chart).map((row) => texts('th, .number', row).join(': '))
  return {
    ...report,
    root,
    texts,
    charts: () => Object.fromEntries(selectAll('.chart', root).map((chart) => [texts('h2', chart)[0], bars(chart)])),
    referrers: () =>
      Object.fromEntries(rows('broken').map((row) => [paths('td > a', row)[0], sorted(paths('li > a', row))])),
    chains: () =>
      rows('redirects').map((row) => [texts('td', row)[0], ...paths('a', row), texts('.number', row)[0]].join(' ')),
  }
}

t.test('a crawl: broken links, who links to them, and redirect chains', async (t) => {
  const site = await serve(t, {
    '/': links('/a', '/old', '/gone', '/round', '/moved'),
    '/a': links('/gone', '/older', '/old'),
    '/old': redirect('/older'),
    '/older': redirect('/removed'),
    '/round': redirect('/about'),
    '/about': redirect('/round'),
    '/moved': redirect('/a'),
  })
  const records = await crawlAll(site.url(), { with: ['links'] })
  const report = await reportOf(records)
  t.match(report, { pages: 9, broken: 3, badLines: 0 })
  t.strictSame(report.referrers(), { '/gone': ['/', '/a'], '/removed': ['/', '/a'], '/about': ['/'] })
  t.strictSame(sorted(report.chains()), [
    'A page /moved /a 1',
    'Broken /old /older /removed 2',
    'Loop /round /about /round 2',
  ])
})

t.test('without links, the parent is named, also from before a redirect', async (t) => {
  const report = await reportOf([
    moved('old', 'gone', { parent: url('a') }),
    page('gone', { status: 410, parent: url('old') }),
    page('down', { status: null, error: { code: 'DNS' }, parent: url('b') }),
    page('seed', { status: 503 }),
    page('forbidden', { status: null, error: { code: 'ROBOTS' } }),
  ])
  t.strictSame(report.referrers(), { '/gone': ['/a'], '/down': ['/b'], '/seed': [] })
})

t.test('totals and charts', async (t) => {
  const report = await reportOf([
    page('', { depth: 0, ms: 10, bytes: 1748 }),
    page('a', { ms: 11 }),
    page('b', { status: 500, ms: 70 }),
    page('c', { status: null, depth: 2, ms: 30_000, error: { code: 'TIMEOUT' } }),
  ])
  t.strictSame(report.texts('dd'), ['4', '2', '0', '2.0 KB', '11 ms', '70 ms'])
  t.strictSame(report.charts(), {
    Status: ['200: 2', '500: 1', 'No response: 1'],
    'Response time': ['≤ 10 ms: 1', '≤ 25 ms: 1', '≤ 50 ms: 0', '≤ 100 ms: 1'],
    Depth: ['0: 1', '1: 2', '2: 1'],
    Errors: ['HTTP_500: 1', 'TIMEOUT: 1'],
  })
  t.strictSame(report.texts('#slowest a'), [url('b'), url('a'), url('')])
})

t.test("a URL's latest record stands", async (t) => {
  const standing = [page('mended'), page('', { links: [] }), page('lost', { status: 404, change: 'gone' })]
  const earlier = [page('', { links: [url('lost')] }), page('mended', { status: 503 }), page('lost'), page('lost')]
  const skipped = [{ url: url('mended'), skipped: 'depth' }, page('far', { status: null, skipped: 'scope' })]
  const report = await reportOf([...earlier, ...standing, ...skipped])
  t.match(report, { pages: 3, broken: 1, badLines: 0 })
  t.equal(report.html, (await reportOf(standing)).html)
})

t.test('circles that no record calls a loop, and chains that leave the crawl', async (t) => {
  const report = await reportOf([
    moved('self', 'self'),
    moved('in', 'a'),
    moved('a', 'b'),
    moved('b', 'a'),
    moved('out', 'x'),
  ])
  t.strictSame(report.chains(), ['Loop /in /a /b /a 3', 'Loop /self /self 1', 'Not followed /out /x 1'])
})

t.test('long lists are cut, and give their true counts', async (t) => {
  const report = await reportOf([
    ...many(1001, (i) => page(`gone${i}`, { status: 404, depth: i })),
    ...many(60, (i) => page(`from${i}`, { links: [url('gone7')] })),
    ...many(200, (i) => moved(`short${i}`, 'from0')),
    ...many(20_000, (i) => moved(`hop${i}`, `hop${i + 1}`)),
  ])
  const referrers = Object.entries(report.referrers())
  t.strictSame([report.broken, referrers.length, referrers[0][0], referrers[0][1].length], [1001, 1000, '/gone7', 50])
  for (const count of ['1,000 of 1,001', '60 pages in all', '200 of 201', 'and 19,975 more', '15 of 21,261']) {
    t.ok(report.html.includes(count), count)
  }
  t.match(report.chains(), { length: 200, 0: /^Not followed \/hop0 .* \/hop25 20,000$/ })
  t.match(report.charts().Depth, { length: 12, 11: '924–1,007: 77' })
})

t.test('files as people save them give the same report', async (t) => {
  const text = ndjson([page('', { title: '中文 😀' }), page('gone', { status: 404, parent: url('') })])
  const expected = await reportOfChunks(text)
  const utf16 = () => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')
  const files = {
    BOM: `\ufeff${text}`,
    'blank lines': text.replaceAll('\n', '\r\n \r\n'),
    'no last line end': text.trim(),
    'UTF-16LE': utf16(),
    'UTF-16BE': utf16().swap16(),
  }
  for (const [name, file] of Object.entries(files)) {
    t.strictSame(await reportOfChunks(...[...Buffer.from(file)].map((byte) => [byte])), expected, name)
  }
  const damaged = await reportOfChunks('null\n[1]\n{"url":1}\n{"url":"x"}\nFetched 2 pages\n', text, '{"url":"ht')
  t.match(damaged, { pages: 2, broken: 1, badLines: 6, html: '6 lines were not records' })
  t.equal(damaged.html.replace(/<p [^>]*id="bad-lines".*/, ''), expected.html)
  t.match(await reportOfChunks(), { pages: 0, broken: 0, badLines: 0 })
})

t.test('a file that grows meanwhile is reported as it was, and a failed read is an error', async (t) => {
  let text = ''
  const growing = () => Readable.from(Buffer.from((text += ndjson([page('', { status: text ? 200 : 404 })]))))
  t.match(await buildReport(growing), { pages: 1, broken: 1 })
  await t.rejects(
    buildReport(() => new Readable().destroy(new Error('No such file'))),
    /No such file/,
  )
})

t.test('what records say stays text', async (t) => {
  const markup = `"'></title><img src=x onerror=alert(1)>&amp;`
  const { root, texts } = await reportOf([
    page(markup, { title: markup, seed: markup, status: 404, parent: 'javascript:alert(1)' }),
    page('b', { status: null, error: { code: markup, message: markup }, depth: markup, ms: {}, links: [null, 1] }),
    page('c', { status: 302, location: `data:text/html,${markup}`, fetchedAt: markup, title: [markup], error: null }),
  ])
  t.strictSame(texts('img, script, [onerror], [src]'), [])
  t.strictSame(texts('#slowest bdi'), [markup])
  const hrefs = new Set(selectAll('[href]', root).map(({ attribs }) => attribs.href))
  t.strictSame(sorted(hrefs), [url(markup), url('b'), url('c')])
  const hash = createHash('sha256').update(texts('style')[0]).digest('base64')
  const policy = selectOne('[http-equiv=Content-Security-Policy]', root).attribs.content
  t.ok(policy.startsWith(`default-src 'none'; style-src 'sha256-${hash}';`))
})
