import t from 'tap'
import { crawlAll, pathOf, scratch } from '../support/run.js'
import { links, serve, tree } from '../support/site.js'

const ORDERS = {
  breadth: [{ order: 'breadth' }, '/ /1 /2 /3 /4 /5 /6'],
  depth: [{ order: 'depth' }, '/ /1 /3 /4 /2 /5 /6'],
  'a priority': [{ priority: ({ url }) => Number(pathOf({ url }).slice(1)) }, '/ /2 /6 /5 /1 /4 /3'],
}

for (const [name, [options, expected]] of Object.entries(ORDERS)) {
  t.test(`${name} is exact at concurrency 1, across resumes`, async (t) => {
    const site = await serve(t, tree(7, { fanout: 2 }))
    const state = scratch(t)('job')
    for (const maxPages of [2, 4, 'none']) await crawlAll([site.url()], { ...options, state, maxPages, concurrency: 1 })
    t.equal(site.paths().join(' '), expected)
  })
}

t.test('best-first holds across hosts, and a URL found again with a better score moves up', async (t) => {
  const other = await serve(t, {}, '127.0.0.2')
  const site = await serve(t, {
    '/': `<a href=/low>1</a><a href=/mid>3</a><a href=${other.url('/far')}>4</a><a href=/top>5</a>`,
    '/top': '<a href=/low>9</a>',
  })
  const pages = await crawlAll([site.url()], {
    priority: ({ text }) => Number(text),
    concurrency: 1,
    scope: 'any',
    allowPrivate: true,
  })
  t.same(
    pages.map((page) => `${pathOf(page)} ${page.depth}`),
    ['/ 0', '/top 1', '/low 1', '/far 1', '/mid 1'],
  )
})

t.test('follow may be a function of the link and its page', async (t) => {
  const site = await serve(t, {
    '/': '<title>Home</title><a href=/a>yes</a><a href=/b>no</a><a href=/c>no</a>',
    '/a': links('/b'),
  })
  await crawlAll([site.url()], { follow: (link, page) => page.title !== 'Home' || link.text === 'yes' })
  t.same(site.paths(), ['/', '/a', '/b'])
})

t.test('a priority that is no number is named', async (t) => {
  const site = await serve(t, tree(3))
  await t.rejects(crawlAll([site.url()], { priority: () => undefined }), {
    message: /priority\(\) must return a number/,
  })
})

t.test('a topic crawl scores pages, gives up a barren branch, and filters by score', async (t) => {
  const site = await serve(t, ({ path }) => {
    if (path === '/') return '<a href=/1>Gardening</a> <a href=/tea>Brewing teas</a>'
    return path === '/tea'
      ? '<title>Tea</title><h1>How tea is brewed</h1>'
      : `<title>Roses</title>${links(`/${Number(path.slice(1)) + 1}`)}`
  })
  const pages = await crawlAll([site.url()], { topic: 'brew tea', minScore: 0.3, concurrency: 1 })
  t.equal(site.paths()[1], '/tea')
  t.ok(site.paths().length < 20)
  t.same(
    pages.map(pathOf).filter((path) => path !== '/'),
    ['/tea'],
  )
})
