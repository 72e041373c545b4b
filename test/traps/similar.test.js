import { createHash } from 'node:crypto'
import t from 'tap'
import { signatureOf } from '../../dist/traps/signature.js'
import { SimilarPages } from '../../dist/traps/similar.js'
import { crawlAll } from '../support/run.js'
import { links, serve } from '../support/site.js'

const range = (length, item) => Array.from({ length }, (_, i) => item(i))
const each = (length, item) => range(length, item).join('')
const digest = (value, encoding = 'hex') => createHash('sha1').update(String(value)).digest(encoding)
const word = (n) =>
  digest(n)
    .replace(/\d/g, (digit) => 'ghijklmnop'[digit])
    .slice(0, 6)
const prose = (seed, words) => range(words, (i) => word(`${seed} ${i}`)).join(' ')
const TEMPLATE = each(270, (i) => `<p>${prose(i, 2)}</p>`)
const numbersIn = (path) => path.match(/(?:(?<==)-)?\d+/g).map(Number)
const GIVE_UP = 1500

async function crawl(t, start, route) {
  const headers = { 'content-type': 'text/html; charset=utf-8' }
  const site = await serve(t, ({ path }) => {
    const body = path === '/robots.txt' ? undefined : route(path)
    return body === undefined ? undefined : { headers, body }
  })
  await crawlAll([site.url(start)], { skipSimilar: true, maxPages: GIVE_UP })
  return site.paths()
}

const date = (...parts) => new Date(Date.UTC(...parts))
const iso = (day) => day.toISOString().slice(0, 10)
const say = (day, locale, options) => day.toLocaleDateString(locale, { timeZone: 'UTC', ...options })
const steps = (href) => `<a href="${href(-1)}">&laquo; Previous</a> <a href="${href(1)}">Next &raquo;</a>`
const grid = (year, month, cell = String) =>
  `<table><tr><th>Mo<th>Tu<th>We<tr>${each(date(year, month, 0).getUTCDate(), (i) => `<td>${cell(i + 1)}`)}</table>`

const monthPage =
  (locale, extra = () => '') =>
  (path) => {
    const [year, month] = numbersIn(path)
    const name = (step) => say(date(year, month - 1 + step), locale, { year: 'numeric', month: 'long' })
    const link = (step) =>
      `<a href="/m/${iso(date(year, month - 1 + step))
        .slice(0, 7)
        .replace('-', '/')}">${name(step)}</a>`
    return `<title>${name(0)}</title>${grid(year, month)}${link(-1)}${link(1)}${extra(year, month)}`
  }
const dayPage =
  (locale, extra = () => '') =>
  (path) => {
    const [year, month, day] = numbersIn(path)
    const heading = say(date(year, month - 1, day), locale, { dateStyle: 'full' })
    return `<h1>${heading}</h1>${extra(day)}${steps((step) => `/on?d=${iso(date(year, month - 1, day + step))}`)}`
  }

const CALENDARS = {
  months: ['/m/2024/05', monthPage('en')],
  'months in a template with a clock': [
    '/m/2024/05',
    monthPage('en', () => `${TEMPLATE}<p>${new Date().toISOString()}`),
  ],
  'months with a counter': ['/m/2024/05', monthPage('en', (y, m) => `<p>Visitors: ${y * 131 + m * 7}`)],
  'German months': ['/m/2024/05', monthPage('de')],
  'Russian months': ['/m/2024/05', monthPage('ru')],
  'Chinese months': ['/m/2024/05', monthPage('zh', () => '<p>本月暂无活动')],
  days: ['/on?d=2024-05-01', dayPage('en', () => '<p>No events.')],
  'French days': ['/on?d=2024-05-01', dayPage('fr', () => TEMPLATE)],
  'Japanese days': ['/on?d=2024-05-01', dayPage('ja')],
  'a bare offset': [
    '/calendar?month=0',
    (path) => `Month ${numbersIn(path)[0]}${steps((step) => `?month=${numbersIn(path)[0] + step}`)}`,
  ],
  'an offset and a notice': [
    '/c/1',
    (path) => `<p>No events for ${numbersIn(path)[0]}</p>${links(`/c/${numbersIn(path)[0] + 1}`)}`,
  ],
  timestamps: [
    '/view?t=1700000000',
    (path) => {
      const [time] = numbersIn(path)
      return `<h1>${new Date(time * 1000).toDateString()}</h1>${steps((step) => `?t=${time + step * 86_400}`)}`
    },
  ],
  weeks: [
    '/cal/2024/10',
    (path) => {
      const [year, week] = numbersIn(path)
      const days = each(7, (i) => `<li>${say(date(year, 0, week * 7 + i), 'en', { dateStyle: 'medium' })}`)
      return `<h1>Week ${week}, ${year}</h1>${days}${links(week < 52 ? `/cal/${year}/${week + 1}` : `/cal/${year + 1}/1`)}`
    },
  ],
}

for (const [name, [start, route]] of Object.entries(CALENDARS)) {
  t.test(`an endless calendar ends: ${name}`, async (t) => {
    const { length } = await crawl(t, start, route)
    t.ok(length > 2 && length < 80, `${length} pages`)
  })
}

t.test('a calendar whose months link to their days ends', async (t) => {
  const paths = await crawl(t, '/m/2024/05', (path) => {
    if (path.startsWith('/on')) return dayPage('en', () => 'Nothing scheduled')(path)
    return monthPage('en', (y, m) => grid(y, m, (d) => `<a href="/on?d=${iso(date(y, m - 1, d))}">${d}</a>`))(path)
  })
  t.ok(paths.length < 1000, `${paths.length} pages`)
})

t.test('a calendar gives up all its events, across empty months, and ends', async (t) => {
  const months = [1, 9, 30]
  const event = (year, month) => {
    const n = (year - 2024) * 12 + month
    return TEMPLATE + (months.includes(n) ? `<a href="/event/${n}">Board meeting</a>` : 'No events')
  }
  const paths = await crawl(t, '/m/2024/01', (path) =>
    path.startsWith('/event') ? 'Agenda' : monthPage('en', event)(path),
  )
  t.equal(paths.filter((path) => path.startsWith('/event')).length, months.length)
  t.ok(paths.length < 200, `${paths.length} pages`)
})

const SESSIONS = {
  'a parameter': (page, n) => `/${page}?PHPSESSID=${digest(n)}`,
  'a counter': (page, n) => `/${page}?sid=${n}`,
  'an unknown parameter': (page, n) => `/view?page=${page}&amp;z=${digest(n).slice(0, 8)}`,
  'a path parameter': (page, n) => `/${page};jsessionid=${digest(n).toUpperCase()}`,
  'a first segment': (page, n) => `/${digest(n, 'base64url')}/${page}`,
  'a last segment': (page, n) => `/${page}/${digest(n).slice(0, 12)}`,
  'a named segment': (page, n) => `/s/${n}/${page}`,
}

for (const [name, href] of Object.entries(SESSIONS)) {
  for (const isFreshInEachLink of [false, true]) {
    t.test(`a session id in ${name}, new with each ${isFreshInEachLink ? 'link' : 'page'}`, async (t) => {
      let session = 0
      const reached = new Set()
      const paths = await crawl(t, '/', (path) => {
        const page = Number(/doc_(\d+)/.exec(path)?.[1] ?? 0)
        reached.add(page)
        session++
        const targets = [0, page >> 1, 2 * page + 1, 2 * page + 2].filter((target) => target < 20)
        const hrefs = targets.map((target) => href(`doc_${target}`, isFreshInEachLink ? ++session : session))
        const id = hrefs[0].replace(/^.*amp;|doc_0|\/s\/|\w+=|[/?;]/g, '')
        return `<h1>Document ${page}</h1>${links(...hrefs)}<p>Your session: ${id}`
      })
      t.equal(reached.size, 20)
      t.ok(paths.length < 120, `${paths.length} pages`)
    })
  }
}

const LISTS = {
  'one number': (page) => `<p>Item ${page * 7919}`,
  'the number of the page': (page) => `${TEMPLATE}<p>Product ${page}`,
  'bare numbers': (page) => `${TEMPLATE}<td>${page}`,
  prices: (page) => `${TEMPLATE}<td>Widget<td>$${page}.99`,
  'order codes': (page) => `${TEMPLATE}<p>Order ${digest(page).slice(0, 16)}`,
  dates: (page) => `${TEMPLATE}<p>Report of ${iso(date(2024, 0, page))}`,
  links: (page) => TEMPLATE + links(`/item/${page}`),
  pictures: (page) => `${TEMPLATE}<img src="/photo/${page}.jpg">`,
  'Chinese words': (page) => `${TEMPLATE}<li>商品${String.fromCodePoint(0x5000 + page)}`,
  'a number inside prose': (page) => `<p>${prose(0, 300)} Item ${page}`,
  'products beside a small calendar': (page) => `${grid(2024, 5)}<p>No upcoming events<p>Product ${page}`,
}

for (const [name, items] of Object.entries(LISTS)) {
  t.test(`pagination is not cut where pages differ by ${name}`, async (t) => {
    const paths = await crawl(t, '/list?page=1', (path) => {
      if (!path.startsWith('/list')) return undefined
      const [page] = numbersIn(path)
      return `<title>Page ${page}</title>${items(page)}${page < 40 ? `<a href="?page=${page + 1}">Next</a>` : ''}`
    })
    t.ok(paths.includes('/list?page=40'), `ended at ${paths.at(-1)}`)
  })
}

t.test('pagination by cursor is not cut', async (t) => {
  const cursors = range(40, (i) => `/feed?after=${digest(i)}`)
  const paths = await crawl(t, cursors[0], (path) => {
    const page = cursors.indexOf(path)
    return `${TEMPLATE}<p>Post ${page}</p>${links(...cursors.slice(page + 1, page + 2))}`
  })
  t.same(paths, cursors)
})

t.test('a pager that runs on past the last item ends', async (t) => {
  const paths = await crawl(t, '/list?page=1', (path) => {
    const [page] = numbersIn(path)
    return `<h1>Page ${page}</h1>${page <= 30 ? `Item ${page}` : 'Nothing here'}${links(`?page=${page + 1}`)}`
  })
  t.ok(paths.length > 30 && paths.length < 45, `${paths.length} pages`)
})

function index() {
  const stored = new Map()
  const table = {
    get: async (key) => JSON.parse(stored.get(key) ?? 'null') ?? undefined,
    put: (key, value) => stored.set(key, JSON.stringify(value)),
  }
  const judge = (url, html) =>
    new SimilarPages(table).isDuplicate(
      url,
      signatureOf(Buffer.from(html), { url, contentType: 'text/html', charset: 'utf-8' }),
    )
  return { stored, judge }
}

t.test('copies', async (t) => {
  const chinese = each(500, (i) => String.fromCodePoint(0x4e00 + ((i * 7919) % 5000)))
  for (const text of [prose(1, 300), chinese]) {
    const { judge } = index()
    t.notOk(await judge('http://a.test/one', `<p>${text}`))
    t.ok(await judge('http://a.test/two', `<div><!-- copy -->${text}</div><script>x()</script>`), 'in other markup')
    t.ok(await judge('http://a.test/edit', `<p>${text.slice(0, 200)}改${text.slice(201)}`), 'with a small edit')
    t.notOk(await judge('http://a.test/one', `<p>${text}`), 'a page is not its own duplicate')
    t.notOk(await judge('http://b.test/one', `<p>${text}`), 'nor that of another site')
    t.notOk(await judge('http://a.test/more', `<p>${text}<p>News`), 'nor is one that adds a line')
  }
})

t.test('stored values stay small', async (t) => {
  const { judge, stored } = index()
  for (let page = 1; page < 12; page++) {
    await judge(`http://a.test/${page}`, each(3000, (i) => `<li>Item ${page}.${i}`) + links(`/${page + 1}`))
  }
  t.ok([...stored.values()].every(({ length }) => length < 13_000))
})

t.test('only HTML has a signature', async (t) => {
  t.equal(signatureOf(Buffer.from('{}'), { url: 'http://a.test/', contentType: 'application/json' }), undefined)
})
