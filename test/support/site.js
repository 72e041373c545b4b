import { once } from 'node:events'
import { createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'

export const links = (...hrefs) => hrefs.map((href) => `<a href="${href}">link</a>`).join('')
export const redirect = (location, headers = {}) => ({ status: 302, headers: { location, ...headers } })
export const text = (body) => ({ headers: { 'content-type': 'text/plain' }, body })

/** Pages / and /1 to /size-1, each linking to `fanout` children and back to the root. */
export function tree(size, { fanout = 4, delay = 0, filler = '' } = {}) {
  return ({ path }) => {
    const page = Number(path.slice(1))
    if (!(page < size)) return undefined
    const children = Array.from({ length: fanout }, (_, i) => page * fanout + i + 1).filter((child) => child < size)
    return { delay, body: `<title>Page ${page}</title>${links('/', ...children.map((child) => `/${child}`))}${filler}` }
  }
}

/**
 * Serves `routes` on loopback until the test ends: a table by path, or a function of the request. A reply is HTML,
 * `{ status, headers, body, delay }`, `{ handle(response) }`, or a function that gives one. Anything else is a 404.
 */
export async function serve(t, routes, host = '127.0.0.1') {
  const site = { routes, requests: [], peak: 0 }
  let active = 0
  const server = createServer(async ({ url: path, headers }, response) => {
    const request = { path, headers, at: performance.now() }
    site.requests.push(request)
    site.peak = Math.max(site.peak, ++active)
    const route = typeof site.routes === 'function' ? site.routes : site.routes[path]
    const found = (typeof route === 'function' ? await route(request) : route) ?? { status: 404 }
    const reply = typeof found === 'string' ? { body: found } : found
    if (reply.delay) await sleep(reply.delay)
    active--
    if (reply.handle) return reply.handle(response)
    response.writeHead(reply.status ?? 200, { 'content-type': 'text/html', ...reply.headers }).end(reply.body)
  })
  await once(server.listen(0, host), 'listening')
  site.port = server.address().port
  site.url = (path = '/') => `http://${host}:${site.port}${path}`
  site.pages = () => site.requests.filter(({ path }) => path !== '/robots.txt')
  site.paths = () => site.pages().map(({ path }) => path)
  site.close = () => {
    server.close()
    server.closeAllConnections()
  }
  t.teardown(site.close)
  return site
}
