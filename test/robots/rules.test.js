import fc from 'fast-check'
import t from 'tap'
import { agentToken, parseRobots, ROBOTS_MAX_BYTES } from '../../dist/robots/rules.js'

const parse = (text, token = 'ourbot') => parseRobots(Buffer.from(text), token)
const allowed = (text, paths) => paths.filter(parse(text).allows)
const forAll = (...lines) => ['User-agent: *', ...lines].join('\n')

t.test('the token is the first word, without its version', async (t) => {
  const agents = ['OurBot/1.0 (+https://example.com)', ' MJ12bot', 'our-bot by us', 'OurBot(beta)', '']
  t.strictSame(agents.map(agentToken), ['ourbot', 'mj12bot', 'our-bot', 'ourbot', ''])
})

t.test('groups', async (t) => {
  const paths = ['/a', '/b', '/c']
  const cases = [
    [
      'ours merge',
      'User-agent: OurBot/2\nDisallow: /a\nUser-agent: *\nDisallow: /b\nUser-agent: ourbot\nDisallow: /c',
      ['/b'],
    ],
    ['an empty group of ours beats *', 'User-agent: *\nDisallow: /\nUser-agent: ourbot', paths],
    ['shared with *', 'User-agent: ourbot\nUser-agent: *\nDisallow: /a\nUser-agent: *\nDisallow: /b', ['/b', '/c']],
    ['a similar name is not ours', 'User-agent: our\nUser-agent: ourbot-news\nDisallow: /', paths],
    ['an empty rule ends the names', 'User-agent: ourbot\nDisallow:\nUser-agent: other\nDisallow: /', paths],
    ['other records do not', 'User-agent: ourbot\nSitemap: /s\nCrawl-delay: 1\n\nUser-agent: other\nDisallow: /', []],
    ['a rule outside any group', 'Disallow: /a', paths],
  ]
  for (const [name, text, expected] of cases) t.strictSame(allowed(text, paths), expected, name)
})

t.test('the longest match wins, and Allow wins a tie', async (t) => {
  const text = forAll('Disallow: /', 'Allow: /p', 'Disallow: /p', 'Disallow: /*.gif$', 'Allow: /$')
  const paths = ['/', '/x', '/p', '/p.gif', '/p.gif?v=2', '/robots.txt']
  t.strictSame(allowed(text, paths), ['/', '/p', '/p.gif?v=2', '/robots.txt'])
})

t.test('escapes are compared by the bytes they stand for', async (t) => {
  const same = [
    ['/中', '/%e4%b8%ad'],
    ['/%E4%B8%AD', '/中'],
    ['/voilà$', '/voil%C3%A0'],
    ['/%7Ejo', '/~jo'],
    ['/baz', '/%62%61%7A'],
    ['/a b', '/a%20b'],
    ['/a%2A', '/a*'],
    ['/a%24', '/a$'],
    ['/a$b', '/a$b'],
    ['/go?to=https://x', '/go?to=https%3A%2F%2Fx'],
    ['/*%2F', '/go?to=%2f'],
  ]
  for (const [rule, path] of same) t.notOk(parse(forAll(`Disallow: ${rule}`)).allows(path), `${rule} covers ${path}`)
  t.strictSame(allowed(forAll('Disallow: /a/b', 'Disallow: /c%2A'), ['/a%2Fb', '/cd']), ['/a%2Fb', '/cd'])
  const gbk = Buffer.from(forAll('Disallow: /\xd6\xd0'), 'latin1')
  t.notOk(parseRobots(gbk, 'ourbot').allows('/%D6%D0'), 'bytes that are not UTF-8')
})

t.test('wildcards agree with a regular expression', async (t) => {
  const word = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 })
  const agrees = (pattern, end, path) =>
    parse(forAll(`Disallow: /${pattern}${end}`)).allows(`/${path}`) !==
    new RegExp(`^${pattern.replaceAll('*', '.*')}${end}`).test(path)
  const property = fc.property(word('a', 'b', '*'), fc.constantFrom('', '$'), word('a', 'b'), agrees)
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 3000 }))
  t.ok(parse(forAll(`Disallow: /${'*a'.repeat(500)}*b$`)).allows(`/${'a'.repeat(8000)}`), 'and do not backtrack')
})

t.test('sloppy files', async (t) => {
  const texts = [
    '\ufeffUSER-AGENT:*\rDISALLOW:/a',
    'user agent * # all\r\n\tDissallow /a #why',
    'Useragent : *\nDisallow : /a ',
  ]
  for (const text of texts) t.strictSame(allowed(text, ['/a', '/b']), ['/b'], JSON.stringify(text))
})

t.test('Crawl-delay and Sitemap', async (t) => {
  const text = forAll('Crawl-delay: 9', 'Allow: /', 'User-agent: ourbot', 'Crawl-delay: 0.25', 'Sitemap: /地图.xml')
  t.equal(parse(text).crawlDelay, 250)
  t.equal(parse(text, 'other').crawlDelay, 9000)
  t.strictSame(parse(`${text}\nSitemap: /地图.xml\nSitemap:`, 'other').sitemaps, ['/地图.xml'])
  for (const value of ['soon', '-1', 'Infinity', ''])
    t.equal(parse(forAll(`Crawl-delay: ${value}`)).crawlDelay, undefined)
})

t.test('a line cut by the size limit is dropped', async (t) => {
  const last = '\nDisallow: /kept\nDisallow: /'
  const rules = parse(`${forAll('#').padEnd(ROBOTS_MAX_BYTES - last.length, '#')}${last}`)
  t.strictSame(['/kept', '/other'].map(rules.allows), [false, true])
  t.ok(rules.size < 2000, 'and the size counts only what is kept')
})
