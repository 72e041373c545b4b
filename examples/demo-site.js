// A small tea shop on loopback, so that the examples run with no internet.
import { once } from 'node:events'
import { createServer } from 'node:http'

const TEAS = [
  ['longjing', 'Longjing', '12.50'],
  ['sencha', 'Sencha', '9.00'],
  ['assam', 'Assam', '6.25'],
  ['rooibos', 'Rooibos', '5.75'],
]

const page = (title, main) => `<!doctype html><html lang="en"><title>${title}</title>
<nav><a href="/">Home</a> <a href="/teas?page=1">Teas</a> <a href="/guide/">Guide</a></nav>
<main><h1>${title}</h1>${main}</main>`

const catalogue = (teas, more) => {
  const items = teas.map(
    ([id, name, price]) => `<li class="tea"><a href="/teas/${id}">${name}</a> <span class="price">${price}</span>`,
  )
  return page('Our teas', `<ul>${items.join('')}</ul>${more}`)
}

const PAGES = {
  '/': page('The Tea Shop', '<p>See <a href="/shop">what we sell</a>, or read <a href="/zh">in Chinese</a>.'),
  '/teas?page=1': catalogue(TEAS.slice(0, 2), '<a rel="next" href="/teas?page=2">Next</a>'),
  '/teas?page=2': catalogue(TEAS.slice(2), '<a href="/basket">Basket</a>'),
  '/guide/': page('Guide', '<p>Start with <a href="brewing">brewing</a>, then <a href="storing">storing</a>.'),
  '/guide/brewing': page(
    'Brewing',
    '<p>Green tea wants water at <b>80 °C</b>.<ol><li>Warm the pot.<li>Steep for two minutes.</ol>',
  ),
  ...Object.fromEntries(TEAS.map(([id, name]) => [`/teas/${id}`, page(name, `<p>All about ${name}.`)])),
}
const GBK_PAGE = Buffer.from('<meta charset="gbk"><title>\xb2\xe8\xb5\xea</title>', 'latin1')

/** Gives the site's URL. The server does not keep the process alive. */
export async function startDemoSite() {
  const server = createServer(({ url }, response) => {
    if (url === '/robots.txt') return response.end('User-agent: *\nDisallow: /basket\n')
    if (url === '/shop') return response.writeHead(301, { location: '/teas?page=1' }).end()
    const body = url === '/zh' ? GBK_PAGE : PAGES[url]
    return response.writeHead(body ? 200 : 404, { 'content-type': 'text/html' }).end(body)
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return `http://127.0.0.1:${server.address().port}/`
}
