import fc from 'fast-check'
import { selectAll as referenceSelect } from 'css-select'
import { parseDocument } from 'htmlparser2'
import { parse } from 'parse5'
import t from 'tap'
import { parseTree } from '../../dist/extract/parse.js'
import { childrenOf } from '../../dist/extract/tree.js'
import { extract, field, selectAll, SITE } from './support.js'

const outline = (node) =>
  node.isText ? node.kind.tree.textOf(node) : `<${node.name}>${childrenOf(node).map(outline).join('')}</>`
const standard = (node) => {
  if (node.nodeName === '#text') return node.value
  return node.childNodes ? `<${node.nodeName.toLowerCase()}>${node.childNodes.map(standard).join('')}</>` : ''
}

t.test('the tree is the one that the standard gives', async (t) => {
  for (const html of [
    '',
    '\n<!-- c --><title>a &amp; <b></title><meta charset=utf-8>text',
    '<html><head><script>a<b</script></head><body><p>a</body></html>b',
    '<p>a<p>b<div>c</div></p>',
    '<ul><li>a<ul><li>b<li>c</ul><li><div>d<li>e</ul>',
    '<dl><dt>a<dd>b<dt>c<dd><p>d</dl>',
    '<table><caption>c<col><thead><tr><th>a<tbody><td>b<td><table><td>c</table><tr><td>d</table>',
    '<table>a<div>b</div><form><tr><td>c</div>d</td></tr></form></table>',
    '<p><table><td>a</table>',
    '<!doctype html><p><table><td>a</table>',
    '<p><b>a<p>b</b>c',
    '<b>a<i>b</b>c</i>d',
    '<b>a<p>b</b>c</p>',
    '<a href=1>a<div>b<a href=2>c</a></div>',
    '<span><div>a</span>b</div>c',
    '<h1>a</h2>b<h3>c<h4>d',
    '<select><optgroup><option>a<option>b<optgroup><option>c</select>',
    '<svg><path/><title>t</title><![CDATA[<x>]]></svg><div/>a',
    '<svg><g><p>a',
    '<template><p>a</p></template><p>b<!-- <i> -->c < d</br><td>e',
  ]) {
    const { document } = parseTree(Buffer.from(html), 'html', SITE, 'utf-8')
    t.equal(outline(document), standard(parse(html, { scriptingEnabled: false })), html)
  }
})

t.test('combinators and positions agree with css-select', async (t) => {
  const name = fc.constantFrom('div', 'section', 'span')
  const { element } = fc.letrec((tie) => ({
    element: fc
      .tuple(name, fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie('element'), { maxLength: 4 })))
      .map(([tag, children]) => `<${tag} id=?>${children.join('')}</${tag}>`),
  }))
  const pseudo = fc.constantFrom(
    '',
    '',
    ':first-child',
    ':last-of-type',
    ':only-child',
    ':nth-child(2n)',
    ':nth-last-child(2)',
    ':empty',
    ':nth-child(2 of div)',
    ':not(div > *)',
    ':has(> span)',
    ':has(span)',
    ':has(~ div)',
    ':is(div span, section)',
  )
  const step = fc.tuple(fc.constantFrom(' ', ' > ', ' + ', ' ~ '), name, pseudo).map((parts) => parts.join(''))
  const steps = fc.array(step, { minLength: 1, maxLength: 3 })
  const property = fc.property(fc.array(element, { maxLength: 5 }), steps, (elements, parts) => {
    let id = 0
    const html = `<html><body><main>${elements.join('').replaceAll('?', () => id++)}</main></body></html>`
    const css = `main${parts.join('')}`
    const expected = referenceSelect(css, parseDocument(html)).map(({ attribs }) => attribs.id)
    return String(selectAll(html, `${css}@id`) ?? []) === String(expected)
  })
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 1500 }))
})

t.test('no soup of tags loses a word or throws', async (t) => {
  const names = 'a b p div table tr td li ul dl dd h1 pre code form span caption col font body blockquote'.split(' ')
  const piece = fc.constantFrom('w', 'w', ' ', ...names.flatMap((name) => [`<${name}>`, `</${name}>`]))
  const count = (text) => text.split('w').length
  const property = fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (pieces) => {
    const html = pieces.join('')
    const { data, text, markdown } = extract(html, { select: [field('x', 'body')], text: true, markdown: true })
    return [data.x, text, markdown].every((output) => count(output) === count(html))
  })
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 3000 }))
})

t.test('depth and length do not stall it or overflow the stack', async (t) => {
  for (const tags of ['<div>', '<b>', '<ul><li>', '<table><td>', '<blockquote>', '<dl><dt>a<dd>', '<b><div></b>']) {
    const select = [field('none', 'nav div div div'), field('deep', ':has(em) > em')]
    const { data, markdown } = extract(`${tags.repeat(10_000)}<em>end</em>`, { select, markdown: true })
    t.same(data, { none: null, deep: 'end' }, tags)
    t.match(markdown, /end/, tags)
  }
  const list = `<ul>${'<li><b>x</b>'.repeat(100_000)}</ul>`
  t.equal(extract(list, { each: 'li:nth-child(2n):not(p ~ li)', select: [field('x', '> b')] }).items.length, 50_000)
  t.throws(() => selectAll(`${'<div>'.repeat(500)}${'x'.repeat(1e6)}`, 'div'), /yields more than/)
})
