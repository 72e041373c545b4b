import { createHash } from 'node:crypto'
import { createReadStream, readFileSync } from 'node:fs'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { gunzipSync, gzipSync } from 'node:zlib'
import papa from 'papaparse'
import t from 'tap'
import { WARCParser } from 'warcio'
import { csvFile } from '../../dist/index.js'
import { interrupt, runCollect, scratch, startCollect } from '../support/run.js'
import { links, serve, tree } from '../support/site.js'

const readCsv = (file) => papa.parse(readFileSync(file, 'utf8'), { header: true, skipEmptyLines: true }).data

t.test('CSV has fixed columns, then the fields, and survives kills', async (t) => {
  const site = await serve(t, tree(400, { delay: 8, filler: '<h1>茶, "hot"</h1>' }))
  const file = scratch(t)('out.csv')
  const args = ['-o', file, '--select', 'title=h1', '--select', 'all[]=h1', '--per-host', '4', site.url()]
  await interrupt(startCollect(t, args), () => site.paths().length > 250)
  await runCollect(t, args)
  const rows = readCsv(file)
  t.match(readFileSync(file, 'utf8'), /^\ufeffurl,status,.*,change,data\.title,all\r\n/)
  t.same([rows.length, new Set(rows.map(({ url }) => url)).size], [400, 400])
  t.has(rows[0], { title: 'Page 0', 'data.title': '茶, "hot"', all: '["茶, \\"hot\\""]' })
})

t.test('formulas stay text, numbers stay numbers, and a continued file keeps its columns', async (t) => {
  const file = scratch(t)('out.csv')
  const cells = ['=1+1', '@x\ny', ' +A1', '＝1', '-2+3', '-2.5', 'a\x1b[2J']
  await pipeline(Readable.from(cells.map((cell) => ({ '=a': cell, b: 1 }))), csvFile(file))
  await pipeline(Readable.from([{ b: 2, '=a': 'last' }]), csvFile(file))
  t.same(
    readCsv(file).map((row) => row["'=a"]),
    ["'=1+1", "'@x\ny", "' +A1", "'＝1", "'-2+3", '-2.5', 'a\ufffd[2J', 'last'],
  )
  await t.rejects(pipeline(Readable.from([{ c: 3 }]), csvFile(file)), { code: 'BAD_PIPELINE', message: /"c"/ })
})

t.test('warcio reads back every body of a WARC, which holds no credentials', async (t) => {
  const image = Buffer.from([0, 255, 13, 10, 13, 10])
  const html = links('/i.png', '/big')
  const site = await serve(t, {
    '/': { headers: { 'content-encoding': 'gzip', 'set-cookie': 'id=s3cret' }, body: gzipSync(html) },
    '/i.png': { headers: { 'content-type': 'image/png' }, body: image },
    '/big': 'x'.repeat(5000),
  })
  const file = scratch(t)('site.warc.gz')
  await runCollect(t, [
    '-o',
    file,
    '-c',
    '1',
    '--max-bytes',
    '1KB',
    '-H',
    'X-Key: s3cret',
    site.url().replace('//', '//ann:s3cret@'),
  ])
  const read = []
  for await (const record of new WARCParser(createReadStream(file))) {
    const body = record.warcType === 'response' && Buffer.from(await record.readFully(true))
    read.push(body ? (record.warcHeader('WARC-Truncated') ?? body) : record.warcType)
    if (body) t.equal(fromBase32(record.warcPayloadDigest.slice(5)), createHash('sha1').update(body).digest('hex'))
  }
  t.same(read, ['warcinfo', Buffer.from(html), 'request', image, 'request', 'length', 'request', 'metadata'])
  t.notMatch(gunzipSync(readFileSync(file)).toString(), /s3cret|authorization|cookie/i)
})

function fromBase32(text) {
  const bits = text.replace(/./g, (char) =>
    'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(char).toString(2).padStart(5, '0'),
  )
  return BigInt(`0b${bits}`).toString(16).padStart(40, '0')
}
