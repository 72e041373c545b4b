import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import t from 'tap'
import { dedupe, extractLinks, fetchPages, ndjsonFile } from '../../dist/index.js'
import { pathOf, readRecords, scratch, sorted } from '../support/run.js'
import { links, redirect, serve, text, tree } from '../support/site.js'

const through = (input, ...streams) => pipeline(Readable.from(input), ...streams, (output) => output.toArray())

t.test('fetchPages gives a page for each URL or record, politely', async (t) => {
  const site = await serve(t, {
    '/robots.txt': text('User-agent: *\nDisallow: /no'),
    '/': links('/x'),
    '/old': redirect('/'),
  })
  const input = [site.url(), { url: site.url(), id: 7 }, site.url('/old'), site.url('/no'), 'not a URL']
  const pages = await through(input, fetchPages(), extractLinks())
  const outcomes = pages.map(
    (page) => `${page.status ?? page.error.code} ${page.input?.id ?? page.location ?? page.links.join()}`,
  )
  t.same(sorted(outcomes), sorted([`200 ${site.url('/x')}`, '200 7', `302 ${site.url()}`, 'ROBOTS ', 'BAD_URL ']))
})

t.test('it keeps to the per-host limit, and with seedsOnly follows redirects', async (t) => {
  const site = await serve(t, (request) => (request.path === '/old' ? redirect('/1') : tree(30, { delay: 5 })(request)))
  const urls = Array.from({ length: 30 }, (_, n) => site.url(`/${n}`))
  const pages = await through([...urls, site.url('/old')], fetchPages({ seedsOnly: true }))
  t.same([pages.length, site.peak], [31, 2])
  t.equal(pathOf(pages.find((page) => page.seed.endsWith('/old'))), '/1')
})

t.test('extractLinks reads records that bring their own markup', async (t) => {
  const [page] = await through(
    [{ url: 'http://a.test/x/', html: '<title>中文</title><a href=y>' }],
    extractLinks({ parser: 'sax' }),
  )
  t.match(JSON.parse(JSON.stringify(page)), { title: '中文', links: ['http://a.test/x/y'] })
})

t.test('dedupe passes each URL once, across runs that finished', async (t) => {
  const state = scratch(t)('seen')
  t.same(await through(['http://a.test/', 'HTTP://A.test:80/#x', { url: 'http://b.test' }], dedupe({ state })), [
    'http://a.test/',
    { url: 'http://b.test' },
  ])
  const failing = async function* () {
    yield 'http://c.test/'
    await new Promise((resolve) => setTimeout(resolve, 50))
    throw new Error('cut short')
  }
  await t.rejects(through(failing(), dedupe({ state })))
  t.same(await through(['http://b.test/', 'http://c.test/'], dedupe({ state })), ['http://c.test/'])
})

t.test('ndjsonFile appends, and keeps terminal controls as text', async (t) => {
  const file = scratch(t)('new/out.ndjson')
  for (const title of ['a', '\x9b2J\u2028']) await pipeline(Readable.from([{ title }]), ndjsonFile(file))
  t.same(readRecords(file), [{ title: 'a' }, { title: '\x9b2J\u2028' }])
  t.match((await import('node:fs')).readFileSync(file, 'utf8'), /^[\n -~]+$/)
})
