// Slices of a URL that is already normalised, where they can be had without parsing it again.

export function pathStart(url: string): number {
  return url.indexOf('/', 'https://'.length)
}

export function originOf(url: string): string {
  return url.slice(0, pathStart(url))
}

/** The path and the query. */
export function targetOf(url: string): string {
  return withoutFragment(url).slice(pathStart(url))
}

/** The fragment, if it is one by which an app names its pages: `#/` or `#!`. */
export function routeOf(url: string): string {
  const fragment = url.slice(withoutFragment(url).length)
  return /^#[/!]/.test(fragment) ? fragment : ''
}

/** In a crawl, only the URL of a page that is to be rendered has one: its route. */
export function withoutFragment(url: string): string {
  const hash = url.indexOf('#')
  return hash < 0 ? url : url.slice(0, hash)
}

export function withoutQuery(url: string): string {
  const query = url.indexOf('?')
  return withoutFragment(query < 0 ? url : url.slice(0, query))
}

export function isSecure(url: string): boolean {
  return url[4] === 's'
}

/** The host, with its port unless that is the default. */
export function authorityOf(url: string): string {
  return url.slice(isSecure(url) ? 8 : 7, pathStart(url))
}

export function hostOf(url: string): string {
  const authority = authorityOf(url)
  const colon = authority.lastIndexOf(':')
  return colon > authority.lastIndexOf(']') ? authority.slice(0, colon) : authority
}

/** The same for http and https, and with or without `www.`; another port is another site. */
export function siteOf(url: string): string {
  const authority = authorityOf(url)
  return authority.startsWith('www.') ? authority.slice(4) : authority
}
