import t from 'tap'
import { cssLinks } from '../../dist/html/css.js'
import { PAGE, paths } from './read.js'

const CASES = [
  ['a{b:url(/1) URL( "/2" ) url(\n\'../3\') url( /4 ) url(/1#x)}', ['/1', '/2', '/a/3', '/4']],
  ['@import "/1"; @IMPORT/**/\'/2\' print; @import url(/3);', ['/1', '/2', '/3']],
  ['a{b:image-set("/1" 1x type("image/png"), url("/2") 2x, "/3" 3x); content:"/no"}', ['/1', '/2', '/3']],
  ['/* url(/no) */ a{content:"url(/no) \\" /*"; b:url(/1)} /* url(/no)', ['/1']],
  ['@font-face{src:url("/1") format("woff"), local("no")}', ['/1']],
  ['a{b:url(/\\31 \\)) \\75rl("/2\\\n3")}', ['/1)', '/23']],
  ['a{b:blurl(/no) url (/no) url(/n o) url() url(#id) url(data:,x) url("/no\n); c:url(/1)}', ['/1']],
  ['a{b:url(/*/1)}', ['/*/1']],
  ['@namespace svg url(http://www.w3.org/2000/svg); a{b:url(/1', ['/1']],
]

for (const [css, expected] of CASES) t.strictSame(paths(cssLinks(css, PAGE)), expected, css)
