import { statSync, writeFileSync } from 'node:fs'
import t from 'tap'
import { MockAgent } from 'undici'
import { crawlAll, pathOf, runCollect, scratch } from '../support/run.js'
import { links, redirect, serve } from '../support/site.js'

/** Answers every origin from memory, and notes the headers that each URL was asked with. */
function mockWeb(bodyOf) {
  const dispatcher = new MockAgent()
  dispatcher.disableNetConnect()
  const asked = new Map()
  const reply = ({ origin, path, headers }) => {
    asked.set(origin + path, headers)
    return {
      statusCode: 200,
      data: bodyOf(origin + path),
      responseOptions: { headers: { 'content-type': 'text/html' } },
    }
  }
  dispatcher
    .get(() => true)
    .intercept({ path: () => true })
    .reply(reply)
    .persist()
  return { dispatcher, asked }
}

t.test('credentials go only to the site that a seed names, and never down to http', async (t) => {
  const others = ['https://www.a.com/', 'http://a.com/', 'https://a.com:8443/', 'https://b.a.com/']
  const { dispatcher, asked } = mockWeb((url) => (url === 'https://a.com/' ? links(...others) : ''))
  const header = { 'X-Key': 'k', 'Accept-Language': 'zh' }
  await crawlAll(['https://ann:pw@a.com/'], { dispatcher, header, scope: 'any', delay: 0 })
  const sent = (name) => ['https://a.com/', ...others].map((url) => name in asked.get(url))
  t.same(sent('x-key'), [true, true, false, false, false])
  t.same(sent('authorization'), [true, true, false, false, false])
  t.same(sent('accept-language'), [true, true, true, true, true])
})

t.test('with credentials, log-out links are left alone', async (t) => {
  const site = await serve(t, { '/': links('/log-out', '/?action=signout', '/catalogoutlet') })
  t.equal((await crawlAll([site.url()])).length, 4)
  t.same((await crawlAll([site.url()], { header: 'Cookie: s=1' })).map(pathOf), ['/', '/catalogoutlet'])
})

t.test('a private address is reached only at a plainly private host and port that a seed names', async (t) => {
  const inner = await serve(t, { '/': 'inner' })
  const site = await serve(t, { '/': links(inner.url()), '/hop': redirect(inner.url()) })
  const pages = await crawlAll([site.url(), site.url('/hop')], { scope: 'any' })
  t.match(
    pages.find(({ url }) => url === inner.url()),
    { error: { code: 'PRIVATE_ADDRESS' } },
  )
  const lookup = async () => ['127.0.0.1']
  t.match(await crawlAll([`http://public.example.com:${inner.port}/`], { lookup }), [
    { error: { code: 'PRIVATE_ADDRESS' } },
  ])
  t.same(inner.requests, [])
  t.match(await crawlAll([`http://wiki:${inner.port}/`], { lookup }), [{ status: 200 }])
})

t.test('cookies come from a file, survive a resume, and never reach the output', async (t) => {
  const site = await serve(t, { '/': { headers: { 'set-cookie': 'session=renewed' }, body: links('/a') }, '/a': 'a' })
  const path = scratch(t)
  writeFileSync(
    path('cookies.txt'),
    '\ufeff# Netscape HTTP Cookie File\r\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tfirst\r\n127.0.0.1\tFALSE\t/\tFALSE\t1\told\tx\r\n',
  )
  const args = ['--state', path('job'), '--cookies', path('cookies.txt'), '--with', 'headers', site.url()]
  const first = await runCollect(t, [...args, '-n', '1'])
  await runCollect(t, args)
  t.same(
    site.pages().map(({ headers }) => headers.cookie),
    ['session=first', 'session=renewed'],
  )
  t.notMatch(first.stdout + first.stderr, /renewed/)
  t.equal(statSync(path('job')).mode & 0o077, 0)
})

t.test('a file that holds no cookies is refused by line', async (t) => {
  const cookies = scratch(t)('cookies.json')
  writeFileSync(cookies, '\n[{"name": "secret"}]')
  await t.rejects(crawlAll([], { cookies }), { code: 'BAD_OPTION', message: /^Line 2 (?!.*secret)/ })
})

t.test('a seed with no scheme falls back to http only when no TLS connection can be made', async (t) => {
  const asked = []
  const dispatcher = {
    dispatch({ origin }, handler) {
      asked.push(origin)
      handler.onResponseError(
        undefined,
        Object.assign(new Error('refused'), { code: 'ECONNREFUSED', syscall: 'connect' }),
      )
    },
  }
  const pages = await crawlAll(['example.com'], { dispatcher, retries: 0, delay: 0 })
  t.same(asked, ['https://example.com', 'http://example.com'])
  t.match(pages, [{ url: 'http://example.com/', error: { code: 'CONNECT' } }])
  t.equal(pages.length, 1)
})
