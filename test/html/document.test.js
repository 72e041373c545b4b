import t from 'tap'
import { PAGE, paths, read } from './read.js'

const NO = '<a href="/no">'
const OK = '<a href="/ok">'
const refresh = (content) => `<meta http-equiv=REFRESH content="${content}">`
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le')
const bytes = (text) => Buffer.from(text, 'latin1')

const ONLY_OK = {
  'a comment': `<!-- ${NO} -->${OK}`,
  'an empty comment': `<!-->${OK}-->`,
  'a one-dash comment': `<!--->${OK}-->`,
  'a comment closed with a bang': `<!-- ${NO} --!>${OK}`,
  'endings that do not close a comment': `<!--!> -- > ${NO} ---><!---!> ${NO} -->${OK}`,
  'an unclosed comment': `${OK}<!-- ${NO}`,
  'bogus comments': `<?php ${NO} <!x ${NO} </ ${NO} </>${OK}`,
  'CDATA in HTML is a bogus comment': `<![CDATA[ ${NO} ${OK} ]]>`,
  'a doctype ends at any >': `<!doctype html PUBLIC "a>${OK}">`,
  'a lone <': `1 < 2 <3 <${OK}`,
  'a script': `<script>"${NO}" </scripty> ${NO}</SCRIPT\n>${OK}`,
  'a self-closed script stays open': `<script src=x />${NO}</script>${OK}`,
  'an escaped script': `<script><!-- ${NO} </script>${OK}`,
  'a script inside an escaped script': `<script><!-- <script></script> ${NO} --></script>${OK}`,
  'an escape that has ended': `<script><!--> <script></script>${OK}`,
  'raw text': `${['style', 'textarea', 'title', 'xmp', 'iframe', 'noembed', 'noframes'].map((n) => `<${n}>${NO}<!--</${n}>`).join('')}${OK}`,
  plaintext: `${OK}<plaintext></plaintext>${NO}`,
  noscript: `<noscript>${OK}</noscript>`,
  'markup in a value': `<p title="> <a href=/no>"><p title = '> ${NO}'>${OK}`,
  'markup in an end tag': `</p title="> <a href=/no>"></a href=/no>${OK}`,
  'a tag inside a tag': `<p ${NO}${OK}`,
  'a quote that opens no value': `<p a"b><p a=b="c><p ="d>${OK}`,
  'a tag cut short': `${OK}<a href="/no" title="x`,
  'a repeated attribute': '<a data-href="/no" HREF="/ok" href="/no">',
  'a great many attributes': `<a ${'x '.repeat(5000)}href=/ok>`,
  'slashes for spaces': '<a/x/href="/ok"/>',
  'NUL in names': `<a\0 href=/no><a href\0=/no>${OK}`,
  'hrefs that are no web link': `<a href="http://"><a href="javascript:x"><a href="mailto:a@b"><a name=x>${OK}`,
  templates: `<template>${NO}<template></template><base href=/no/>${NO}<svg></template>${OK}`,
  'an empty frame': `<iframe src=""></iframe><iframe src=" "></iframe>${OK}`,
  'svg prefers href': '<svg><a xlink:href="/no" href="/ok"/></svg><a xlink:href="/no">',
  'xlink:href': '<svg><a xlink:href="/ok"/></svg>',
  'CDATA in svg': `<svg><![CDATA[ > ${NO} ]]></svg>${OK}`,
  'no raw text in svg': `<svg><style>${OK}</style></svg>`,
  'raw text in an integration point': `<svg><foreignObject><style>${NO}</style>${OK}`,
  'HTML links mean nothing in foreign content': `<svg><iframe src=/no /><base href=//no /></svg><math>${NO}</a><mi>${OK}`,
  'malformed refreshes': `${['url=/no', '5x;url=/no', '5', '5; '].map(refresh).join('')}<meta content="0;/no">${OK}`,
}

/** @type {[name: string, markup: string | Buffer, links: string[], options?: object][]} */
const LINKS = [
  ...Object.entries(ONLY_OK).map(([name, markup]) => [name, markup, ['/ok']]),
  ['quoting', '<A\nHREF = " \n/x\t"><a href=y/><a href=\'../z\'>', ['/x', '/a/b/y/', '/a/z']],
  ['distinct, in order', '<a href=y#1><a href=x><a href=./y><a href="y#2">', ['/a/b/y', '/a/b/x']],
  ['the page itself', '<a href><a href="#top"><a href="?q">', ['/a/b/page', '/a/b/page?q']],
  ['a space before the fragment', '<a href="/x #y">', ['/x%20']],
  ['references', '<a href="/q?a&amp;b&#38;c&copy=4&eacute;&#x23;x">', ['/q?a&b&c&copy=4%C3%A9']],
  ['NUL in a value', '<a href="/x\0">', ['/x%EF%BF%BD']],
  ['an international host', '<a href="//u:p@Bücher.example:80">', ['http://xn--bcher-kva.example/']],
  ['the first base, even a late one', '<a href=y><base target=x><base href=/x/><base href=/no/>', ['/x/y']],
  ['a base that cannot be one', '<base href="data:,"><a href=y>', ['/a/b/y']],
  ['a base that does not parse', '<base href="http://["><a href=y>', ['/a/b/y']],
  ['a base of another scheme', '<base href="ftp://f/"><a href=y><a href="#"><a href=http://o>', ['http://o/']],
  ['frames and maps', '<area href=/1><iframe src=/2></iframe><frameset><frame src=/3>', ['/1', '/2', '/3']],
  ['refreshes', ["0; URL = '/1'x", '.5,/2', '1 url=/3', "1;'/4"].map(refresh).join(''), ['/1', '/2', '/3', '/4']],
  ['a refresh header ignores base', '<base href=/x/><a href=y>', ['/a/b/z', '/x/y'], { refreshHeader: '0;url=z' }],
  ['XHTML', `<script src="x"/>${OK}<script><![CDATA[ </script> ${NO} ]]></script>`, ['/ok'], { xhtml: true }],
  ['GBK', bytes('<a href="/\xd6\xd0?q=\xd6\xd0">'), ['/%E4%B8%AD?q=%D6%D0'], { encoding: 'gbk' }],
  [
    'the same bytes in KOI8-R',
    bytes('<a href="/\xd6\xd0?q=\xd6\xd0">'),
    ['/%D0%B6%D0%BF?q=%D6%D0'],
    { encoding: 'koi8-r' },
  ],
  ['UTF-16', utf16('<a href="/?é">'), ['/?%C3%A9'], { encoding: 'utf-16le' }],
  ['ISO-2022-JP', bytes(`\x1b$B<a\x1b(B href=/no>${OK}`), ['/ok'], { encoding: 'iso-2022-jp' }],
  ['the replacement encoding', NO, [], { encoding: 'replacement' }],
]

/** @type {[markup: string | Buffer, title: string | undefined, options?: object][]} */
const TITLES = [
  ['<p>none', undefined],
  ['<title></title><title>second</title>', ''],
  ['<title>\n a \t<b> &amp;amp; &copy\u00a0 </title>', 'a <b> &amp; ©\u00a0'],
  ['<title>unclosed <p>', 'unclosed <p>'],
  ['<template><title>no</title></template><title>ok</title>', 'ok'],
  ['<svg><title>no</title><g/></path><title>no</title></svg><title>ok</title>', 'ok'],
  ['<svg/><title>ok</title>', 'ok'],
  ['<svg / ><title>no</title>', undefined],
  ['<svg><g><p><title>ok</title>', 'ok'],
  ['<svg><font><title>no</title><font size=1><title>ok</title>', 'ok'],
  ['<div><svg><g></div><title>ok</title>', 'ok'],
  ['<svg><desc><title>ok</title>', 'ok'],
  [
    '<math><annotation-xml><title>no</title></annotation-xml><annotation-xml encoding=Text/HTML><title>ok</title>',
    'ok',
  ],
  ['<title>a<!-- b --><![CDATA[&lt;]]>&lt;</title>', 'a&lt;<', { xhtml: true }],
  [bytes('<title>\x80\x92</title>'), '€’', { encoding: 'windows-1252' }],
]

const NOFOLLOW = [
  ['<meta name=ROBOTS content="noindex,NoFollow">', true],
  ['<meta name="&#114;obots" content=none>', true],
  ['<meta name=TestBot content=nofollow><meta name=robots content=follow>', true],
  ['<meta name=otherbot content=nofollow><a rel=nofollow href=x>', false],
  ['<meta name=robots content="noindex, max-image-preview: none">', false],
]

const ASSETS = [
  ['<img src=/1 srcset="/2,a 1x,/3, /4 (a, b) 2x , /5"><img src="">', ['/1', '/2,a', '/3', '/4', '/5']],
  ['<link rel="Shortcut Icon" href=/1><link rel=next href=/no><link rel=preload imagesrcset="/2 2x">', ['/1', '/2']],
  [
    '<video src=/1 poster=/2><source src=/3 srcset=/4><track src=/5></video><audio src=/6>',
    ['/1', '/2', '/3', '/4', '/5', '/6'],
  ],
  [
    '<script src=/1></script><embed src=/2><object data=/3><input type=image src=/4><input src=/no>',
    ['/1', '/2', '/3', '/4'],
  ],
  ['<style>@import "/1?&amp;";</style><p style="background: url(&quot;/2&quot;)">', ['/1?&amp;', '/2']],
  ['<svg><use href="#x"/><image xlink:href="/1"/><style><![CDATA[a{fill:url(/2)}]]></style></svg>', ['/1', '/2']],
  ['<base href=/x/><img src=y><img src="data:,"><template><img src=/no></template>', ['/x/y']],
]

for (const parser of ['scan', 'sax']) {
  t.test(parser, async (t) => {
    for (const [name, markup, links, options] of LINKS) {
      t.strictSame(paths(read(markup, { parser, ...options }).links), links, name)
    }
    for (const [markup, title, options] of TITLES)
      t.equal(read(markup, { parser, ...options }).title, title, markup.toString())
    for (const [markup, nofollow] of NOFOLLOW) t.equal(read(markup, { parser }).nofollow, nofollow, markup)
    for (const [markup, assets] of ASSETS)
      t.strictSame(paths(read(markup, { parser, assets: true }).assets), assets, markup)
    t.strictSame(read('<img src=/1>', { parser }).assets, [], 'assets only when asked')
    t.equal(read('', { parser }).base, PAGE)
    t.equal(read('<base href=//o/x>', { parser }).base, 'http://o/x')
  })
}

t.test('a fingerprint depends on the title and the hrefs as written, and on nothing else', async (t) => {
  const page = '<title>t</title><a href="ab"><a href="c">'
  const fingerprint = read(page).fingerprint
  t.ok(Number.isSafeInteger(fingerprint))
  t.equal(read(`<p>text${page}`, { url: `${PAGE}/deeper/`, parser: 'sax' }).fingerprint, fingerprint)
  t.not(read(page.replace('>t<', '>u<')).fingerprint, fingerprint)
  t.not(read('<title>t</title><a href="a"><a href="bc">').fingerprint, fingerprint)
})
