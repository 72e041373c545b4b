import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import fc from 'fast-check'
import t from 'tap'
import { fetchPages, mirrorPages } from '../../dist/index.js'
import { wishedName } from '../../dist/mirror/names.js'
import { crawlAll, pathOf, scratch } from '../support/run.js'
import { links, redirect, serve } from '../support/site.js'

const binary = (body) => ({ headers: { 'content-type': 'application/octet-stream' }, body })

t.test('names are readable', async (t) => {
  const names = {
    '/': 'index.html',
    '/docs/String.html': 'docs/String.html',
    '/list.php?page=2': 'list.php@page=2.html',
    '/%E4%B8%AD/%D6%D0': '中/%D6%D0.html',
    '/con.x/aux/a%3Ab.%20/..%2Fx': 'con%.x/aux%/a%3Ab.%20/..%2Fx.html',
  }
  for (const [path, expected] of Object.entries(names)) {
    const { folders, stem, ending } = wishedName(`http://a.test:81${path}`, 'text/html')
    t.equal([...folders, stem + ending].join('/'), `a.test+81/${expected}`)
  }
})

t.test('any set of URLs gets files of their own, inside the folder and valid on Windows', async (t) => {
  const site = await serve(t, ({ path }) => (path.length % 2 ? binary(path) : path))
  const piece = fc.constantFrom(
    'a',
    'A',
    'a.html',
    '/',
    '/',
    '%2F',
    '%2e%2e%5c',
    '?',
    'index.html',
    'nul',
    '%00',
    '%C3%A9',
    'e%CC%81',
    '.',
    '~',
    'n'.repeat(300),
  )
  const path = scratch(t)
  let runs = 0
  const property = fc.asyncProperty(
    fc.array(fc.array(piece, { maxLength: 4 }), { minLength: 40, maxLength: 40 }),
    async (paths) => {
      const mirror = path(String(runs++))
      const pages = await crawlAll(
        paths.map((pieces) => ({ url: site.url(`/${pieces.join('')}`) })),
        { mirror },
      )
      for (const page of pages) {
        assert.equal(readFileSync(join(mirror, page.file), 'utf8'), pathOf(page))
        assert.doesNotMatch(page.file, /[<>:"\\|?*\p{Cc}]|[. ](\/|$)|\/nul([./]|$)|[^/]{200}/iu)
      }
      assert.equal(new Set(pages.map(({ file }) => file.normalize().toLowerCase())).size, pages.length)
      assert.deepEqual(readdirSync(mirror), [`127.0.0.1+${site.port}`])
    },
  )
  await t.resolves(fc.assert(property, { seed: 5, numRuns: 15 }))
})

t.test('bodies too large to hold are streamed to disk, and one cut short leaves no file', async (t) => {
  const large = 'x'.repeat(300_000)
  const cut = {
    handle: (response) =>
      response
        .writeHead(200, { 'content-type': 'video/mp4', 'content-length': 99 })
        .write('x', () => response.destroy()),
  }
  const site = await serve(t, {
    '/': links('/a.bin', '/a.txt', '/big', '/cut', '/gone'),
    '/a.bin': binary(large),
    '/a.txt': { headers: { 'content-type': 'text/plain' }, body: large },
    '/big': large,
    '/cut': cut,
  })
  const mirror = scratch(t)('copy')
  const pages = await crawlAll([site.url()], { mirror, maxBytes: '1KB', retries: 0 })
  const outcomes = Object.fromEntries(
    pages
      .slice(1)
      .map((page) => [pathOf(page), [page.error?.code, page.file && readFileSync(join(mirror, page.file)).length]]),
  )
  t.same(outcomes, {
    '/a.bin': [undefined, 300_000],
    '/a.txt': [undefined, 300_000],
    '/big': ['TOO_LARGE', 300_000],
    '/cut': ['BAD_RESPONSE', undefined],
    '/gone': [undefined, undefined],
  })
  t.equal(readdirSync(mirror, { recursive: true }).length, 5)
})

t.test('links are converted through redirects, and again as a resume saves more', async (t) => {
  const site = await serve(t, {
    '/': `${links('/old', '/b?x=1#top')}<img src=/i>`,
    '/old': redirect('/a/'),
    '/a/': links('/'),
    '/b?x=1': 'b',
    '/i': binary('i'),
  })
  const path = scratch(t)
  const options = { state: path('job'), mirror: path('copy'), convertLinks: true }
  const [home] = await crawlAll([site.url()], { ...options, depth: 0 })
  const references = () =>
    [...readFileSync(join(options.mirror, home.file), 'utf8').matchAll(/(?:href|src)="?([^">]+)/g)].map(([, to]) =>
      decodeURIComponent(to),
    )
  t.same(references(), [site.url('/old'), site.url('/b?x=1#top'), 'i'])
  for (let again = 0; again < 2; again++) await crawlAll([], options)
  t.same(references(), ['a/index.html', 'b@x=1.html#top', 'i'])
})

t.test('mirrorPages works with no crawl, and the fetch learns that it needs every body', async (t) => {
  const site = await serve(t, { '/a.bin': binary('bytes') })
  const folder = scratch(t)()
  const [page] = await pipeline([site.url('/a.bin')], fetchPages(), mirrorPages(folder), (pages) => pages.toArray())
  t.equal(readFileSync(join(folder, page.file), 'utf8'), 'bytes')
})
