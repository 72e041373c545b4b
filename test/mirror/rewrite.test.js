import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js'
import t from 'tap'
import { rewriteLinks } from '../../dist/mirror/rewrite.js'

const SITE = 'http://site.test'
const XHTML = 'application/xhtml+xml'
const META = '<meta charset="utf-8">'
const ODD = '../%E4%B8%AD%20%25%23%22%27%281%29%2C%3A%3F%26.png'
const FILES = new Map([
  [`${SITE}/d/page`, 's/d/page.html'],
  [`${SITE}/a`, 's/a.x'],
  [`${SITE}/b/`, 's/b/index.html'],
  [`${SITE}/q?a=1&b=2`, 's/q.x'],
  [`${SITE}/odd`, 's/中 %#"\'(1),:?&.png'],
  [`${SITE}/%E8%A1%A8`, 's/table.x'],
  [`${SITE}/q?%B1%ED`, 's/gbk.x'],
  ['https://cdn.test/c', 'cdn/c.x'],
])

function rewrite(body, contentType, charset) {
  const page = { url: `${SITE}/d/page`, file: 's/d/page.html', contentType: contentType ?? 'text/html', charset }
  return rewriteLinks(Buffer.from(body), page, async (url) => FILES.get(url))
}

/** In these, `@@` stands for a saved URL and then for its path. */
const PLACES = [
  '<a href="@@"><AREA HREF=@@><iframe src=\'@@\'></iframe><frame src = "@@">',
  '<meta http-equiv=refresh content="0; URL=\'@@\'"><meta http-equiv=refresh content="1;@@">',
  '<img src=@@ srcset="@@ 1x,@@, @@ 2x"><source srcset="data:,a,b 1x, @@ 2x">',
  '<link rel=preload href=@@ imagesrcset="@@ 9w"><link rel=next href=@@><script src=@@></script>',
  '<video poster=@@ src=@@><track src=@@></video><object data=@@></object><input type=image src=@@>',
  '<form action=@@><button formaction=@@>',
  '<svg><a xlink:href="@@"/><use href="@@#i"/><style>/*&lt;é*/<!--x-->a{b:url(@@)}<![CDATA[/*&lt;*/a{b:url(@@)}é]]>a{b:url(@@)}</style></svg>',
  '<style>@import "@@"; /* é😀&amp; */ a{b:url( @@) image-set(\'@@\' 1x)}</style>',
  '<p style="font:宋体&nbsp;&#x1F600;&amp=&&#65b;b:url(&quot;@@&quot;),url(@@)">',
]
const CHANGES = [
  ['<a href="/b/#x y"><a href="page#top">', '<a href="../b/index.html#x%20y"><a href="page.html#top">'],
  ['<a href="/q?a=1&amp;b=2"><img src=//cdn.test/no>', '<a href="../q.x"><img src=http://cdn.test/no>'],
  ['<img src="https://cdn.test/c"><a href=" /表 ">', '<img src="../../cdn/c.x"><a href="../table.x">'],
  ['<a href="no\'?a&amp;lt#f">', `<a href="${SITE}/d/no&#39;?a&amp;lt#f">`],
  ['<img src=/odd srcset="/odd 2x" style=b:url(/odd)>', `<img src=${ODD} srcset="${ODD} 2x" style=b:url(${ODD})>`],
  ['<style>a{b:url("/n(?&1")}</style>', `<style>a{b:url("${SITE}/n\\000028?\\0000261")}</style>`],
  [
    '<a href=../a><base href="/b/" target=_top><base href=/z><a href=""><a href><a href=#x><img src=n>',
    `<a href=../a.x><base target=_top><base><a href="../b/index.html"><a href="../b/index.html"><a href=#x><img src=${SITE}/b/n>`,
  ],
  ['<link integrity="x"rel=stylesheet href=/a crossorigin>', '<link rel=stylesheet href=../a.x>'],
  ['<img src=/a srcset="/a 2x" CrossOrigin = ""/>', '<img src=../a.x srcset="../a.x 2x" />'],
  ['<img src=/no crossorigin>', `<img src=${SITE}/no crossorigin>`],
  ['<meta http-equiv="Content-Security-Policy" content="default-src \'self\'"><p>', '<p>'],
  ['<svg><style>a{b:url(<![CDATA[/a]]>)}</style>', '<svg><style>a{b:url(../a.x<![CDATA[]]>)}</style>'],
]
const UNTOUCHED = [
  '<a href="#x"><a href=""><a href="mailto:A@b"><a href="javascript:f(\'a b\')"><img src="data:,a b"><img src="">',
  '<a href="http://["><form action=""><p style="fill:url(#g)" title="/a">',
  '<!-- <a href=/a> --><script>"<a href=/a>"</script><textarea><img src=/a></textarea>',
]

await t.test('references', async (t) => {
  const cases = [
    ...PLACES.map((html) => [html.replaceAll('@@', '/a'), html.replaceAll('@@', '../a.x')]),
    ...CHANGES,
    ...UNTOUCHED.map((html) => [html, html]),
  ]
  for (const [html, expected] of cases) t.equal(String(await rewrite(META + html)), META + expected, html)
})

await t.test('the encoding is declared where only the header or the default gave it', async (t) => {
  const cases = [
    ['<!doctype html><html><head><title>é', `<!doctype html><html><head>${META}<title>é`],
    ['<!doctype html><a href=/a>é', `<!doctype html>${META}<a href=../a.x>é`],
    ['<meta charset=gbk>é', `${META}<meta charset=gbk>é`, 'text/html', 'utf-8'],
    ['\ufeff<a href=/a>é', '\ufeff<a href=../a.x>é'],
    ['a{b:url(/a)}', 'a{b:url(../a.x)}', 'text/css'],
    ['\ufeffé{b:url(/a)}', '\ufeffé{b:url(../a.x)}', 'text/css'],
    ['é{b:url(/a)}', '@charset "utf-8";é{b:url(../a.x)}', 'text/css'],
    ['@charset "gbk";é{}', '@charset "gbk";é{}', 'text/css'],
    ['@charset "gbk";é{}', '@charset "utf-8";é{}', 'text/css', 'utf-8'],
    ['<style>a>é{b:url(/a)}</style>', '<style>a>é{b:url(../a.x)}</style>', XHTML],
    ['<?xml version="1.0"?><p/>', '<?xml version="1.0" encoding="gbk"?><p/>', XHTML, 'gbk'],
  ]
  for (const [body, expected, ...type] of cases) t.equal(String(await rewrite(body, ...type)), expected, body)
})

await t.test('other bytes stay as they were', async (t) => {
  // In Shift_JIS the second byte of 表 is a backslash.
  const html = (url) => `<p style="a:'表';b:url(${url})">表<style>a{b:"表";c:url("${url}")}</style><a href="${url}">`
  for (const charset of ['gbk', 'shift_jis', 'big5', 'euc-jp']) {
    const encode = (text) => Buffer.concat([createMultibyteEncoder(charset)(text), Buffer.of(0xff)])
    const expected = encode(`<meta charset="${charset}">${html('../table.x')}`)
    t.strictSame(await rewrite(encode(html('/表')), 'text/html', charset), expected, charset)
  }
  for (const charset of ['utf-16le', 'utf-16be']) {
    const encode = (text) =>
      charset === 'utf-16le' ? Buffer.from(text, 'utf16le') : Buffer.from(text, 'utf16le').swap16()
    const expected = encode(`\ufeff😀\ud800${html('../table.x')}`)
    t.strictSame(await rewrite(encode(`😀\ud800${html('/表')}`), 'text/html', charset), expected, charset)
    t.strictSame(await rewrite(encode(`\ufeff😀\ud800${html('/表')}`)), expected, `${charset} by its mark`)
  }
  const broken = (url) => Buffer.from(`@charset "gb18030";/*\x81\x30*/a{b:url(${url})}`, 'latin1')
  t.strictSame(await rewrite(broken('/a'), 'text/css'), broken('../a.x'), 'a broken sequence')
  const cut = (url) => Buffer.from(`<meta charset=gbk><svg><style><![CDATA[\xe4]]> url(${url})</style>`, 'latin1')
  t.strictSame(await rewrite(cut('/a')), cut('../a.x'), 'half a character before the end of a CDATA section')
  const query = createMultibyteEncoder('gbk')('<meta charset=gbk><a href="/q?表">')
  t.equal(String(await rewrite(query)), '<meta charset=gbk><a href="../gbk.x">', "a query is in the page's encoding")
  const jis = createMultibyteEncoder('iso-2022-jp')(html('/表'))
  t.equal(String(await rewrite(jis, 'text/html', 'iso-2022-jp')), `\ufeff${html('../table.x')}`, 'ISO-2022-JP')
})

await t.test('large input', async (t) => {
  const many = (url) => `${META}<p style="${`é&amp;:url(${url});`.repeat(20_000)}">${`<img src=${url}>`.repeat(20_000)}`
  t.ok(String(await rewrite(many('/a'))) === many('../a.x'))
  await t.rejects(rewrite(`<base href="/${'x'.repeat(2 ** 20)}/">${'<a href=/a>'.repeat(200)}`), RangeError)
})
