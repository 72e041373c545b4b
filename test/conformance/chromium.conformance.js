// Titles and links of 300 real pages, against Chromium with scripts off.
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { delimiter, join } from 'node:path'
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js'
import { chromium } from 'playwright-core'
import t from 'tap'
import { sniffEncoding } from '../../dist/html/encoding.js'
import { read } from '../html/read.js'

const CHINESE = '/usr/share/debian-reference'
const ENGLISH = [
  '/usr/share/doc/openjdk-17-jre-headless/api',
  '/usr/share/doc/python3.11/html',
  '/usr/share/doc/postgresql-doc-15/html',
]
const PAGES = 300

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find((path) => existsSync(path))
const missing = [CHINESE, ...ENGLISH].find((path) => !existsSync(path)) ?? (executablePath ? undefined : 'chromium')

/** Up to `count` files, evenly spread through a manual. */
function sample(folder, ending, count) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(ending))
    .sort((a, b) => (a < b ? -1 : 1))
  const length = Math.min(count, files.length)
  return Array.from({ length }, (_, i) => join(folder, files[Math.floor((i * files.length) / length)]))
}

/** The page as a GBK site would serve it, with one more link whose query depends on the encoding. */
function toGbk(html) {
  const encode = createMultibyteEncoder('gbk')
  const encodeCharacter = (character) => {
    try {
      return Buffer.from(encode(character)).toString('latin1')
    } catch {
      return `&#${character.codePointAt(0)};`
    }
  }
  const relabelled = html.replace(/(charset=|encoding=")UTF-8/gi, '$1gb2312')
  return Buffer.from(`${relabelled}<a href="搜索?q=中文😀">`.replace(/\P{ASCII}/gu, encodeCharacter), 'latin1')
}

function samplePages() {
  const chinese = sample(CHINESE, '.zh-cn.html', 15)
  const each = Math.ceil((PAGES - 2 * chinese.length) / ENGLISH.length)
  const files = [...chinese, ...ENGLISH.flatMap((folder) => sample(folder, '.html', each))]
  return new Map([
    ...files.map((file) => [file, readFileSync(file)]),
    ...chinese.map((file) => [`/gbk${file}`, toGbk(readFileSync(file, 'utf8'))]),
  ])
}

/** Runs in the browser. */
function titleAndLinks() {
  const urls = [...document.querySelectorAll('a[href], area[href], frame[src], iframe[src]')]
    .map((element) => element.href?.baseVal ?? element.href ?? element.src)
    .flatMap((href) => URL.parse(href, document.baseURI)?.href.split('#')[0] ?? [])
  return { title: document.title, links: [...new Set(urls.filter((url) => /^https?:/.test(url)))] }
}

t.setTimeout(600_000)
t.test('as Chromium reads them', { skip: missing && `${missing} is not installed`, timeout: 600_000 }, async (t) => {
  const pages = samplePages()
  t.ok(pages.size >= PAGES)
  const server = createServer(({ url }, response) =>
    response.setHeader('content-type', 'text/html').end(pages.get(url)),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => server.close())
  const browser = await chromium.launch({
    executablePath,
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  })
  t.teardown(() => browser.close())
  const tab = await browser.newPage({ javaScriptEnabled: false })
  let url
  await tab.route('**', (route) => (route.request().url() === url ? route.continue() : route.abort()))

  for (const [path, body] of pages) {
    url = `http://127.0.0.1:${server.address().port}${path}`
    await tab.goto(url, { waitUntil: 'domcontentloaded' })
    const expected = await tab.evaluate(titleAndLinks)
    const encoding = sniffEncoding(body, undefined, 'text/html')
    for (const parser of ['scan', 'sax']) {
      const { title = '', links } = read(body, { url, encoding, parser })
      t.strictSame({ title, links }, expected, `${parser}: ${path}`)
    }
  }
})
