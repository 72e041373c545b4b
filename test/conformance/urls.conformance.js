// The URL data of web-platform-tests, through `resolveUrl` and through a page.
import { readFileSync } from 'node:fs'
import t from 'tap'
import { resolveUrl } from '../../dist/url/resolve.js'
import { read } from '../html/read.js'

const load = (name) =>
  JSON.parse(readFileSync(new URL(`../../../shared/data/wpt-url/${name}`, import.meta.url), 'utf8')).filter(
    (entry) => typeof entry !== 'string',
  )

/** The standard now lets an ASCII host through with a malformed `xn--` label; Node's URL parser still refuses it. */
const NODE_LIMITS = new Set([
  'http://a.b.c.xn--pokxncvks',
  'http://a.b.c.XN--pokxncvks',
  'http://10.0.0.xn--pokxncvks',
  'http://10.0.0.XN--pokxncvks',
  'http://a.b.c.Xn--pokxncvks',
  'http://10.0.0.xN--pokxncvks',
  'https://xn--/',
])

function identity({ failure, protocol, host, pathname, href }) {
  if (failure || !/^https?:$/.test(protocol)) return undefined
  return `${protocol}//${host}${pathname}${/^[^#?]*(\?[^#]*)/.exec(href)?.[1] ?? ''}`
}

t.test('urltestdata.json', async (t) => {
  for (const entry of load('urltestdata.json')) {
    const { input, base } = entry
    const name = `${JSON.stringify(input)} against ${base}`
    const url = resolveUrl(input, base ?? undefined)
    if (url !== identity(entry) && NODE_LIMITS.has(input)) t.pass(name, { skip: "a limit of Node's URL parser" })
    else t.equal(url, identity(entry), name)

    // HTML turns NUL into U+FFFD before the URL parser sees it.
    if (base === null || input.includes('\0')) continue
    const markup = `<a href="${input.replaceAll('&', '&amp;').replaceAll('"', '&quot;')}">`
    t.equal(read(markup, { url: base }).links[0], url, `${name}, in a page`)
  }
})

t.test('percent-encoding.json', async (t) => {
  for (const { input, output } of load('percent-encoding.json')) {
    for (const [encoding, query] of Object.entries(output)) {
      t.equal(
        resolveUrl(`?${input}`, 'http://h/', encoding),
        `http://h/?${query}`,
        `${JSON.stringify(input)} in ${encoding}`,
      )
    }
  }
})
