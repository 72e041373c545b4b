import t from 'tap'
import { crawlAll, pathOf, sorted } from '../support/run.js'
import { links, redirect, serve } from '../support/site.js'

const outcomes = (pages) => pages.map((page) => `${pathOf(page)} ${page.error?.code ?? page.status}`)

t.test('a loop, an endless chain and a redirect to no URL each end with an error', async (t) => {
  const site = await serve(
    t,
    ({ path }) =>
      ({ '/a': redirect('/b'), '/b': redirect('/a'), '/app': redirect('app://x') })[path] ??
      (path === '/robots.txt' ? undefined : redirect(`/${Number(path.slice(1)) + 1}`)),
  )
  t.same(outcomes(await crawlAll([site.url('/a')])), ['/a 302', '/b REDIRECT_LOOP'])
  t.same(outcomes(await crawlAll([site.url('/app')])), ['/app BAD_REDIRECT'])
  t.same(outcomes(await crawlAll([site.url('/0')])).slice(19), ['/19 302', '/20 REDIRECT_LOOP'])
})

t.test('a Location in raw UTF-8 is followed', async (t) => {
  const site = await serve(t, { '/': redirect(Buffer.from('/中').toString('latin1')), '/%E4%B8%AD': 'ok' })
  t.same(outcomes(await crawlAll([site.url()])), ['/ 302', '/%E4%B8%AD 200'])
})

t.test('a chain that sets a cookie may come back to where it began', async (t) => {
  const site = await serve(t, {
    '/': ({ headers }) => (headers.cookie === 'in=1' ? links('/next') : redirect('/gate')),
    '/gate': redirect('/', { 'set-cookie': 'in=1' }),
  })
  t.same(outcomes(await crawlAll([site.url()])), ['/ 302', '/gate 302', '/ 200', '/next 404'])
})

t.test('a fresh cookie on every hop does not make the chain endless', async (t) => {
  const site = await serve(t, { '/': () => redirect('/', { 'set-cookie': `n=${site.requests.length}` }) })
  t.same(outcomes(await crawlAll([site.url()])), ['/ REDIRECT_LOOP'])
})

t.test('seedsOnly gives one record a seed, for the end of its redirects', async (t) => {
  const site = await serve(t, {
    '/a': redirect('/end'),
    '/b': redirect('/a'),
    '/end': links('/x'),
    '/loop': redirect('/loop'),
  })
  const seeds = [{ url: site.url('/a'), row: 1 }, site.url('/b'), site.url('/b'), site.url('/end'), site.url('/loop')]
  const pages = await crawlAll(seeds, { seedsOnly: true })
  const lines = pages.map((page) => `${pathOf({ url: page.seed })} ${outcomes([page])[0]} ${page.input?.row}`)
  t.same(sorted(lines), [
    '/a /end 200 1',
    '/b /end 200 undefined',
    '/end /end 200 undefined',
    '/loop /loop REDIRECT_LOOP undefined',
  ])
})
