import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import t from 'tap'
import { cssLinks } from '../../dist/html/css.js'
import { ORIGIN, PAGE, paths, read } from './read.js'

const SIZE = 400_000
const many = (piece) => piece.repeat(SIZE / piece.length)
const numbered = (count, write) => Array.from({ length: count }, (_, i) => write(i)).join('')

// Quadratic work on any of these would outlast the test's time limit.
const HOSTILE = [
  ...['<', '<a ', '<a x="', '<p x="<a ">', "<p x='>'><a>", '<!--', '<!-- >', '<![CDATA[>', '</p x>', '<div>'].map(many),
  ...['<svg>', '<template>', '<svg><desc><b>', '<script></script>', '<svg><style><![CDATA['].map(many),
  `<svg>${many('<g>')}${many('</x>')}`,
  `<script>${many('<!--<script>')}`,
  `<title>${many(' &a')}`,
  `<p x=${many(' ')}${many("'")}`,
  `<meta http-equiv=refresh content="${many(' ')}${many('1')}"><meta name=robots content="${many(' ')}">`,
  `<img srcset="${many(',')} ${many('( ')}" style="${many('url(')}">`,
]

t.test('hostile markup is read to its end', async (t) => {
  for (const parser of ['scan', 'sax']) {
    for (const markup of HOSTILE) {
      const links = [false, true].map((assets) => paths(read(`<a href=/ok>${markup}`, { parser, assets }).links))
      t.strictSame(links, [['/ok'], ['/ok']], `${parser}: ${markup.slice(0, 20)}`)
    }
  }
  for (const piece of ['/*', '"\\', 'image-set(', 'url( ', '\\']) {
    t.equal(cssLinks(`@import "/ok";${many(piece)}`, PAGE)[0], `${ORIGIN}/ok`, piece)
  }
})

t.test('a page may have more links than the cache holds', async (t) => {
  const markup = numbered(200_000, (i) => `<a href="/page-number-${i % 150_000}">`)
  const { links } = read(markup)
  t.equal(links.length, 150_000)
  t.ok(links.every((link, i) => link === `${ORIGIN}/page-number-${i}`))
  t.strictSame(paths(read('<a href="/page-number-7">').links), ['/page-number-7'])
})

t.test('a huge base cannot multiply a small page into gigabytes', async (t) => {
  const { links } = read(`<base href="/${'x'.repeat(1e6)}/">${numbered(50_000, (i) => `<a href=${i}>`)}`)
  t.ok(links.length > 0 && links.length <= 16)
})

t.test('titles, links and the cache keep no page alive', async (t) => {
  setFlagsFromString('--expose-gc')
  const gc = runInNewContext('gc')
  const used = () => {
    gc()
    return process.memoryUsage().heapUsed
  }
  const before = used()
  const kept = Array.from({ length: 40 }, (_, page) => {
    const hrefs = numbered(5000, (i) => `<a href="/section-${page}/${'x'.repeat(80)}/${i}">`)
    const markup = `<title>The title of page ${page}</title><a href="/first/${page}#${'f'.repeat(500_000)}">${hrefs}`
    const { title, links } = read(markup, { parser: page % 2 ? 'scan' : 'sax' })
    return [title, links[0]]
  })
  t.ok(used() - before < 10e6)
  t.strictSame(kept[39], ['The title of page 39', `${ORIGIN}/first/39`])
})
