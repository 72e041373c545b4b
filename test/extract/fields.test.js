import t from 'tap'
import { checkSelector, readSelect } from '../../dist/extract/plan.js'
import { extract, field, selectAll, SITE } from './support.js'

t.test('a field is split into selector and attribute', async (t) => {
  t.strictSame(readSelect('a.b @HREF'), { css: 'a.b', attribute: 'href' })
  t.strictSame(readSelect('@id'), { css: '', attribute: 'id' })
  for (const css of ['', 'a[href$="@b.test"]', 'a[href*=@b]', '.\\@md']) t.strictSame(readSelect(css), { css })
  for (const css of ['', 'a[', 'a >', 'a,', 'a@', '<a>', '//a', 'a::text', ':nope', ':nth-child(x)', ':not()']) {
    t.throws(() => checkSelector(css), css)
  }
})

t.test('text is as a reader sees it', async (t) => {
  const html = '<div> a\n <b>b</b>c<script>s  s</script><p>d<br>e</p></div><pre>\nf\n  <i>g  h</i></pre>'
  t.same(selectAll(html, 'div, script, pre, i'), ['a bc d e', 's  s', 'f\n  g  h', 'g  h'])
  t.equal(selectAll(html, 'h1'), null)
})

t.test('URL attributes follow the base and the encoding', async (t) => {
  const body = Buffer.from('<base href=/b/><a>none</a><a href="c?q=\xd6\xd0#d" title=" e ">\xd6\xd0</a>', 'latin1')
  const select = [field('url', 'a@href'), field('title', 'a@title'), field('text', 'a + a')]
  t.same(extract(body, { select, follow: ['a'] }, { charset: 'gbk' }), {
    data: { url: `${SITE}/b/c?q=%D6%D0#d`, title: 'e', text: '中' },
    followed: [`${SITE}/b/c?q=%D6%D0`],
  })
})

t.test('each reads fields inside, at and beside an element', async (t) => {
  const select = [field('self', ''), field('id', '@id'), field('b', 'dl b'), field('next', '+ dd')]
  const match = [{ name: 'n', all: false, pattern: /id=t(\d)/ }]
  t.same(extract('<dl><dt id=t1><b>a</b><dd>one<dt>c</dl>', { each: 'dt', select, match }).items, [
    { self: 'a', id: 't1', b: 'a', next: 'one', n: '1' },
    { self: 'c', id: null, b: null, next: null, n: null },
  ])
})

t.test('a feed is read as XML', async (t) => {
  const feed =
    '<?xml version="1.0"?><rss><item><link>/a</link><pubDate/><dc:creator><![CDATA[<b>&amp;]]></dc:creator></item></rss>'
  const select = [field('link', 'link'), field('date', 'pubDate'), field('by', 'dc|creator')]
  t.same(extract(feed, { each: 'rss > item', select }, { contentType: 'application/rss+xml' }).items, [
    { link: '/a', date: '', by: '<b>&amp;' },
  ])
})

t.test('patterns read any text, and keep no state', async (t) => {
  const plan = { match: [{ name: '__proto__', all: true, pattern: /\d+/ }], grep: /22/g }
  const { data, matchesGrep } = extract('[1,22]', plan, { contentType: 'application/json' })
  t.same([JSON.stringify(data), matchesGrep], ['{"__proto__":["1","22"]}', true])
  t.equal(extract('22', plan, { contentType: 'application/json' }).matchesGrep, true)
  t.equal(extract('22', plan, { contentType: 'image/png' }).matchesGrep, false)
})

t.test('follow takes links at and inside its matches', async (t) => {
  const html =
    '<link rel=next href=2><a href=no></a><nav><a href="3#x"></a><a href=3></a><a href=mailto:a></a><iframe src=4></iframe></nav>'
  t.same(
    extract(html, { follow: ['nav', '[rel=next]'] }).followed,
    [2, 3, 4].map((n) => `${SITE}/a/${n}`),
  )
})

t.test('meta', async (t) => {
  const scripts = ['{bad', '[{"a":1}]', '['.repeat(5000) + ']'.repeat(5000), '{"b":"&amp;"}']
  const html = `<html lang=zh><meta name=Description content=" d "><link rel=canonical href=/c>
    <meta property=og:title content=t><meta property=og:title content=u>
    ${scripts.map((json) => `<script type=application/ld+json>${json}</script>`).join('')}`
  t.strictSame(extract(html, { meta: true }).meta, {
    description: 'd',
    language: 'zh',
    canonical: `${SITE}/c`,
    openGraph: { title: 't' },
    jsonLd: [{ a: 1 }, { b: '&amp;' }],
  })
})
