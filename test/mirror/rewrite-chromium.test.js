import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js'
import { chromium } from 'playwright-core'
import t from 'tap'
import { rewriteLinks } from '../../dist/mirror/rewrite.js'

const SITE = 'http://site.test'
const IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="14" height="14"/>'
const HOME = `<!doctype html><html><head><base href="/static/"><title>中文</title>
<meta http-equiv="Content-Security-Policy" content="default-src https:">
<link rel="stylesheet" href="main.css?v=1" integrity="sha256-${'A'.repeat(43)}=" crossorigin>
</head><body><img srcset="photo 2x" crossorigin><a href="/next#end">next</a>`
/** Path, file, body, content type and charset. */
const SAVED = [
  ['/', 'site/index.html', createMultibyteEncoder('gbk')(HOME), 'text/html', 'gbk'],
  ['/next', "site/下 一/it's #2.html", '<title>café</title><p id="end">', 'text/html'],
  ['/static/main.css?v=1', 'site/c s/100%.css', '@import "/more"; a::after{content:"é"}', 'text/css'],
  ['/more', 'site/more (1).css', 'a{color:rgb(1,2,3)} body{background:url(/back)}', 'text/css'],
  ['/back', "site/i/b'(a)ck.svg", IMAGE],
  ['/static/photo', 'site/i/a, b.svg', IMAGE],
]

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find((path) => existsSync(path))

await t.test('a converted page opens from disk', { skip: !executablePath && 'chromium is not on PATH' }, async (t) => {
  const folder = t.testdir()
  const fileOf = async (url) => SAVED.find(([path]) => SITE + path === url)?.[1]
  for (const [path, file, content, contentType, charset] of SAVED) {
    const body = Buffer.from(content)
    const page = { url: SITE + path, file, contentType, charset }
    mkdirSync(dirname(join(folder, file)), { recursive: true })
    writeFileSync(join(folder, file), contentType ? await rewriteLinks(body, page, fileOf) : body)
  }
  const urls = SAVED.map(([, file]) => pathToFileURL(join(folder, file)).href)

  const browser = await chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND'] })
  t.teardown(() => browser.close())
  const tab = await browser.newPage()
  const background = tab.waitForEvent('requestfinished', (request) => request.url().endsWith('ck.svg'))
  await tab.goto(urls[0])
  t.equal(decodeURIComponent((await background).url()), decodeURIComponent(urls[4]), 'the background loads')
  t.equal(await tab.title(), '中文')
  t.equal(await tab.evaluate('document.compatMode'), 'CSS1Compat')
  t.equal(await tab.evaluate('getComputedStyle(document.links[0], "::after").content'), '"é"', 'the style sheet')
  t.equal(await tab.evaluate('getComputedStyle(document.links[0]).color'), 'rgb(1, 2, 3)', 'its import')
  t.equal(await tab.evaluate('document.images[0].naturalWidth'), 7, 'the srcset image')
  await tab.click('a')
  await tab.waitForSelector('#end:target', { state: 'attached' })
  t.equal(await tab.title(), 'café')
})
