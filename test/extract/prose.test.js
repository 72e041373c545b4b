import t from 'tap'
import { extract, markdown, SITE } from './support.js'

const ARTICLE = 'A sentence of the article. '.repeat(30).trim()
const LINKS = '<a href=/1>Home</a> <a href=/2>Shop</a>'

t.test('structure is kept', async (t) => {
  for (const [html, expected] of [
    [
      '<h2>1. Tea<a href=#tea>¶</a></h2><p>a<b> b </b><b>c</b><i></i><br>2<sup>31</sup>',
      '## 1. Tea\n\na **b c**  \n2^31',
    ],
    ['<ol start=9><li>a<ul><li>b</ul><li><p>c<p>d</ol>', '9. a\n   - b\n\n10. c\n\n    d'],
    ['<blockquote><p>a<p>b</blockquote>c', '> a\n>\n> b\n\nc'],
    ['<dl><dt>a<dd>b</dl>', '- a\n\n  b'],
    ['<pre><code class=language-js>a\n  ```</code></pre>', '````js\na\n  ```\n````'],
    ['<code>a</code><code>`b</code> <code><a href=/c>c</a></code>', `\`\` a\`b \`\` [\`c\`](${SITE}/c)`],
    [
      '<a href="(b)"><h3>a</h3><img src=data:, data-src=/i alt=[></a>',
      `### [a](${SITE}/a/\\(b\\))\n\n[![\\[](${SITE}/i)](${SITE}/a/\\(b\\))`,
    ],
    [
      '<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>c<td>d|<td><p>e<p>f<tr><td>g<td>h</table>',
      '| a |  | b |\n| --- | --- | --- |\n| c | d\\| | e f |\n|  | g | h |',
    ],
    ['<table><tr><td>a<td><pre>b</pre></table>', 'a\n\n```\nb\n```'],
  ]) {
    t.equal(markdown(html), expected, html)
  }
  t.equal(extract('<h1>a*</h1><ul><li><a href=/>b</a></ul>', { text: true }).text, 'a*\n\n- b')
})

t.test('text stays text', async (t) => {
  for (const [html, expected] of [
    [
      '&lt;img src=x&gt; [a](b) *c* snake_case _d_ &amp;lt;',
      '\\<img src=x> \\[a\\](b) \\*c\\* snake_case \\_d\\_ \\&lt;',
    ],
    ['<p># a<p><span>1</span>. b<p>- c', '\\# a\n\n1\\. b\n\n\\- c'],
    ['<a href=" java\nscript:x()">a</a><img src=javascript:x alt=b>', 'ab'],
  ]) {
    t.equal(markdown(html), expected, html)
  }
  t.same(extract('<b>\n', { text: true, markdown: true }, { contentType: 'text/plain' }), {
    text: '<b>\n',
    markdown: '```\n<b>\n```',
  })
})

t.test('what surrounds the content is left out', async (t) => {
  for (const html of [
    `<header>${LINKS}</header><p>Sale!</p><main><nav>Up</nav>${ARTICLE}<script>x</script></main><footer>Legal</footer>`,
    `<div class=topNav>${LINKS}</div><div class=has-sidebar>${ARTICLE}<div id=sidebar>${LINKS}</div></div><div id=footer>版权</div>`,
    `<p>${ARTICLE}<span hidden>a</span><span style="display: none">b</span><button>Copy</button>`,
  ]) {
    t.equal(markdown(html), ARTICLE)
  }
})

t.test('misleading markup loses no content', async (t) => {
  for (const open of [
    '<nav>',
    '<div style="visibility:hidden">',
    '<main></main>',
    '<div class=menu>',
    '<div id=footer>',
  ]) {
    t.equal(markdown(`<p>a</p>${open}${ARTICLE}`), `a\n\n${ARTICLE}`, open)
  }
  t.equal(markdown('<nav>Only this</nav>'), 'Only this')
  t.equal(markdown(`<h1>Title</h1><main>${ARTICLE}</main>`), `# Title\n\n${ARTICLE}`)
  const card = '<div><div class=card-header><a href=/t>Tea</a></div><div class=footer>¥5</div></div>'
  t.equal(extract(card.repeat(2), { text: true }).text, 'Tea\n\n¥5\n\nTea\n\n¥5')
})
