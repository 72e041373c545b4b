import fc from 'fast-check'
import { parse } from 'parse5'
import t from 'tap'
import { resolveUrl } from '../../dist/url/resolve.js'
import { PAGE, read } from './read.js'

const RUNS = { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 3000) }
const HTML = 'http://www.w3.org/1999/xhtml'
const SVG = 'http://www.w3.org/2000/svg'

const oneOf = (list) => fc.constantFrom(...list.split('|'))
const joined = (piece, maxLength) => fc.array(piece, { maxLength, size: 'max' }).map((pieces) => pieces.join(''))

const link = fc
  .tuple(
    fc.nat(999),
    oneOf('<a href="/N">|<a href="N" title="x">|<a href=N>|<A x HREF=\'N\'>|<area href=N>|<a href="N"'),
  )
  .map(([number, form]) => form.replace('N', number))
const punctuation = oneOf(
  '<|>|>|</|/>|/|"|"|\'|=|="|=\'|= "| |\n|\0|-|!|x|é|&amp;|&lt|<p|<p x="|<p x=\'|</p |<b>|</b>|<div>|</div>|</a>| href=h|' +
    '<!--|-->|--!>|<!|<?|<!doctype |<![CDATA[|]]>',
)
const special = fc
  .tuple(
    oneOf('script|script|style|title|textarea|xmp|iframe|noembed|noframes|noscript|template'),
    oneOf('<N>|</N>|</N>|<N/>|<N |</N '),
  )
  .map(([name, form]) => form.replace('N', name))
const foreign = oneOf('<svg>|</svg>|<math>|</math>|<mi>|</mi>|<desc>|</desc>|<g>|</g>|<base href=/z/>|<img src=i>')

const htmlSoup = joined(fc.oneof(link, punctuation, punctuation, punctuation, special), 30)
const anySoup = joined(fc.oneof(link, punctuation, punctuation, special, foreign), 30)

/** Elements that nest properly, around leaves whose meaning depends on the namespace they land in. */
const { tree } = fc.letrec((tie) => ({
  tree: joined(fc.oneof({ maxDepth: 4 }, tie('leaf'), tie('element'), tie('element')), 3),
  leaf: fc
    .tuple(
      fc.nat(999),
      oneOf(
        '<area href=N>|<title>N</title>|<style><a href=N></a></style>|<![CDATA[><a href=N></a>]]>|<svg/>|</path>|' +
          '<a xlink:href=N></a>|<br>|<span></span>',
      ),
    )
    .map(([number, form]) => form.replace('N', number)),
  element: fc
    .tuple(
      oneOf('svg|svg|math|g|foreignObject|desc|mi|mglyph|annotation-xml|annotation-xml encoding=text/html|template'),
      tie('tree'),
    )
    .map(([tag, content]) => `<${tag}>${content}</${tag.split(' ')[0]}>`),
}))

function* elements(node) {
  for (const child of node.childNodes ?? []) {
    if (child.tagName) yield child
    yield* elements(child)
  }
}

/** The title and links in the tree that parse5, an independent and complete HTML parser, builds. */
function expected(markup) {
  const all = [...elements(parse(markup, { scriptingEnabled: false }))]
  const hrefs = all.flatMap(({ tagName, namespaceURI, attrs }) => {
    const isLink =
      namespaceURI === HTML ? tagName === 'a' || tagName === 'area' : namespaceURI === SVG && tagName === 'a'
    return (isLink && attrs.find(({ name }) => name === 'href')?.value) ?? false
  })
  const title = all.find(({ tagName, namespaceURI }) => tagName === 'title' && namespaceURI === HTML)
  return {
    title: title && (title.childNodes[0]?.value ?? '').split(/[ \n]/).filter(Boolean).join(' '),
    links: [...new Set(hrefs.flatMap((href) => (href === false ? [] : (resolveUrl(href, PAGE) ?? []))))],
  }
}

function found(markup, options) {
  const { title, links } = read(markup, options)
  return { title, links }
}

function holds(name, inputs, pair) {
  t.test(name, async (t) => {
    const same = (input) => new Set(pair(input).map((side) => JSON.stringify(side))).size === 1
    const { failed, counterexample } = fc.check(fc.property(inputs, same), RUNS)
    t.notOk(failed, name, failed ? { counterexample, sides: pair(counterexample[0]) } : {})
  })
}

holds('the parsers agree, whether or not they read every tag', fc.tuple(anySoup, fc.boolean()), ([markup, xhtml]) => [
  found(markup, { xhtml }),
  found(markup, { xhtml, assets: true }),
  found(markup, { xhtml, parser: 'sax' }),
])
holds('broken HTML reads as parse5 reads it', htmlSoup, (markup) => [found(markup), expected(markup)])
holds('foreign content reads as parse5 reads it', tree, (markup) => [
  found(`<body>${markup}`),
  expected(`<body>${markup}`),
])

const href = joined(oneOf('../|../|./|/|/|\\|a|b|1|.|:|?|#| |\t|%2e|é|http:|https:|http://|//|&amp;|&#35;'), 5)
const url = fc.tuple(oneOf('http://h|https://h|http://u:p@i:81'), oneOf('/|/p|/q?x/y|/a/|/a/p|/a/q|/a/b/p|/a//p#f/g'))
holds(
  'a cached href resolves as a fresh one does, whatever pages came before',
  fc.tuple(url, fc.array(href, { maxLength: 30, size: 'max' }), oneOf('utf-8|utf-16le')),
  ([[origin, path], hrefs, encoding]) => {
    const markup = Buffer.from(hrefs.map((href) => `<a href="${href}">`).join(''), encoding)
    const decoded = hrefs.map((href) => href.replaceAll('&#35;', '#').replaceAll('&amp;', '&'))
    const fresh = new Set(decoded.flatMap((href) => resolveUrl(href, origin + path) ?? []))
    return [read(markup, { url: origin + path, encoding }).links, [...fresh]]
  },
)
