import t from 'tap'
import { resolveUrl } from '../../dist/url/resolve.js'

const BASE = 'http://h/a/b?old'

const CASES = [
  ['../c#part', 'http://h/c'],
  ['#', BASE],
  ['HTTPS://user:secret@Bücher.example:443', 'https://xn--bcher-kva.example/'],
  ['?b=2&a[]=1&flag&x=%2f+%zz', 'http://h/a/b?b=2&a[]=1&flag&x=%2f+%zz'],
  ['c?', 'http://h/a/c?'],
  ['mailto:a@example.org', undefined],
  ['http://', undefined],
  ['/中?中#中', 'http://h/%E4%B8%AD?%D6%D0', 'gbk'],
  ['/x#?中', 'http://h/x', 'gbk'],
  [' ?é\n "中 \t', 'http://h/a/b?%E9%20%22%26%2320013%3B', 'windows-1252'],
  ['?é #x', 'http://h/a/b?%E9%20', 'windows-1252'],
  ['?é', 'http://h/a/b?%C3%A9', 'utf-16be'],
]

for (const [href, expected, encoding] of CASES)
  t.equal(resolveUrl(href, BASE, encoding), expected, JSON.stringify(href))
t.equal(resolveUrl('/needs-a-base'), undefined)
