import fc from 'fast-check'
import t from 'tap'
import { SeedParser } from '../../dist/seeds/parse.js'

const parse = (item) => new SeedParser().parse(item)
const A = 'https://example.com/a'

t.test('a URL as people type it', async (t) => {
  const lines = [
    A,
    'HTTPS://EXAMPLE.com:443/a#top',
    `\u00a0 ${A}\t\u3000`,
    `\ufeff\u200b${A}\u200e`,
    `"${A}"`,
    `'${A}',`,
    `<${A}>`,
    `“${A}”。`,
    `- ${A}`,
    `${A} # weekly, at night`,
    'https：//example。com/a',
    'ｈｔｔｐｓ：／／ｅｘａｍｐｌｅ．ｃｏｍ／ａ',
    `\ufeff{"url":"${A}"}`,
    new URL(`${A}#top`),
    { url: new URL(A) },
  ]
  for (const line of lines) t.strictSame(parse(line), { seed: { url: A } }, JSON.stringify(line))
})

t.test('a URL on its own line stays whole', async (t) => {
  const ends = [
    '?ids=1,2,3',
    '?a=1;b=2',
    '?a=1,',
    '?u=x,https://b.test/',
    '/Washington,_D.C.',
    '.html;jsessionid=1',
    '/@1.5,2.5,3z',
    '?f=a|b',
    '/（甲，乙）',
    '/my file.pdf',
  ]
  for (const end of ends) t.strictSame(parse(A + end), { seed: { url: new URL(A + end).href } }, end)
})

t.test('without a scheme', async (t) => {
  t.strictSame(parse('example.com/a'), { seed: { url: A, httpFallback: true } })
  t.strictSame(parse('//example.com:443/a'), { seed: { url: A, httpFallback: true } })
  t.strictSame(parse('localhost'), { seed: { url: 'https://localhost/', httpFallback: true } })
  t.strictSame(parse('例子。中国'), { seed: { url: 'https://xn--fsqu00a.xn--fiqs8s/', httpFallback: true } })
  for (const host of ['wiki:8080', '127.0.0.1:81', '[::1]:81'])
    t.strictSame(parse(host), { seed: { url: `http://${host}/` } })
})

t.test('credentials and other fields are set apart', async (t) => {
  t.strictSame(parse('https://jo:p%40s,s%@example.com/a'), { seed: { url: A, credentials: 'jo:p@s,s%' } })
  t.strictSame(parse('jo:pw@wiki:81'), { seed: { url: 'http://wiki:81/', credentials: 'jo:pw' } })
  t.strictSame(parse(`{"id":7,"url":"${A}"}`), { seed: { url: A, input: { id: 7 } } })
})

t.test('lines that say nothing', async (t) => {
  for (const line of ['', ' \ufeff', `# ${A}`, '"# a, b",,', ';;;', 'URL', '网址', 'sep=;', '\x1a']) {
    t.equal(parse(line), undefined, JSON.stringify(line))
  }
})

t.test('a problem names its cause, and never a password', async (t) => {
  const cases = [
    ['hello', /not a URL/],
    ['1.5', /not a URL/],
    ['10:30', /not a URL/],
    ['jo:secret', /not a URL/],
    ['jo@example.com', /e-mail/],
    ['ftp://jo:secret@example.com/', /not ftp$/],
    ['mailto:jo@example.com', /not mailto$/],
    ['https://jo:secret@example.com:99999/', /host and port/],
    [`https://${A}`, /twice/],
    [`${A} ${A}`, /line of its own/],
    [`${A}\ufffd`, /not UTF-8/],
    [`${A}\x1b[2J`, /control/],
    ['h\0t\0t\0p\0', /NUL/],
    ['{"url":"secret', /not valid JSON/],
    ['{"link":"x"}', /no "url"/],
    [`["${A}", "${A}"]`, /JSON array/],
    [null, /not a string/],
    [A.padEnd(200_000, 'a'), /longer than/],
  ]
  for (const [item, cause] of cases) {
    t.match(parse(item).problem, cause)
    t.notMatch(parse(item).problem, /secret|\p{Cc}/u)
  }
})

t.test('any list gives clean URLs or problems', async (t) => {
  const unit = fc.constantFrom(...',;\t"<>#?/:@.。 \0\ufffd{'.split(''), 'https://', 'example.com', 'url', 'sep=', '80')
  const isClean = ({ url }) => /^https?:\/\/[^/@]+\/[^#]*$/.test(url) && new URL(url).href === url
  const property = fc.property(fc.array(fc.string({ unit })), (lines) => {
    const parser = new SeedParser()
    return lines.map((line) => parser.parse(line)).every((result) => !result || result.problem || isClean(result.seed))
  })
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 2000 }))
})
