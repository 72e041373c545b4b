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
    '// Teas\n{"depth": 2, /* rows */ "each": "#a // b"}',
    '{\n  // "depth": 1,\n  "depth": 2, // it\'s enough\n  "each": "#a // b"\n}',
    'depth: 2 #two\neach: "#a // b" #rows',
  ])
    t.same(await read(text), { depth: 2, each: '#a // b' })
  t.same(await read('select: #fields\n  name: h1 # the heading'), { select: { name: 'h1' } })
})

t.test('a config that would be misread is refused, with the mend', async (t) => {
  for (const [text, message] of [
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
    [{ mirror: file }, /`mirror` must be a folder/],
    [{ include: '*.html' }, /write \.\* for/],
    [{ include: '(' }, /expression \(Unterminated group\)/],
    [{ select: 'a=//h1' }, /XPath is not read/],
    [{ select: { a: null } }, /must be a CSS selector, not/],
  ])
    t.throws(() => checkTogether(settingsFrom(options)), { code: 'BAD_OPTION', message })
  t.match(new SeedParser().parse('\ufffd\ufffd,\ufffd\ufffd'), { problem: /save the list as UTF-8/ })
})
