import { writeFileSync } from 'node:fs'
import t from 'tap'
import { readConfig } from '../../dist/cli/config.js'
import { checkTogether, settingsFrom } from '../../dist/options/settings.js'
import { SeedParser } from '../../dist/seeds/parse.js'
import { scratch } from '../support/run.js'

const file = scratch(t)('config')

function read(text) {
  writeFileSync(file, text)
  return readConfig(file, ['depth', 'each', 'follow', 'select', 'header', 'output'])
}

t.test('a config as people type it reads as a clean one', async (t) => {
  for (const text of [
    '{\r\n\t"depth": 2,\r\n\t"each": "#a // b",\r\n}\r\n',
    "# Teas\n{ depth: 2, each: '#a // b' }",
    'depth: 2 #two\neach: "#a // b" #rows',
  ])
    t.same(await read(text), { depth: 2, each: '#a // b' })
  t.same(await read('select: #fields\n  name: h1 # the heading'), { select: { name: 'h1' } })
})

t.test('a config that would be misread is refused, with the mend', async (t) => {
  for (const [text, message] of [
    ['{\n  // teas\n  "depth": 2\n}', /has a \/\/ or \/\* comment/],
    ['{"follow": ["a", // next\n "b"]}', /has a \/\/ or \/\* comment/],
    ['// teas\n{"depth": 2}', /has a \/\/ or \/\* comment/],
    ['{"depth": 2, /* why */ "each": "a"}', /has a \/\/ or \/\* comment/],
    ['{"output": "C:\\data"}', /at line 1.*Write each \\ twice/],
    ['{"headers": []}', /"headers" \(write header\)/],
    ['teas', /must hold keys and values/],
    ['follow: #next\ndepth: 2', /under follow that # cuts short/],
    ['follow:\n  - #next', /under follow that # cuts short/],
    ['select:\n  name: div #main h1', /under select that # cuts short/],
  ])
    await t.rejects(read(text), { message }, text)
})

t.test('habits from other tools are named', async (t) => {
  for (const [options, message] of [
    [{ output: 'teas.xlsx' }, /End it in \.csv/],
    [{ include: '*.html' }, /write \.\* for/],
    [{ include: '(' }, /expression \(Unterminated group\)/],
    [{ select: 'a=//h1' }, /XPath is not read/],
    [{ select: { a: null } }, /must be a CSS selector, not/],
  ])
    t.throws(() => checkTogether(settingsFrom(options)), { code: 'BAD_OPTION', message })
  t.match(new SeedParser().parse('\ufffd\ufffd,\ufffd\ufffd'), { problem: /save the list as UTF-8/ })
})
