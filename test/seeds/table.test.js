import t from 'tap'
import { SeedParser } from '../../dist/seeds/parse.js'

const A = 'https://example.com/a'
const B = 'https://example.org/'
const WARNING = 'a warning'

/** The name of each list, its lines, and what it gives. */
const LISTS = [
  ['commas', ['id,Name,URL', `1,"Ann, Ltd",${A}`, `2, "Bo, ""B""", "${B}"`], [A, B]],
  ['semicolons and decimal commas', ['price;link', `1,5;${A}`, `2,5;${B}`], [A, B]],
  ['tabs, and an empty first cell', ['name\turl', `\t${A}`, `Bo, B\t${B}`], [A, B]],
  ['a declared separator', ['sep=|', 'url|name', `${A}|x`], [A]],
  ['title and empty rows', ['Partners in 2026,,', ',,', 'name,url,note', `Ann,${A},`], [WARNING, A]],
  ['a title that looks like a header', ['Links,', 'name,url', `Ann,${A}`], [A]],
  ['the named column beats other URLs', ['logo url,Website', `${B},${A}`, `${B},`], [A, WARNING]],
  ['a misleading header', ['site,where', `Ann,${A}`, `Bo,${B}`], [A, B]],
  ['Chinese', ['名称，网址', `甲，${A}`], [A]],
  ['bad bytes', ['name,url', `\ufffd,${A}`, `x,${B}\ufffd`], [A, WARNING]],
  ['two files joined', ['name,url', `Ann,${A}`, '\ufeffurl,name', `${B},Bo`, 'id;link', `1;${A}`], [A, B, A]],
  ['URL first, with a header', ['url,id', `${A},1`, `${A}?q=1,2`], [A, `${A}?q=1`]],
  ['URL first, with none', [`${A},Page one`, `${A},Two`, `${B},3`], [A, A, B]],
  ['an address after a bare host', ['https://example.org,jo@example.net'], [B]],
  ['other cells are no seeds', ['jo@example.net,1.5,report.pdf,notes.md,J.Doe,example.org'], [B]],
  ['nor are they without one', ['jo@example.net,1.5,report.pdf,10:30'], [WARNING]],
  ['a ranking of domains', ['1,example.org', '2,example.sh'], [B, 'https://example.sh/']],
  ['a file name where a URL is missing', [`1,${A}`, '2,report.pdf'], [A, WARNING]],
  ['commas in an unquoted query', ['id,url', `1,${A}?ids=1,2`, `${A}?ids=3,4`], [`${A}?ids=1,2`, `${A}?ids=3,4`]],
  ['a row among plain lines', [`${B}, the home page`, `${A}?ids=1,2`], [B, `${A}?ids=1,2`]],
  ['one column', ['url', `${A}?ids=1,2`, `"${A},b"`], [`${A}?ids=1,2`, `${A},b`]],
  ['line breaks in a cell', ['note,url', '"one', '', `# two",${A}`, `x,${B}`], [A, B]],
  ['line breaks after the URL', ['url,note', `${A},"see`, 'example.net', 'too"', `${B},x`], [A, B]],
  ['a stray quote', ['url,note', `${A},"oops`, `${B},x`], [A, B]],
  ['a header in mid-list is not found in data', ['name,url', `Ann,${A}`, 'Web,', `Bo,example.org`], [A, WARNING, B]],
]

for (const [name, lines, expected] of LISTS) {
  const parser = new SeedParser()
  const results = lines.map((line) => parser.parse(line)).filter(Boolean)
  t.strictSame(
    results.map(({ seed }) => seed?.url ?? WARNING),
    expected,
    name,
  )
}
