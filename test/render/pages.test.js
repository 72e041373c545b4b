import { text as textOf } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import t from 'tap'
import { extractLinks, fetchPages } from '../../dist/index.js'
import { renderPages } from '../../dist/streams/render-pages.js'
import { crawlAll, pathOf, sorted } from '../support/run.js'
import { redirect, serve, text } from '../support/site.js'
import { needsBrowser, renderAll, running } from './support.js'

t.test('routes are pages, and never go on the wire', needsBrowser, async (t) => {
  const site = await serve(t, {
    '/robots.txt': text('User-agent: *\nDisallow: /*two'),
    '/app': redirect('/app/'),
    '/app/': running(`document.title = location.hash
      document.body.innerHTML = '<nav><a href="#/one">1</a><a href="#!two?utm=1">2</a></nav><a href="#/aside">3</a>'`),
  })
  const pages = await crawlAll(site.url('/app#/one'), { render: true, follow: ['nav'] })
  t.same(
    pages.map((page) => [pathOf(page), page.title]),
    [
      ['/app#/one', undefined],
      ['/app/#/one', '#/one'],
      ['/app/#!two?utm=1', '#!two?utm=1'],
    ],
  )
  t.same(
    pages[1].links,
    ['#/one', '#!two?utm=1', '#/aside'].map((route) => site.url(`/app/${route}`)),
  )
  t.same(site.paths(), ['/app', '/app/', '/app/'])
})

t.test('with no crawl: waitFor, a POST, cookies and a page in Latin-1', needsBrowser, async (t) => {
  const late = running(`setTimeout(async () => {
    const reply = await fetch('/echo', { method: 'POST', body: 'é ' + document.cookie })
    document.title = await reply.text()
  }, 700)`)
  const site = await serve(t, {
    '/': {
      headers: { 'content-type': 'text/html; charset=latin1', 'set-cookie': ['token=1', 'session=2; HttpOnly'] },
      body: Buffer.from(late, 'latin1'),
    },
    '/echo': { handle: async (response) => response.end(`${response.req.method} ${await textOf(response.req)}`) },
  })
  const titles = []
  await pipeline([site.url()], fetchPages(), renderPages({ waitFor: 'title' }), extractLinks(), async (pages) => {
    for await (const page of pages) titles.push(page.title)
  })
  t.same(titles, ['POST é token=1'])
  t.equal(site.pages()[1].headers.cookie, 'token=1; session=2')
})

t.test('a hung tab fails its page alone, and a navigation is a link', needsBrowser, async (t) => {
  const site = await serve(t, {
    '/': '<a href="/hung">1</a><a href="/leaves">2</a>',
    '/hung': running('for (;;);'),
    '/leaves': '<title>Leaving</title><script>location.replace("/arrived")</script><p>Never parsed',
    '/arrived': running(`alert('Hello')
      for (const end = Date.now() + 400; Date.now() < end; );
      document.title = await (await fetch('/name')).text()
      setInterval(() => fetch('/poll'), 100)`),
    '/name': text('Arrived'),
  })
  const pages = await renderAll(site.url(), {}, { readTimeout: '3s' })
  t.same(sorted(Object.keys(pages)), ['/', '/arrived', '/hung', '/leaves'])
  t.same(pages['/hung'].error, { code: 'TIMEOUT', message: 'The tab did not respond for 3000 ms' })
  t.same([pages['/leaves'].title, pages['/leaves'].error], ['Leaving', undefined])
  t.same([pages['/arrived'].title, pages['/arrived'].error], ['Arrived', undefined])
})

t.test('what a script does to its window spoils neither its page nor the next', needsBrowser, async (t) => {
  const remembering = running(`document.title = [name, sessionStorage.length, localStorage.length, await caches.keys()]
    name = sessionStorage.seen = localStorage.seen = 'seen'
    await caches.open('seen')`)
  const site = await serve(t, {
    '/first': remembering,
    '/second': remembering,
    '/globals': `<img name=querySelectorAll><script>document.title = 'Read'; eval = performance = Set = null</script>`,
    '/leaves': running(`document.title = await (await fetch('/moved')).text(); location = 'about:blank'`),
    '/back': running(`document.title = 'Read'; history.back()`),
    '/moved': redirect(Buffer.from('/é').toString('latin1')),
    '/%C3%A9': text('Read'),
  })
  const expected = { '/first': ',0,0,', '/second': ',0,0,', '/globals': 'Read', '/leaves': 'Read', '/back': 'Read' }
  const seeds = Object.keys(expected).map((path) => site.url(path))
  const pages = await renderAll(seeds, {}, { concurrency: 1 })
  for (const [path, title] of Object.entries(expected))
    t.same([pages[path].title, pages[path].error], [title, undefined])
})
