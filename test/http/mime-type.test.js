import t from 'tap'
import { extractMimeType } from '../../dist/http/mime-type.js'
import { open, serve } from './support.js'

t.test('the type is extracted as the Fetch standard says', async (t) => {
  const cases = [
    ['TEXT/html ; charset=UTF-8', 'text/html', 'UTF-8'],
    ['text/plain;charset=gbk, text/html', 'text/html', undefined],
    ['text/html;charset=gbk;a=b, text/html;x=y', 'text/html', 'gbk'],
    ['text/html;charset=gbk, x/x, text/html;x=y', 'text/html', undefined],
    ['text/html, cannot-parse', 'text/html', undefined],
    ['text/html, */*', 'text/html', undefined],
    ['text/html, ', 'text/html', undefined],
    ['text/html;x="a, text/plain";charset=big5', 'text/html', 'big5'],
    ['text/html;;charset=gbk;charset=big5', 'text/html', 'gbk'],
    ['unknown/unknown;charset=gbk', undefined, 'gbk'],
    ['application/unknown', undefined, undefined],
    ['*/*', undefined, undefined],
    ['html', undefined, undefined],
    ['', undefined, undefined],
    [`text/html;a=b${' '.repeat(250_000)}c`, 'text/html', undefined],
  ]
  for (const [header, essence, charset] of cases) {
    t.strictSame(extractMimeType(header), { essence, charset }, header.slice(0, 50))
  }
})

t.test('only a body of unknown type is sniffed, after the plan', async (t) => {
  const cases = [
    [{}, '\n <!DOCTYPE HTML>', undefined, 'text/html'],
    [{ 'content-type': '*/*' }, '<a href=x>', undefined, 'text/html'],
    [{}, '<article>', undefined, undefined],
    [{}, 'see <html>', undefined, undefined],
    [{ 'x-content-type-options': 'NoSniff' }, '<html>', undefined, undefined],
    [{ 'content-type': ['text/html', 'text/plain'] }, '<html>', 'text/plain', 'text/plain'],
  ]
  const { get } = open(t)
  for (const [headers, body, planned, final] of cases) {
    const site = await serve(t, (_, response) => response.writeHead(200, headers).end(body))
    const seen = []
    const { head } = await get(site.url, { plan: ({ contentType }) => ({ keep: seen.push(contentType) > 0 }) })
    t.strictSame([...seen, head.contentType], [planned, final], body.trim())
  }
})
