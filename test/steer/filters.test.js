import t from 'tap'
import { anyOf } from '../../dist/url/patterns.js'
import { paramStripper } from '../../dist/url/strip-params.js'
import { crawlAll, pathOf, pathsOf, runCollect, scratch, sorted } from '../support/run.js'
import { links, redirect, serve, text } from '../support/site.js'

t.test('seeds and their redirects are exempt from include and exclude; a change applies to the queue', async (t) => {
  const site = await serve(t, { '/': redirect('/home'), '/home': links('/docs/a', '/docs/old', '/docs/b', '/blog') })
  const run = async (options) => pathsOf(await crawlAll([site.url()], { state, concurrency: 1, ...options }))
  const state = scratch(t)('job')
  t.same(await run({ include: '/docs/', exclude: [/OLD/i, 'home'], maxPages: 3 }), ['/', '/docs/a', '/home'])
  t.same(await run({ exclude: 'docs/b' }), ['/blog', '/docs/old'])
})

t.test('no URL can set a pattern backtracking for ever', async (t) => {
  const url = `http://a.test/${'a'.repeat(80)}!`
  t.same(
    [anyOf([/(a+)+$/], true)(url), anyOf([/(a+)+\1$/], true)(url), anyOf([/(a)\1!/], false)(url)],
    [false, true, true],
  )
})

t.test('stripped parameters leave the other bytes alone', async (t) => {
  const strip = paramStripper(['sid', 'utm_*', 'jsessionid'])
  const cases = {
    '?sid=1': '',
    '?b=%zz+1&SID&utm_x=2&a[]=&&xsid=3': '?b=%zz+1&a[]=&&xsid=3',
    ';jsessionid=F0/x?': '/x?',
    '?q=sid': '?q=sid',
  }
  for (const [given, expected] of Object.entries(cases))
    t.equal(strip(`http://a.test/p${given}`), `http://a.test/p${expected}`)
  const site = await serve(t, () => links(`/a?x=1&sid=${site.requests.length}`))
  t.same(pathsOf(await crawlAll([site.url()], { stripParams: 'sid' })), ['/', '/a?x=1'])
})

t.test('linkPattern finds links in JSON and plain text, with their escapes undone', async (t) => {
  const json = { headers: { 'content-type': 'application/json' }, body: '{"next":"\\/b?x=1\\u0026y=2"}' }
  const site = await serve(t, { '/': text('see: /a'), '/a': json })
  await crawlAll([site.url()], { linkPattern: ['"next":"([^"]+)"', 'see: (\\S+)'] })
  t.same(site.paths(), ['/', '/a', '/b?x=1&y=2'])
})

t.test('skipped gives one record for each URL that stayed skipped, across runs', async (t) => {
  const many = Array.from({ length: 50 }, (_, n) => `http://elsewhere.test/${n}`)
  const site = await serve(t, {
    '/robots.txt': text('User-agent: *\nDisallow: /no'),
    '/': links('/a', '/no', '/x', ...many),
    '/a': links('/', '/deep'),
  })
  const options = { state: scratch(t)('job'), skipped: true, depth: 1, exclude: '/x' }
  const skipped = (await crawlAll([site.url()], options)).filter((record) => record.skipped)
  t.equal(skipped.filter((record) => record.skipped === 'scope').length, 50)
  t.same(
    sorted(
      skipped.filter((record) => record.skipped !== 'scope').map((record) => `${pathOf(record)} ${record.skipped}`),
    ),
    ['/deep depth', '/no robots', '/x exclude'],
  )
  t.same(await crawlAll([], options), [])
})

t.test('the summary and status name a shape that eats the crawl, with an --exclude that ends it', async (t) => {
  const site = await serve(t, ({ path }) => {
    const day = Number(/day=(\d+)/.exec(path)?.[1] ?? 0)
    return links('/about', ...Array.from({ length: 20 }, (_, n) => `/calendar?day=${day * 20 + n + 1}`))
  })
  const state = scratch(t)('job')
  const { stderr } = await runCollect(t, ['--state', state, '-n', '400', site.url()])
  const [advice, exclude] = /--exclude '(.*)'/.exec(stderr)
  t.ok((await runCollect(t, ['status', state])).stdout.includes(advice))
  t.match(await runCollect(t, ['--state', state, '--exclude', exclude, site.url()]), {
    code: 0,
    stdout: /^$/,
    stderr: /^(?![^]*--exclude)/,
  })
})
