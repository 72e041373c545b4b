import { createHash } from 'node:crypto'
import t from 'tap'
import { UrlShapes } from '../../dist/traps/shapes.js'

const id = (n) => createHash('md5').update(String(n)).digest('hex')
const word = (n) => id(n).replace(/\d/g, (digit) => 'ghijklmnop'[digit])

function noted(count, ...makers) {
  const shapes = new UrlShapes()
  for (let i = 0; i < count; i++) for (const make of makers) shapes.note(make(i))
  return shapes
}

const TRAPS = {
  'a.test/calendar/{n}/{n}': (i) => `https://a.test/calendar/${2000 + i}/${i % 12}`,
  'a.test:81/list?sort&view': (i) => `http://a.test:81/list?${i % 2 ? `view=${i}&sort=a` : `sort=b&view=${i}`}`,
  "a.test/it's/{id}/cart": (i) => `http://a.test/it's/${id(i)}/cart`,
  'a.test/day-{n}-{n}.html': (i) => `http://a.test/day-${i}-05.html`,
  'a.test/shop;jsessionid={value}': (i) => `http://a.test/shop;jsessionid=${id(i)}`,
  'a.test/{any}?sid': (i) => `http://a.test/${word(i % 300)}/page?sid=${id(i)}`,
}
const INNOCENT = ['/calendar/2024', '/calendar/2024/5/talk', '/list', '/list?sort=a', '/shop', '/day-one.html']

for (const [name, make] of Object.entries(TRAPS)) {
  t.test(name, async (t) => {
    const [found, ...others] = noted(5000, make, (i) => `http://a.test/${word(i)}/v2`).eating()
    t.equal(found.shape, name)
    t.same(others, [])
    t.ok(Math.abs(found.share - 0.5) < 0.12, `share ${found.share}`)
    t.notMatch(found.exclude, "'")
    const exclude = new RegExp(found.exclude)
    t.ok(Array.from({ length: 500 }, (_, i) => make(i)).every((url) => exclude.test(url)))
    t.same(
      INNOCENT.filter((path) => exclude.test(new URL(path, make(0)).href)),
      [],
    )
    t.notOk(exclude.test(make(0).replace('a.test', 'b.test')))
  })
}

t.test('no warning for a small site or for named pages', async (t) => {
  t.same(noted(100, (i) => `http://a.test/${i}`).eating(), [])
  t.same(noted(5000, (i) => `http://a.test/docs/${word(i)}.html`).eating(), [])
  t.same(noted(5000, (i) => `http://a.test/3.11/${word(i)}.html`).eating(), [])
})

t.test('the saved form is small and carries the counts on', async (t) => {
  const shapes = noted(
    50_000,
    (i) => `http://a.test/p/${i}`,
    (i) => `http://${word(i)}.test/${i}`,
  )
  const saved = JSON.stringify(shapes)
  t.ok(saved.length < 5000)
  t.equal(shapes.eating().length, 1)
  t.same(new UrlShapes(JSON.parse(saved)).eating(), shapes.eating())
})
