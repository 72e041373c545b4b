import fc from 'fast-check'
import t from 'tap'
import { anchorTexts } from '../../dist/topic/anchors.js'
import { createTopicReader, hasTerms } from '../../dist/topic/reader.js'
import { read as readHtml } from '../html/read.js'

const PAGE = { url: 'http://site.test/docs/', contentType: 'text/html', charset: undefined }
const read = (topic, body, facts) => createTopicReader(topic)(Buffer.from(body), { ...PAGE, ...facts })
const score = (...args) => read(...args).score
const local = (url) => url.replace(PAGE.url, '')
function evidence(topic, html) {
  const { links, linkScores } = read(topic, html)
  return Object.fromEntries(links.map((url, at) => [local(url), Number(linkScores[at].toFixed(2))]))
}

await t.test('words match in any case, inflection and kind of name', async (t) => {
  for (const [topic, text] of [
    ['threads', 'THREAD'],
    ['query', 'Queries'],
    ['queries', 'query'],
    ['stored', 'storing'],
    ['running', 'runs'],
    ['pool', 'newThreadPoolExecutor'],
    ['xml', 'parseXMLFile'],
    ['url', 'URLs'],
    ['pool', 'max_pool_size'],
    ['JavaScript', 'javascript'],
    ['javascript', 'JavaScript'],
    ['c++', 'in C++17'],
    ['café', 'CAF&Eacute;'],
    ['поиск', 'Поиск'],
    ['linux', '安装Linux系统'],
    ['the art of', 'art'],
    ['crawler', '<b>craw</b><!-- x -->ler'],
  ]) {
    t.equal(score(topic, text).toFixed(1), '0.5', `${topic} in ${text}`)
  }
  t.equal(score('word', 'word'), 0.499)
  for (const text of ['start', 'article', 'ar<p>t']) t.equal(score('art', text), 0, text)
  t.equal(score('c++', 'C'), 0)
})

await t.test('a longer word with the same stem counts for half, and an inflected one in full', async (t) => {
  for (const [topic, text, expected] of [
    ['access', 'Accessibility', 0.5],
    ['access', 'accesses', 1],
    ['accessibility', 'access', 1],
    ['access accessibility', 'accessibility', 1],
    ['run', 'running', 1],
    ['query', 'querying', 1],
    ['key', 'keys', 1],
    ['set', 'settings', 1],
    ['agree', 'agreeing', 1],
  ]) {
    const html = `<a href=1>${text}</a><p>${'filler '.repeat(40)}<a href=2 title=${text}></a>`
    t.strictSame(evidence(topic, html), { 1: expected, 2: expected }, `${topic} in ${text}`)
  }
  t.strictSame(evidence('access', '<a href=accessibility>x</a>'), { accessibility: 0.45 })
  t.equal(score('access', 'accessibility').toFixed(2), '0.33')
})

await t.test('Chinese and Japanese need no spaces, and their words may lie apart', async (t) => {
  for (const [topic, apart, part, other] of [
    ['网络爬虫', '爬虫在网络上', '网络设置', '今日菜谱'],
    ['機械学習の入門', '入門：機械で学習する', '機械の修理', '今日の料理'],
    ['ウェブクローラー', 'ウェブを巡るクローラー', 'クローラーを作る', 'カレーライス'],
  ]) {
    t.ok(score(topic, apart) > score(topic, part) && score(topic, part) > 0, topic)
    t.equal(score(topic, other), 0)
  }
})

await t.test('pages are read in their own encoding, and plain text as text', async (t) => {
  const expected = score('网络', '<p>网络')
  t.equal(score('网络', Buffer.from('3c703ecdf8c2e7', 'hex'), { charset: 'gbk' }), expected)
  t.equal(score('网络', Buffer.from('\ufeff<p>网络', 'utf16le')), expected)
  t.ok(score('tea', '<script>tea', { contentType: 'text/plain' }) > 0.4)
  t.equal(score('tea', 'tea', { contentType: 'image/png' }), 0)
})

await t.test('only content counts for a page', async (t) => {
  for (const html of [
    '<script>tea</script><style>.tea{}</style><!-- tea --><template><p>tea</p></template>',
    '<p class="tea" title="tea">',
    '<nav><nav>a</nav>tea</nav><footer>tea</footer>',
    '<div role="navigation"><div>a</div><h3>tea</h3></div>',
    '<div><a href="/1">Tea</a> | <a href="/2">Coffee</a></div>',
  ]) {
    t.equal(score('tea', `${html}<p>Bicycles`), 0, html)
  }
  t.ok(score('tea', '<nav>a</nav><p>tea') > 0.4)
})

await t.test('a title beats a mention, and all the words beat one repeated', async (t) => {
  const filler = '<p>Something else entirely.'.repeat(500)
  t.ok(score('tea', `<title>Tea</title>${filler}`) > 0.6)
  t.ok(score('tea', `<p>Tea${filler}`) < 0.15)
  t.ok(score('green tea', 'green tea '.repeat(3)) > score('green tea', 'tea '.repeat(100)))
})

await t.test('links are scored by their text, their URL and the text near them', async (t) => {
  const gap = `<p>${'filler '.repeat(40)}<p>`
  const links = [
    '<a href=1>Green teas</a>',
    '<a href=2>Tea</a>',
    '<a href=3><img alt="green tea"></a>',
    '<a href=greenTea.html>x</a>',
    'Green tea: <a href=4>more</a>',
    '<a href=5>Coffee</a><a href=2#again>x</a>',
  ]
  t.strictSame(evidence('green tea', links.join(gap)), { 1: 1, 2: 0.5, 3: 1, 4: 0.47, 'greenTea.html': 0.9 })
  t.strictSame(evidence('网络', '<a href="网络%zz">x</a>'), { '%E7%BD%91%E7%BB%9C%zz': 0.9 })
  t.strictSame(evidence('site', '<a href=1>x</a>'), {}, 'the host is no evidence')
})

await t.test('a topic needs a word', async (t) => {
  t.strictSame(['', ' ?!、。', 'the', '茶'].map(hasTerms), [false, false, true, true])
  t.strictSame(read('?', '<a href=1>?</a>'), { score: 0, links: [], linkScores: new Float32Array() })
})

await t.test('anchor texts', async (t) => {
  const html = `<base href="/docs/"><a href=1></a><a href="1#x"> Fish &amp;\n<b>chips</b></a> no
    <a href=2><img alt=Logo></a><a href=3 title=Home></a><area href=4 alt=Map><iframe src=5></iframe>
    <a href=mailto:a@site.test>Mail</a><a href=6><div>One</div><div>two</div><a href=7>${'x'.repeat(999)}`
  const texts = anchorTexts(Buffer.from(html), { ...PAGE, url: 'http://site.test/' })
  t.strictSame([...texts.keys()].map(local), ['1', '2', '3', '4', '5', '6', '7'])
  t.strictSame([...texts.values()], ['Fish & chips', 'Logo', 'Home', 'Map', '', 'One two', 'x'.repeat(200)])
})

await t.test("any markup gives scores in range, and the document's own links", async (t) => {
  const pieces =
    'tea| |<a href=1>|<a href=tea>|<area href=2>|</a>|<p>|<nav>|<h1>|<svg>|<script>|<template>|<!--|<|\0|&#0;|茶'
  const markup = fc.array(fc.constantFrom(...pieces.split('|')), { maxLength: 30, size: 'max' })
  const property = fc.property(markup, (parts) => {
    const body = Buffer.from(parts.join(''))
    const { links } = readHtml(body, { url: PAGE.url })
    const reading = read('tea 茶', body)
    return (
      [reading.score, ...reading.linkScores].every((value) => value >= 0 && value <= 1) &&
      reading.links.every((url) => links.includes(url)) &&
      String([...anchorTexts(body, PAGE).keys()]) === String(links)
    )
  })
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 1000 }))
})

await t.test('pages built to be slow are read', async (t) => {
  t.equal(score('tea', 'tea'.repeat(300_000)), 0)
  t.strictSame(evidence('tea', '<a href=1>tea '.repeat(50_000)), { 1: 1 })
  t.equal(read('tea', `<base href="/${'a'.repeat(200_000)}/">${'<a href=/1>tea</a>'.repeat(20_000)}`).score, 0)
})
