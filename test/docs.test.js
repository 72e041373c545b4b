// Runs the recipes, and the code in the README and the library's page, against the demo site.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import t from 'tap'
import { startDemoSite } from '../examples/demo-site.js'
import { BIN, ROOT, scratch, start } from './support/run.js'

const { origin, host } = new URL(await startDemoSite())
const local = (code) => code.replaceAll('https://example.com', origin).replaceAll('example.com', host)
const read = (path) => readFileSync(join(ROOT, path), 'utf8')

t.jobs = 2

/** For each recipe: its exit code, and what its files hold. */
const RECIPES = {
  'A manual as Markdown': [0, { 'guide.ndjson': /# Brewing\\n\\nGreen tea wants water at \*\*80 °C\*\*/ }],
  'A paginated catalogue as CSV': [
    0,
    { 'teas.csv': /,name,price,link\r\n(.*\r\n){3}.*,Rooibos,5\.75,http\S+\/teas\/rooibos\r\n$/ },
  ],
  'A link check, for CI': [3, { 'report.html': /\/guide\/storing/ }],
  'An archive': [
    0,
    { 'site.warc.gz': /All about Assam/, [`copy/${host.replace(':', '+')}/index.html`]: /href="guide\/index\.html"/ },
  ],
  'Titles for a list of domains': [0, { 'titles.csv': /^.*\r\n.*,The Tea Shop,.*\r\n$/ }],
}

for (const [, name, script] of read('docs/recipes.md').matchAll(/^## (.*)[^]*?```sh\n([^]*?)```/gm)) {
  t.test(name, async (t) => {
    const path = scratch(t)
    symlinkSync(BIN, path('collect'))
    const env = { PATH: path() + delimiter + process.env.PATH }
    const { code, stderr } = await start(t, ['sh', '-ec', local(script)], { cwd: path(), env }).done
    const [expected, files] = RECIPES[name]
    t.equal(code, expected, stderr)
    for (const [file, content] of Object.entries(files)) {
      const bytes = readFileSync(path(file))
      t.match(String(file.endsWith('.gz') ? gunzipSync(bytes) : bytes), content)
    }
  })
}

for (const page of ['README.md', 'docs/library.md']) {
  for (const [, code] of read(page).matchAll(/```js\n([^]*?)```/g)) {
    t.test(`code in ${page}`, async (t) => {
      const path = scratch(t)
      mkdirSync(path('node_modules'))
      symlinkSync(ROOT, path('node_modules/crawlpipe'))
      writeFileSync(path('example.mjs'), local(code))
      const { stdout, stderr } = await start(t, [process.execPath, 'example.mjs'], { cwd: path() }).done
      t.equal(stderr, '')
      t.match(stdout || readFileSync(path('pages.ndjson'), 'utf8'), /Brewing|guide\/brewing/)
    })
  }
}
