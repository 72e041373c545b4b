// The encoding data of html5lib-tests, through `sniffEncoding`.
import { readFileSync } from 'node:fs'
import t from 'tap'
import { sniffEncoding } from '../../dist/html/encoding.js'

const FILES = { 'tests1.dat': 59, 'tests2.dat': 22, 'test-yahoo-jp.dat': 1 }

// The data takes windows-1252 for a page that declares nothing. The standard leaves that default open, and ours is
// UTF-8. These cases, by file and position, are the ones that declare nothing usable.
const UNDECLARED = {
  'tests1.dat': [1, 7, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 25, 26, 29, 30, 31, 34, 35, 36],
  'tests2.dat': [1, 2, 3, 4, 5, 9, 10, 12, 13, 14, 16],
}

for (const [file, count] of Object.entries(FILES)) {
  t.test(file, async (t) => {
    const data = readFileSync(new URL(`../../../shared/data/html5lib-encoding/${file}`, import.meta.url), 'latin1')
    const cases = [...data.matchAll(/#data\n([^]*?)\n#encoding\n(.*)/g)]
    t.equal(cases.length, count)
    for (const [i, [, body, label]] of cases.entries()) {
      const expected = UNDECLARED[file]?.includes(i + 1) ? 'utf-8' : label.toLowerCase()
      t.equal(sniffEncoding(Buffer.from(body, 'latin1'), undefined, 'text/html'), expected, `case ${i + 1}`)
    }
  })
}
