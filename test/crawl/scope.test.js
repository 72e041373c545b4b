import t from 'tap'
import { brokenLimit } from '../../dist/url/limits.js'
import { scopeOf } from '../../dist/url/scope.js'
import { crawlAll, pathOf, pathsOf, sorted } from '../support/run.js'
import { links, redirect, serve, text, tree } from '../support/site.js'

const SCOPES = [
  [
    'prefix',
    'https://a.com/docs',
    ['https://a.com/docs', 'http://www.a.com/docs/x?y'],
    ['https://a.com/docsx', 'https://a.com/'],
  ],
  ['prefix', 'https://a.com/docs/index.html', ['https://a.com/docs/b/c'], ['https://a.com/?/docs/']],
  ['prefix', 'https://a.com/v1.2', ['https://a.com/v1.2/x'], ['https://a.com/v1.3/x']],
  [
    'host',
    'https://www.a.com/x',
    ['http://a.com/'],
    ['https://a.com:8443/', 'https://b.a.com/', 'https://www.a.com.b.com/'],
  ],
  ['domain', 'https://b.a.co.uk/', ['http://a.co.uk:81/', 'https://c.a.co.uk/'], ['https://ba.co.uk/']],
  ['domain', 'https://a.github.io/', ['https://x.a.github.io/'], ['https://b.github.io/']],
  ['domain', 'http://10.0.0.1/', ['http://10.0.0.1:81/'], ['http://110.0.0.1/', 'http://10.1.0.1/']],
]

t.test('scopes', async (t) => {
  for (const [name, seed, inside, outside] of SCOPES) {
    t.same(
      [...inside, ...outside].filter((url) => scopeOf(name, seed).includes(url)),
      inside,
      `${name} of ${seed}`,
    )
  }
})

t.test('URL limits', async (t) => {
  const urls = ['/a/b'.repeat(5), '/a/b'.repeat(6), `/?${'/a'.repeat(9)}`, `/${'x'.repeat(8192)}`]
  t.same(
    urls.map((path) => brokenLimit(`http://a.com${path}`)),
    [undefined, 'repeated-segment', undefined, 'url-length'],
  )
})

t.test("each page is held to its own seed's scope", async (t) => {
  const site = await serve(t, {
    '/a/': links('/a/1', '/b/1', '/c'),
    '/b/': { delay: 50, body: links('/b/1') },
    '/b/1': links('/a/2'),
  })
  t.same(pathsOf(await crawlAll([site.url('/a/'), site.url('/b/')], { scope: 'prefix' })), [
    '/a/',
    '/a/1',
    '/b/',
    '/b/1',
  ])
})

t.test('the page limits are exact', async (t) => {
  const sites = [await serve(t, tree(100)), await serve(t, tree(100), '127.0.0.2')]
  await crawlAll(
    sites.map((site) => site.url()),
    { maxPagesPerHost: 7, perHost: 8 },
  )
  t.same(
    sites.map((site) => site.paths().length),
    [7, 7],
  )
  t.equal(
    (
      await crawlAll(
        sites.map((site) => site.url()),
        { maxPages: 33, perHost: 8 },
      )
    ).length,
    33,
  )
})

t.test('checkExternal fetches outside links once, even from the last depth, and follows nothing', async (t) => {
  const outside = await serve(t, { '/moved': redirect('/there'), '/there': links('/further') }, '127.0.0.2')
  const site = await serve(t, {
    '/': links('/a', outside.url('/gone')),
    '/a': links(outside.url('/gone'), outside.url('/moved')),
  })
  await crawlAll([site.url()], { checkExternal: true, allowPrivate: true, depth: 1 })
  t.same(sorted(outside.paths()), ['/gone', '/moved', '/there'])
})

t.test('a page that was only checked is followed when its own seed reaches it, with one record', async (t) => {
  const other = await serve(t, { '/': { delay: 300, body: links('/a') }, '/a': links('/b') }, '127.0.0.2')
  const site = await serve(t, { '/home': links(other.url('/a')) })
  const pages = await crawlAll([site.url('/home'), other.url()], { checkExternal: true })
  t.same(pathsOf(pages), ['/', '/a', '/b', '/home'])
})

t.test('assets come with their page, from outside its prefix and through style sheets', async (t) => {
  const site = await serve(t, {
    '/docs/': '<link rel=stylesheet href=/s.css><img srcset="/1.png 1x, /2.png 2x"><a href=next>',
    '/s.css': {
      headers: { 'content-type': 'text/css' },
      body: Buffer.from('@charset "gbk"; a { background: url(\xd6\xd0.png) }', 'latin1'),
    },
    '/1.png': { headers: { 'content-type': 'image/png', 'content-length': 3 }, body: 'png' },
  })
  const pages = await crawlAll([site.url('/docs/')], { assets: true, scope: 'prefix', depth: 0 })
  t.same(pathsOf(pages), ['/%E4%B8%AD.png', '/1.png', '/2.png', '/docs/', '/s.css'])
  t.has(
    pages.find((page) => pathOf(page) === '/1.png'),
    { bytes: 3, contentType: 'image/png' },
  )
  t.equal(pages.find((page) => pathOf(page) === '/1.png').body, undefined)
})

t.test('sitemaps get no record, and their URLs have depth 1', async (t) => {
  const site = await serve(t, { '/': 'home', '/sitemap.xml': redirect('/map.txt') })
  site.routes['/map.txt'] = text(`${site.url('/a')}\nhttp://127.0.0.2:1/elsewhere\n`)
  const pages = await crawlAll([site.url()], { sitemaps: true })
  t.same(
    pages.map((page) => [pathOf(page), page.depth]),
    [
      ['/', 0],
      ['/a', 1],
    ],
  )
})

t.test('a page that repeats its parent further down is recorded, and not followed', async (t) => {
  const site = await serve(t, () => links('a/', 'b/'))
  t.same(pathsOf(await crawlAll([site.url()])), ['/', '/a/', '/b/'])
})
